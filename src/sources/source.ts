// The contract of every way into the graph. A source says which inputs it has, and how to read each. The engine decides
// which of them need reading, and in what order.

import type { InputFacts, InputKind, InputStep } from "../model/input.ts";
import type { ImportedLog, Runs } from "../model/runs.ts";
import type { ScannedProject } from "../project/scanned-project.ts";
import type { Catalog, RoutineSummary } from "../resolve/resolved.ts";
import type { DbtSummary } from "./dbt/summary.ts";
import type { Declared } from "./declared.ts";
import type { DocumentReader, StoredDocument } from "./documents.ts";
import type { Execution } from "./history/replay/execution.ts";

/** `Memo` is what the source wants kept with each input. It is stored as JSON, and nothing else looks into it. */
export interface Source<Memo = unknown> {
  /** Stored with each of its inputs. */
  readonly name: string;
  /** Set where `import` takes documents for it. They are stored under its name, as their `kind`. */
  readonly documents?: DocumentReader;
  plan(context: SourceContext<Memo>): SourcePlan<Memo> | Promise<SourcePlan<Memo>>;
}

export interface SourceContext<Memo> {
  readonly project: ScannedProject;
  readonly imports: Imports;
  /** This source's inputs as the last command left them, by path. */
  readonly stored: ReadonlyMap<string, Input<Memo>>;
  /** What the sources above this one in the table have planned, by path. */
  readonly planned: ReadonlyMap<string, PlannedInput>;
  /** True for a file that one of those sources has planned, or has claimed without reading. */
  isTaken(path: string): boolean;
  /** True for a file that is taken, unless its source hands it over. */
  isAccountedFor(path: string): boolean;
}

/** What `import` has put in the store. */
export interface Imports {
  readonly logs: readonly ImportedLog[];
  readonly documents: readonly StoredDocument[];
  /** The documents that this command was given, or took out. */
  readonly changedDocuments: readonly StoredDocument[];
  /** Set where the logs must be replayed: they have changed, or only those up to `until` count. */
  readonly replay?: { readonly until: number; executions(): Iterable<Execution> } | undefined;
}

export interface SourcePlan<Memo = unknown> {
  /** All that it has in the graph, in the best order to read them. A stored input that is not here leaves the graph. */
  readonly inputs: readonly PlannedInput<Memo>[];
  /** True for a file that is this source's business, although it is no input. */
  claims?(path: string): boolean;
  /** True for a claimed file that may run all the same, and so must be searched. To hand over an input, see `InputFacts.unread`. */
  handsOver?(path: string): boolean;
  /** Files and folders that it needs, and that are seldom committed. `diff` lends them to the commit. */
  readonly setUp?: readonly string[];
  /** Its part of the command's summary, from its inputs once they are read. */
  summary?(inputs: readonly Input<Memo>[]): SourceSummary;
}

export interface PlannedInput<Memo = unknown> {
  /** A file's path from the project root or, for an input with no file, any name that is unique and stays the same. */
  readonly path: string;
  readonly kind: InputKind;
  /** It is not being looked at, as when another path is scanned. It is read again only if a table that it uses changes. */
  readonly held?: boolean;
  /** Cheap to get. While it stays the same, so does the fingerprint. */
  readonly stamp?: string | undefined;
  /** Differs whenever reading would give something else, given the same catalog. */
  fingerprint(): string;
  /** Undefined for a held input whose file is gone. It keeps its edges until its own path is scanned. */
  read(catalog: Catalog): Reading<Memo> | undefined;
  /** The tables and routines that it seems to define. It is read when another input asks for one. A wrong guess costs only time. */
  defines?(): readonly string[];
  /** It defines tables without saying which, so it is read before all else. */
  readonly readFirst?: boolean;
  readonly dialect?: string | undefined;
  /** Set for an input that a log or an event tells of. They may change while the input stays the same. */
  readonly runs?: Runs | undefined;
  /** What it says of datasets under names that only the whole graph can settle. Linking makes its steps. */
  readonly declares?: Declared;
}

export interface Reading<Memo = unknown> {
  readonly facts: InputFacts;
  readonly steps: readonly InputStep[];
  readonly routines?: readonly RoutineSummary[] | undefined;
  /** Of its file. */
  readonly sha256?: string | undefined;
  /** Its SQL, where no file has that. It must hold no values and no credentials. */
  readonly sql?: string | undefined;
  readonly dialect?: string | undefined;
  readonly counts?: ReadingCounts | undefined;
  readonly memo?: Memo | undefined;
}

export interface ReadingCounts {
  readonly statements: number;
  /** Statements that were not read in full. */
  readonly unread: number;
  readonly isDialectInferred: boolean;
}

/** An input as the store keeps it. Its steps are stored apart, since linking never needs them. */
export interface Input<Memo = unknown>
  extends Omit<Reading<Memo>, "steps">,
    Pick<PlannedInput, "path" | "kind" | "runs"> {
  readonly source: string;
  /** The version of lineage that read it. */
  readonly version: string;
  readonly stamp: string | undefined;
  readonly fingerprint: string;
  /** A digest of each answer that the catalog gave it. */
  readonly lookups: Readonly<Record<string, string>>;
}

export interface Skipped {
  /** By .gitignore, or as node_modules. */
  readonly ignored: readonly string[];
  /** By `exclude` in lineage.yaml. */
  readonly excluded: readonly string[];
  /** Code and settings that were only searched for names. */
  readonly otherCode: readonly string[];
  /** What dbt wrote or installed and does not build from, and what .dbtignore lists. */
  readonly byDbt: readonly string[];
  /** Files that hold a migration's rollback, which was left out. */
  readonly rollbacks: readonly string[];
}

export interface SourceSummary {
  readonly skipped?: Partial<Skipped>;
  readonly dbt?: readonly DbtSummary[];
  /** Distinct ones, in the imported logs. */
  readonly queries?: number;
}
