// A dbt node, in the one form that a scanned project and a manifest both arrive at. It is plain data, and can be stored.

import type { RenderCause, TemplateCause } from "../../model/causes/template.ts";
import type { Constraint, DatasetNotes } from "../../model/dataset.ts";
import type { Resource } from "../../model/input.ts";
import type { SchemaPolicy } from "../../model/step.ts";
import type { Rendered } from "../../template/rendered.ts";

/** `operation` is an on-run-start or on-run-end hook. */
export type NodeType = "model" | "snapshot" | "seed" | "source" | "exposure" | "test" | "analysis" | "operation";

export interface DbtTable {
  readonly resource: Resource;
  /** How SQL names it. A part that is not known is a placeholder. */
  readonly text: string;
}

export type Sql = Rendered;

export interface Dependency {
  readonly table: DbtTable;
  readonly line: number;
  /** The `ref` or `source` is written, but the rendering never came to it. */
  readonly unreached?: true | undefined;
  /** The table is one of several that the node may depend on. */
  readonly guessed?: true | undefined;
  /** The template asks for the table's columns, which is reason enough to depend on it. */
  readonly inspected?: true | undefined;
}

/** Why a node's lineage may not be whole. */
export interface Problem {
  readonly kind: "template" | "dynamic-sql" | "unparsed" | "unfollowed" | "stale-declaration";
  readonly cause: TemplateCause;
  /** One problem stands for everything that kept a template from rendering in full. */
  readonly otherCauses?: readonly RenderCause[] | undefined;
  readonly message: string;
  readonly fix: string;
  readonly line: number;
  /** The query itself may be other than what was read, so that any column may come from any dependency. */
  readonly reshapes?: true | undefined;
  /** The `obscured` names in SQL that could not be rendered. */
  readonly mentions?: readonly string[] | undefined;
}

/** SQL that a node gives only under another target, or other values of its variables. */
export interface OtherSql extends Sql {
  /** A `query` is the node's SELECT, and a `statement` a hook's or a macro's. */
  readonly role: "query" | "statement";
  /** False where it did not render in full. */
  readonly isWhole: boolean;
}

export interface CompiledNode {
  readonly type: NodeType;
  readonly name: string;
  readonly line: number;
  readonly lastLine?: number | undefined;
  readonly constraints?: readonly Pick<Constraint, "kind" | "words">[] | undefined;
  /** Of what decides its rows and is not in `queries`: settings such as `unique_key`, and code that gave no SQL. */
  readonly digest?: string | undefined;
  readonly onSchemaChange?: SchemaPolicy | undefined;
  /** The table that the node builds or declares. A test, an analysis and an operation have none. */
  readonly self?: DbtTable | undefined;
  readonly notes?: DatasetNotes | undefined;
  /** The columns of a seed's header. */
  readonly columns?: readonly string[] | undefined;
  /** The node's SELECT, once for each way that it can render. A full refresh comes first. */
  readonly queries: readonly Sql[];
  /** The node's hooks, and the SQL that its macros run. */
  readonly statements: readonly Sql[];
  readonly otherRuns?: readonly OtherSql[] | undefined;
  readonly dependencies: readonly Dependency[];
  readonly problems: readonly Problem[];
  /** A stand-in wrote a star, where dbt would have asked the warehouse for the columns. */
  readonly approximate?: boolean | undefined;
}

export const NO_SQL = { queries: [], statements: [], dependencies: [], problems: [] } as const;

export const COMPILE_IT = "Run `dbt compile`, then `lineage import target/manifest.json`.";

/** YAML and JSON as people and tools wrote them: any field may be missing, or of another type. */
export type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(data: unknown): Fields {
  return typeof data === "object" && data !== null && !Array.isArray(data) ? (data as Fields) : {};
}

/** One item may stand for a list of one. */
export function listOf(data: unknown): readonly unknown[] {
  return Array.isArray(data) ? data : data === undefined || data === null ? [] : [data];
}

export function textIn(data: unknown): string | undefined {
  return (typeof data === "string" && data.trim() !== "") || typeof data === "number" ? String(data).trim() : undefined;
}

export function textsIn(data: unknown): string[] {
  return listOf(data).flatMap((item) => textIn(item) ?? []);
}
