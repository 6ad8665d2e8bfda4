// The nodes of a manifest.json. One that dbt has not compiled is rendered with the manifest's own macros.

import { posix } from "node:path";
import { addTo, unique } from "../../../model/collections.ts";
import { splitName } from "../../../resolve/names/table-names.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import { tokensOf } from "../../../sql/lexer.ts";
import { TemplateError } from "../../../template/errors.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { type Code, codeAt, compile } from "../compile/compile.ts";
import { Macros } from "../compile/macros.ts";
import type { ColumnSource, Project } from "../compile/node-rendering.ts";
import { pythonCode, pythonModel } from "../compile/python-model.ts";
import { JinjaRelation, relationText, tableOf } from "../compile/relation.ts";
import { asSnapshot } from "../compile/snapshot-columns.ts";
import {
  type CompiledNode,
  type DbtTable,
  type Dependency,
  type Fields,
  fieldsOf,
  listOf,
  NO_SQL,
  type NodeType,
  type Sql,
  textIn,
  textsIn,
} from "../node.ts";
import { notesOf } from "../notes.ts";
import { adapterDialect, fullTarget } from "../project/profile.ts";
import { aligned, withoutSecrets } from "./stored-sql.ts";

export interface ManifestNode {
  readonly id: string;
  readonly type: NodeType;
  readonly fields: Fields;
  readonly relation?: JinjaRelation | undefined;
}

const TYPES = /^(?:model|snapshot|seed|source|exposure|test|analysis|operation)$/;
const HAS_TABLE = /^(?:model|snapshot|seed|source)$/;
const INLINED_PREFIX = "__dbt__cte__";
/** The packages that come with dbt and its adapters, for whose macros there are stand-ins. */
const DBT_OWN = /^dbt(?:_(?:postgres|redshift|snowflake|bigquery|spark|databricks|duckdb|trino|athena))?$/;

export class ManifestProject implements Project {
  readonly name: string;
  readonly dialect: Dialect;
  readonly target: Project["target"];
  readonly macros = new Macros();
  readonly dispatch = new Map();
  readonly overrides = {};
  readonly nodes = new Map<string, ManifestNode>();
  private readonly manifest: Fields;
  private readonly byName = new Map<string, ManifestNode[]>();
  private readonly groups: ReadonlyMap<string, unknown>;

  constructor(manifest: Fields, name: string, dialect: string | undefined) {
    const type = textIn(fieldsOf(manifest.metadata).adapter_type);
    this.manifest = manifest;
    this.name = name;
    this.dialect = dialect === undefined ? (adapterDialect(type) ?? findDialect()) : findDialect(dialect);
    this.target = fullTarget({ type }, this.dialect);
    this.groups = new Map(entriesOf(manifest, "groups").map(([, group]) => [String(group.name), group.owner]));
    for (const [id, fields] of entriesOf(manifest, "nodes", "sources", "exposures")) this.add(id, fields);
    for (const [, { package_name: owner, macro_sql: text }] of entriesOf(manifest, "macros")) {
      try {
        if (owner === name || !DBT_OWN.test(String(owner))) this.macros.add(String(owner), String(text));
      } catch (error) {
        // A node that needs it gets a gap for a macro that is not there.
        if (!(error instanceof TemplateError)) throw error;
      }
    }
  }

  /** A manifest does not record `vars`. */
  varsOf(): Fields {
    return {};
  }

  ref(name: string, owner: string | undefined, version: string | undefined): JinjaRelation | undefined {
    const named = (this.byName.get(name) ?? []).filter(
      ({ fields }) =>
        (owner ?? fields.package_name) === fields.package_name &&
        textIn(fields.version) === (version ?? textIn(fields.latest_version)),
    );
    return (named.find(({ fields }) => fields.package_name === this.name) ?? named[0])?.relation;
  }

  source(source: string, table: string): JinjaRelation | undefined {
    return this.byName.get(`${source} ${table}`)?.[0]?.relation;
  }

