// What the resolver is given, and what it gives back.

import type { Action } from "../model/action.ts";
import type { ColumnList, DatasetRef } from "../model/dataset.ts";
import type { EdgeFacts, Endpoint } from "../model/edge.ts";
import type { DefinedRoutine, InputConstraint, InputGap, TableEvent } from "../model/input.ts";
import type { StepFacts } from "../model/step.ts";
import type { Identifier } from "../sql/ast.ts";
import type { Dialect } from "../sql/dialects.ts";
import type { Parameter } from "../sql/statements.ts";
import type { Timing } from "./timing.ts";

export interface Edge extends EdgeFacts {
  /** As `digest`, without the expression's values. A step's signature is made from it. */
  readonly outline?: number | undefined;
  readonly from: Endpoint;
  /** The dataset is null for a bare SELECT. */
  readonly to: { readonly dataset: string | null; readonly column: string | null };
}

/** One statement. Datasets go by name, which is unique within a script. */
export interface ResolvedStatement {
  readonly line: number;
  /** Empty for a statement that moves no data. */
  readonly action: Action | "";
  /** Found only with `details`. */
  readonly facts?: StepFacts | undefined;
  /** The routines and functions that it calls, in lower case. Found only with `details`. */
  readonly calls?: readonly { readonly name: string; readonly line: number }[] | undefined;
  readonly lastLine?: number | undefined;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The written datasets that gain rows, as opposed to being defined, emptied or corrected. */
  readonly fills: readonly string[];
  readonly edges: readonly Edge[];
  /** Edges of the kind `implied`. Found only with `details`. */
  readonly implied?: readonly Edge[] | undefined;
  readonly gaps: readonly InputGap[];
  readonly events: readonly TableEvent[];
  /** The columns of the rows that it gives back, if it gives any. */
  readonly results: ColumnList | null;
  /** The routine whose body it is in. */
  readonly routine: string | null;
  readonly inLoop: boolean;
  /** Found only with `details`. */
  readonly timing?: Timing | undefined;
  /** It is under an IF or in a loop, so it may not run. */
  readonly optional?: boolean;
  /** It wrote a scratch table, which has been collapsed. */
  readonly intoScratch?: boolean;
}

export interface ResolvedScript {
  readonly statements: readonly ResolvedStatement[];
  readonly datasets: ReadonlyMap<string, DatasetRef>;
  readonly routines: readonly RoutineSummary[];
  /** Each CREATE FUNCTION and the like. Found only with `details`. */
  readonly definitions?: readonly DefinedRoutine[] | undefined;
  /** Their datasets go by key. Found only with `details`. */
  readonly constraints: readonly InputConstraint[];
  /** Other scripts that it runs, as their paths were written. */
  readonly includes: readonly { readonly path: string; readonly line: number }[];
}

/** What a call needs to know of a routine: the edges that start or end at something the caller supplies. */
export interface RoutineSummary {
  readonly name: DatasetRef;
  readonly parameters: readonly Parameter[];
  readonly resultColumns: ColumnList;
  readonly edges: readonly Edge[];
  readonly datasets: readonly DatasetRef[];
  /** Some of its body was not read. */
  readonly partial: boolean;
  /** Set where several routines have its name: all of them. */
  readonly overloads?: readonly RoutineSummary[] | undefined;
  /** Its body calls what is opaque, or gives the caller a value that could not be worked out. */
  readonly hasUnknowns?: true | undefined;
}

/** What is known from outside the script. */
export interface Catalog {
  columns(table: DatasetRef): ColumnList | undefined;
  /** After `columns`: the several lists that it joined, where it is not known which ALTERs have run. */
  shapes?(table: DatasetRef): readonly ColumnList[] | undefined;
  /** The columns, in lower case, that an INSERT with no list passes over. */
  automatic?(table: DatasetRef): readonly string[];
  /** True where something creates a table of just this name. */
  exists(table: DatasetRef): boolean;
  /** The key of the table that the script means, where several go by the name. */
  bound?(table: DatasetRef): string;
  routine(key: string): RoutineSummary | undefined;
}

/** Tables that another parser found in a statement, each as the parts of its name. */
export interface TableLists {
  readonly reads: readonly (readonly string[])[];
  readonly writes: readonly (readonly string[])[];
}

export interface NameDefaults {
  readonly database?: string | undefined;
  readonly schema?: string | undefined;
  /** A table that no schema on the search path is known to have is taken, uncertainly, to be in the first. */
  readonly guess?: boolean;
}

export interface ResolveOptions {
  readonly dialect: Dialect;
  readonly catalog: Catalog;
  /** Set to complete names from USE, the search path and these defaults, and to join date shards. */
  readonly defaults?: NameDefaults | undefined;
  /** The table that a name stands for, where the caller knows that better than the name says. */
  readonly declared?: ((parts: readonly Identifier[]) => DatasetRef | undefined) | undefined;
  /** Values for placeholders in names. */
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  /** The table that the script's last bare SELECT fills. */
  readonly target?: string | undefined;
  readonly secondReader?: ((sql: string, dialect: Dialect) => TableLists | null) | undefined;
  /** Gives each statement its `facts`, and says of each edge whether it is `starred`, `masked` or scaled. That takes further traces. */
  readonly details?: boolean | undefined;
  /** Asks the second reader about every statement, not only those that the first could not read. */
  readonly crossCheck?: boolean | undefined;
  /** A parameter stands for a constant that the SQL was run with, as in a log. */
  readonly parametersAreValues?: boolean | undefined;
}
