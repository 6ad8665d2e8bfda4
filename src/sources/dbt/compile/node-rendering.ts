// What a template is rendered in: the project, the node, and a record of what the rendering did.

import type { ColumnList } from "../../../model/dataset.ts";
import { isComplete } from "../../../model/dataset.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import type { Piece } from "../../../template/pieces.ts";
import type { Rendering } from "../../../template/run.ts";
import { textOf, Unknown, type Value } from "../../../template/values.ts";
import type { DbtTable, Dependency, Fields, Sql } from "../node.ts";
import type { Macros } from "./macros.ts";
import { JinjaRelation } from "./relation.ts";

/** A scanned project, or what a manifest says of one. */
export interface Project {
  readonly name: string;
  readonly dialect: Dialect;
  /** The fields of dbt's `target` that are known. */
  readonly target: Readonly<Record<string, string | undefined>>;
  readonly macros: Macros;
  /** For a package's name, where its dispatched macros are looked for. */
  readonly dispatch: ReadonlyMap<string, readonly string[]>;
  /** `vars` of lineage.yaml, which stand for `--vars` and for the environment. */
  readonly overrides: Fields;
  /** The `vars` that a package sees. */
  varsOf(owner: string): Fields;
  ref(name: string, owner: string | undefined, version: string | undefined, from: string): JinjaRelation | undefined;
  source(source: string, table: string): JinjaRelation | undefined;
  /** True where no node has the name, enabled or not, and no package that is missing could have one. */
  lacks(name: string): boolean;
}

/** The node that a template is rendered for. */
export interface Subject {
  readonly package: string;
  /** dbt's `model`, as far as it is known. */
  readonly fields: Fields;
  readonly config: Fields;
  readonly relation?: JinjaRelation | undefined;
  /** The node's own template, while that is being rendered. */
  readonly pieces?: readonly Piece[] | undefined;
  /** The run settings to take as unknown, by names such as `var.region` and `target.name`. */
  readonly unsettled?: ReadonlySet<string> | undefined;
}

/** Finds columns by a relation's name in SQL. */
export type ColumnSource = (text: string, table: DbtTable | undefined) => ColumnList | undefined;

export class NodeRendering {
  readonly project: Project;
  readonly subject: Subject;
  readonly run: Rendering;
  /** Absent while dbt would be parsing, with `execute` false. */
  readonly columnSource: ColumnSource | undefined;
  readonly dependencies: Dependency[] = [];
  /** The arguments of each `config()`. */
  readonly configs: Fields[] = [];
  /** SQL that macros sent to the warehouse. */
  readonly sent: Sql[] = [];
  /** Each `ref` and `source` that names nothing known. */
  readonly unresolved = new Map<string, { readonly name: string; readonly line: number }>();
  /** The tables whose columns were asked for. Undefined is one that dbt does not declare. */
  readonly inspected = new Set<DbtTable | undefined>();
  /** The values that it took for settings which another run may give differently, by name. */
  readonly assumed = new Map<string, Value>();
  /** A stand-in wrote a star, where dbt would have asked the warehouse for the columns. */
  approximate = false;

  constructor(project: Project, subject: Subject, run: Rendering, columnSource?: ColumnSource) {
    this.project = project;
    this.subject = subject;
    this.run = run;
    this.columnSource = columnSource;
  }

  /** A run setting: the default of a `var` or an `env_var`, or a field of the target. */
  assume(name: string, value: Value): Value {
    this.assumed.set(name, value);
    return this.subject.unsettled?.has(name) ? new Unknown(name) : value;
  }

  /** A value as SQL. */
  sql(value: Value | undefined): string {
    return textOf(this.run.use(value ?? ""));
  }

  /** A relation's columns, if all of them are known. */
  columnsOf(relation: Value | undefined): ColumnList | undefined {
    const table = relation instanceof JinjaRelation ? relation.table : undefined;
    this.inspected.add(table);
    const columns = this.columnSource?.(this.sql(relation), table);
    return columns && isComplete(columns) ? columns : undefined;
  }
}

/** What only a query could say. */
export function fromWarehouse(call: string): Unknown {
  return new Unknown(call, { cause: { type: "warehouse-answer", call }, message: `it asks the warehouse (${call})` });
}