  /** A manifest may have been cut down, so a name that it lacks proves nothing. */
  lacks(): boolean {
    return false;
  }

  compile({ id, type, fields, relation }: ManifestNode, columns: ColumnSource): CompiledNode {
    const config = fieldsOf(fields.config);
    const self =
      type === "exposure" ? tableOf({ project: this.name, id }, undefined, "", this.dialect) : relation?.table;
    const node = {
      type,
      name: String(fields.name),
      line: 1,
      self,
      notes: notesOf([{ meta: fields.source_meta }, fields], this.groups),
    };
    const [raw = "", compiled] = [rawCode(fields), compiledCode(fields)];
    const code = fields.language === "python" ? pythonCode(raw) : codeAt(raw, 1);
    const declared = this.dependenciesOf(fields, code);
    if (type === "source" || type === "exposure") return { ...node, ...NO_SQL, dependencies: declared };
    if (fields.language === "python") return { ...node, ...pythonModel(raw, declared) };
    const subject = {
      package: String(fields.package_name),
      fields,
      config: type === "operation" ? { "pre-hook": compiled ?? raw } : config,
      relation,
    };
    const hasQuery = type !== "seed" && type !== "operation";
    const rendering = compile(hasQuery && compiled === undefined ? code : undefined, this, subject, columns, 1);
    const given =
      hasQuery && compiled !== undefined ? [aligned(this.withoutInlined(compiled, fields), raw)] : rendering.queries;
    const templates = [raw, ...this.macrosUsedBy(fields)].join("\n");
    const safe = (sql: Sql): Sql => withoutSecrets(sql, this.dialect, templates);
    const keys = new Set(declared.map(({ table }) => table.resource.key));
    return {
      ...node,
      queries: given.map((sql) => safe(type === "snapshot" ? asSnapshot(sql, config) : sql)),
      statements: rendering.statements.map(safe),
      dependencies: [
        ...declared,
        ...rendering.dependencies.filter(({ table, unreached }) => !unreached && !keys.has(table.resource.key)),
      ],
      problems: rendering.problems,
    };
  }

  private add(id: string, fields: Fields): void {
    const type = String(fields.resource_type ?? id.split(".")[0]) as NodeType;
    const config = fieldsOf(fields.config);
    const isGenericTest =
      type === "test" && (fields.test_metadata || /\.ya?ml$/.test(String(fields.original_file_path)));
    if (!TYPES.test(type) || isGenericTest || config.enabled === false) return;
    const name = {
      database: textIn(fields.database),
      schema: textIn(fields.schema),
      identifier: textIn(fields.identifier ?? fields.alias ?? fields.name),
    };
    const quoting = type === "source" ? fieldsOf(fields.quoting) : {};
    // `relation_name` shows how the name is quoted, but older versions of dbt leave it out.
    const written = textIn(fields.relation_name);
    const text = written?.includes(name.identifier ?? "") ? written : relationText(name, quoting, this.dialect);
    // Only another project's public model has no file. It is that project's node.
    const project = type === "model" && fields.original_file_path === "" ? String(fields.package_name) : this.name;
    const table = HAS_TABLE.test(type)
      ? tableOf({ project, id }, text, config.materialized, this.dialect, true)
      : undefined;
    const node = { id, type, fields, relation: table && new JinjaRelation(name, quoting, this.dialect, table) };
    this.nodes.set(id, node);
    if (table)
      addTo(this.byName, type === "source" ? `${fields.source_name} ${fields.name}` : String(fields.name), node);
  }

  /** The texts of a node's macros, and of the macros that those call. */
  private macrosUsedBy(fields: Fields): string[] {
    const called = (by: Fields): string[] => textsIn(fieldsOf(by.depends_on).macros);
    const macro = (id: string): Fields => fieldsOf(fieldsOf(this.manifest.macros)[id]);
    const ids = new Set(called(fields));
    for (const id of ids) for (const inner of called(macro(id))) ids.add(inner);
    return [...ids].map((id) => String(macro(id).macro_sql));
  }

