// Where dbt would build a node, and where a source is.

import { type Callable, toValue, Unknown } from "../../../template/values.ts";
import type { Project, Subject } from "../compile/node-rendering.ts";
import type { RelationName } from "../compile/relation.ts";
import { type Fields, textIn } from "../node.ts";
import type { NodeDefinition } from "./definitions.ts";
import { evaluated } from "./node-config.ts";

/** dbt's `node`, as the naming macros and `model` show it. */
export function fieldsOfNode({ type, name, file, fqn, version }: NodeDefinition, config: Fields): Fields {
  const path = [...file.folders, `${name}.sql`].join("/");
  return {
    name,
    path,
    config,
    resource_type: type,
    package_name: file.package.name,
    unique_id: uniqueId({ type, name, file, version }),
    original_file_path: file.path.slice(file.package.folder.length + 1).replaceAll("\\", "/"),
    fqn: [file.package.name, ...fqn],
    version: version?.version ?? null,
    tags: config.tags ?? [],
    meta: config.meta ?? {},
    unrendered_config: config,
  };
}

export function uniqueId({
  type,
  name,
  file,
  version,
}: Pick<NodeDefinition, "type" | "name" | "file" | "version">): string {
  return `${type}.${file.package.name}.${name}${version ? `.v${version.version}` : ""}`;
}

/** A node's table, as the project's own `generate_schema_name` and its kin would name it, or else dbt's. */
export function builtName(project: Project, subject: Subject): RelationName {
  const { config, fields } = subject;
  const generate = (part: string, custom: unknown): string => {
    const name = evaluated(project, subject, (context) => {
      const macro = context.globals(`generate_${part}_name`) as Callable;
      return macro([textIn(custom) ?? null, toValue(fields)], new Map());
    });
    return textIn(name) ?? (part === "database" ? "" : new Unknown(`target.${part}`).text);
  };
  return {
    database:
      textIn(config.target_database) ?? generate("database", config.database ?? config.project ?? config.catalog),
    schema: textIn(config.target_schema) ?? generate("schema", config.schema ?? config.dataset),
    identifier: generate("alias", config.alias),
  };
}

export function sourceName(source: Fields, table: Fields, { target }: Project): RelationName {
  return {
    database:
      textIn(source.database ?? source.project ?? source.catalog) ??
      target.database ??
      new Unknown("target.database").text,
    schema: textIn(source.schema ?? source.dataset ?? source.name),
    identifier: textIn(table.identifier ?? table.name),
  };
}
