// The names of dbt's tables: in SQL, in templates, and in the graph.

import { digest } from "../../../model/digest.ts";
import { resourceKey } from "../../../model/input.ts";
import { datasetRef, splitName } from "../../../resolve/names/table-names.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { isGiven, isTrue, native, own, Thing, textOf, type Value } from "../../../template/values.ts";
import type { DbtTable, Fields, NodeType } from "../node.ts";

export const PARTS = ["database", "schema", "identifier"] as const;
export type RelationName = { readonly [Part in (typeof PARTS)[number]]?: string | undefined };

/** Which node of which project. */
export interface NodeIdentity {
  readonly project: string;
  /** The scanned project's folder. A manifest, or another project's `ref`, does not know it. */
  readonly folder?: string | undefined;
  /** dbt's unique id, such as `model.shop.orders`. */
  readonly id: string;
}

export function quotedName(name: string, dialect: Dialect): string {
  return dialect.doubleQuotedStrings ? `\`${name}\`` : `"${name.replaceAll('"', '""')}"`;
}

/** Most adapters quote every part. Where names fold upward, they quote none. */
export function relationText(name: RelationName, quoting: Fields, dialect: Dialect): string {
  const byDefault = dialect.fold !== "upper" && dialect.name !== "ansi";
  return PARTS.flatMap((key) => {
    // An unknown macro's arguments may hold quotes, which would end the name.
    const part = name[key]?.replace(/\{\{.*?\}\}/gs, (text) =>
      /["'`]/.test(text) ? `{{ name_${digest(text)} }}` : text,
    );
    if (!part || /^["`[]/.test(part)) return part || [];
    const isPlain = /^[\p{L}_][\p{L}\d_$]*$/u.test(part) || part.includes("{{");
    return (quoting[key] ?? byDefault) === true || !isPlain ? quotedName(part, dialect) : part;
  }).join(".");
}

/** `materialized` is dbt's word. With no `text`, it is in no warehouse that we know of. */
export function tableOf(
  { project, folder, id }: NodeIdentity,
  text: string | undefined,
  materialized: unknown,
  dialect: Dialect,
  observed = false,
): DbtTable {
  const [type, , ...path] = id.split(".") as [NodeType, ...string[]];
  const parts = splitName(text ?? "", dialect);
  const known = parts.slice(parts.findLastIndex(({ form }) => form === "placeholder") + 1);
  const kind =
    type === "exposure"
      ? "dashboard"
      : materialized === "ephemeral"
        ? materialized
        : /view$/.test(`${materialized}`)
          ? "view"
          : "table";
  const ownName = type === "source" || type === "exposure" ? path.join(".") : `${project}.${path.join("_")}`;
  const resource = {
    key: resourceKey(digest([folder, project, id]), known.at(-1)?.key ?? path.at(-1) ?? ""),
    id: `${project}/${id}`,
    folder,
    name: ownName,
    kind,
    home: known.length > 0 ? datasetRef(known, dialect, kind) : undefined,
    built: type !== "source",
    observed: observed || undefined,
  };
  return { resource, text: text ?? `{{ ${project} }}.${quotedName(path.join("_"), dialect)}` };
}

/** What `ref`, `source` and `this` give. */
export class JinjaRelation extends Thing {
  declare text: string;
  readonly table: DbtTable | undefined;
  /** The one that it was made from by a change of its database or schema. */
  movedFrom: JinjaRelation | undefined;

  constructor(name: RelationName, quoting: Fields, dialect: Dialect, table?: DbtTable) {
    const changed = (changes: RelationName): JinjaRelation => {
      const relation = new JinjaRelation({ ...name, ...changes }, quoting, dialect);
      if (!("identifier" in changes)) relation.movedFrom = this.movedFrom ?? this;
      return relation;
    };
    const kind = table?.resource.kind ?? "table";
    const named = (given: Value | undefined): RelationName =>
      given instanceof Map
        ? Object.fromEntries([...given].map(([key, part]) => [key, isGiven(part) ? textOf(part) : undefined]))
        : {};
    const identifier = name.identifier ?? null;
    const methods = (): Record<string, Value> => ({
      render: () => this.text,
      include: (_, parts) =>
        changed(Object.fromEntries([...parts].flatMap(([key, keeps]) => (isTrue(keeps) ? [] : [[key, undefined]])))),
      without_identifier: () => changed({ identifier: undefined }),
      incorporate: native("path", (path) => (path === undefined ? this : changed(named(path)))),
      replace_path: (_, parts) => changed(named(new Map(parts))),
      quote: () => this,
      get: native("key default", (key, fallback = null) => this.attribute(textOf(key)) ?? fallback),
    });
    super("relation", (key) => {
      if (key === "database" || key === "project") return name.database ?? null;
      if (key === "schema" || key === "dataset") return name.schema ?? null;
      if (key === "identifier" || key === "name" || key === "table") return identifier;
      if (key === "type") return kind === "ephemeral" ? "cte" : kind;
      if (key === "path") return this;
      if (key.startsWith("is_")) return key === `is_${this.attribute("type")}`;
      return key === "metadata" ? new Map([["type", "Relation"]]) : own(methods(), key);
    });
    this.table = table;
    this.text = table?.text ?? relationText(name, quoting, dialect);
  }
}