  /** A metric stands for the models behind it. */
  private dependenciesOf(fields: Fields, { pieces }: Code): Dependency[] {
    const parents = (of: unknown): string[] => textsIn(fieldsOf(fieldsOf(of).depends_on).nodes);
    const ids = new Set(parents(fields));
    for (const id of ids)
      for (const parent of parents(fieldsOf(this.manifest.metrics)[id] ?? fieldsOf(this.manifest.semantic_models)[id]))
        ids.add(parent);
    const calls = writtenCalls(pieces, "ref", "source");
    return [...ids]
      .filter((id) => HAS_TABLE.test(id.split(".")[0] ?? ""))
      .map((id) => {
        const node = this.nodes.get(id);
        const table = node?.relation?.table ?? this.unlisted(id, compiledCode(fields) ?? "");
        return { table, line: calls.find(({ args }) => node && args.at(-1) === node.fields.name)?.line ?? 1 };
      });
  }

  /** A manifest that was cut down may not list a dependency. The SQL then shows its name. */
  private unlisted(id: string, sql: string): DbtTable {
    const [, project = this.name, ...path] = id.split(".");
    const tokens = tokensOf(sql, this.dialect);
    const names = tokens.flatMap(({ kind, start }, first) => {
      if (kind === "string" || tokens[first - 1]?.key === ".") return [];
      let last = first;
      while (tokens[last + 1]?.key === ".") last += 2;
      return last > first || kind === "quoted" ? sql.slice(start, tokens[last]?.end) : [];
    });
    const name = names.find((written) => {
      const parts = splitName(written, this.dialect);
      return parts.length > 1 && parts.at(-1)?.key === path.at(-1)?.toLowerCase();
    });
    return tableOf({ project, id }, name, "table", this.dialect);
  }

  /** dbt pastes ephemeral models in as CTEs. Here they are nodes, so each use names its model again. */
  private withoutInlined(compiled: string, fields: Fields): string {
    const inlined = listOf(fields.extra_ctes).map(fieldsOf);
    let sql = compiled;
    for (const [at, cte] of inlined.entries())
      sql = sql.replace(textIn(cte.sql) ?? "\0", `dbt_inlined_${at} as (select 1)`);
    const relations = unique(inlined.flatMap(({ id }) => this.nodes.get(String(id)) ?? []));
    if (relations.length === 0) return sql;
    const tokens = tokensOf(sql, this.dialect);
    // A CTE that is still there could not be taken out, and keeps its uses.
    const defined = tokens.filter((_, at) => tokens[at + 1]?.key === "AS" && tokens[at + 2]?.key === "(");
    for (const { key, word, start, end } of tokens.toReversed()) {
      const found = relations.find(({ fields }) =>
        [fields.alias, fields.name].some((name) => word?.raw === INLINED_PREFIX + name),
      );
      if (found?.relation && !defined.some((name) => name.key === key))
        sql = sql.slice(0, start) + found.relation.text + sql.slice(end);
    }
    return sql;
  }
}

export function entriesOf(artifact: Fields, ...sections: readonly string[]): [string, Fields][] {
  return sections.flatMap((section) =>
    Object.entries(fieldsOf(artifact[section])).map(([id, fields]): [string, Fields] => [id, fieldsOf(fields)]),
  );
}

/** A node's or macro's file, from its package's folder. */
export function fileOf(fields: Fields): string {
  return posix.normalize(
    (textIn(fields.original_file_path ?? fields.unique_id ?? fields.name) ?? "").replaceAll("\\", "/"),
  );
}

/** Before manifest v7 the names ended in `_sql`. */
export function rawCode(fields: Fields): string | undefined {
  const code = fields.raw_code ?? fields.raw_sql;
  return typeof code === "string" ? code : undefined;
}

export function compiledCode(fields: Fields): string | undefined {
  const code = fields.compiled_code ?? fields.compiled_sql;
  return typeof code === "string" && code.trim() !== "" ? code : undefined;
}
