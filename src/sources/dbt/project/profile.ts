// dbt's `target`, from a profiles.yml inside the project. Only its type and names are taken, never its credentials.

import { basename, dirname } from "node:path";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import type { Project } from "../compile/node-rendering.ts";
import { type Fields, fieldsOf, textIn } from "../node.ts";
import type { ProjectLayout } from "./layout.ts";
import { readYaml } from "./yaml-file.ts";

const PRODUCTION = /^(?:prod|production|prd)$/i;
/** Adapters whose tables have a schema, and no database. */
const TWO_PART_ADAPTERS = /^(?:spark|hive|impala|mysql|mariadb|clickhouse)$/;

/** `render` gives a setting's value, or nothing where it is not known. */
export function profileTarget(
  { packages: [root], profiles, tree }: ProjectLayout,
  render: (setting: unknown) => string | undefined,
): Project["target"] {
  const wanted = render(root.settings.fields.profile) ?? "";
  for (const path of profiles) {
    const profile = fieldsOf(readYaml(tree, path).fields[wanted]);
    const outputs = fieldsOf(profile.outputs);
    const production = Object.keys(outputs).find((name) => PRODUCTION.test(name));
    const name = production ?? render(profile.target ?? "default");
    const output = fieldsOf(outputs[name ?? ""] ?? Object.values(outputs)[0]);
    const type = render(output.type);
    if (type === undefined) continue;
    // A profile that is kept in a folder of its own may be just for CI.
    const isUsed = name !== undefined && (production !== undefined || dirname(path) === root.folder);
    return isUsed ? { type, name, ...namesIn(output, type, render) } : { type };
  }
  return {};
}

function namesIn(output: Fields, type: string, render: (setting: unknown) => string | undefined): Project["target"] {
  const isFile = type === "duckdb";
  const file = isFile ? render(output.path ?? ":memory:")?.replace(/^md:|\?.*|:/g, "") : undefined;
  return {
    database:
      render(output.database ?? output.dbname ?? output.project ?? output.catalog) ??
      (file && basename(file).replace(/\.\w+$/, "")),
    schema: render(output.schema ?? output.dataset ?? (isFile ? "main" : undefined)),
  };
}

/** The target, with the other names that adapters have for its fields, such as `dataset` for `schema`. */
export function fullTarget(target: Project["target"], dialect: Dialect): Project["target"] {
  const type =
    target.type ?? (dialect.name === "ansi" ? undefined : dialect.name === "tsql" ? "sqlserver" : dialect.name);
  const database = TWO_PART_ADAPTERS.test(type ?? "") ? "" : target.database;
  return { dbname: database, project: database, catalog: database, dataset: target.schema, ...target, type, database };
}

/** An adapter's dialect, if we have it. */
export function adapterDialect(type: unknown): Dialect | undefined {
  try {
    return findDialect(textIn(type) ?? "");
  } catch {
    return undefined;
  }
}
