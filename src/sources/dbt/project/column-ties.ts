// The columns that a node's settings and tests name.

import { unique, wordSet } from "../../../model/collections.ts";
import type { InputConstraint } from "../../../model/input.ts";
import { wordsOf } from "../../../model/unread-text.ts";
import { codeAt, writtenDependencies } from "../compile/compile.ts";
import type { Project } from "../compile/node-rendering.ts";
import { type CompiledNode, type Fields, fieldsOf, listOf, textIn, textsIn } from "../node.ts";
import type { PropertiesEntry } from "./properties.ts";

/** Any other setting may name columns, whatever its adapter. Hooks are read as SQL, and a `unique_key` by itself. */
const NAMES_NO_COLUMN = wordSet(`description comment meta tags labels docs persist_docs query_tag group access grants
  alias schema database dataset project catalog target_schema target_database snowflake_warehouse
  materialized incremental_strategy strategy on_schema_change on_configuration_change hard_deletes batch_size target_lag
  file_format format table_type type data_type granularity period severity
  pre-hook post-hook pre_hook post_hook sql_header unique_key`);

/** The columns without which `dbt build` fails. `otherConfigs` are what `config()` is given in other runs. */
export function constraintsOf(
  config: Fields,
  properties: Fields = {},
  otherConfigs: readonly Fields[] = [],
): CompiledNode["constraints"] {
  const configs = [config, ...otherConfigs];
  const columns = listOf(properties.columns).map(fieldsOf);
  const testsOf = ({ tests, data_tests }: Fields): readonly unknown[] => listOf(tests ?? data_tests);
  const named = (chosen: readonly Fields[]): string[] => chosen.flatMap(({ name }) => textsIn(name));
  const tested = columns.filter((column) => testsOf(column).length > 0);
  // A key, and the name of a tested column, may be an expression.
  const wordsIn = (texts: readonly string[]): string[] => wordsOf(texts.join(" "));
  const all = [
    ["unique key", unique(wordsIn(configs.flatMap((each) => textsIn(each.unique_key))))],
    ["setting", unique(wordsIn(configs.flatMap((each) => settingTexts(each))))],
    ["contract", fieldsOf(config.contract).enforced === true ? named(columns) : []],
    [
      "test",
      unique(
        wordsIn([
          ...named(tested),
          ...[properties, ...tested].flatMap(testsOf).flatMap((test) => columnArguments(test)),
        ]),
      ),
    ],
  ] as const;
  return all
    .map(([kind, words]) => ({ kind, words: words.map((word) => word.toLowerCase()) }))
    .filter(({ words }) => words.length > 0);
}

/** The arguments of a generic test that may name its own table's columns, without the strings in them. */
function columnArguments(data: unknown, depth = 4): string[] {
  return Object.entries(depth > 0 ? fieldsOf(data) : {}).flatMap(([key, value]) => [
    ...(COLUMN_ARGUMENT.test(key) ? textsIn(value).map((text) => text.replace(/'[^']*'/g, "")) : []),
    ...(key === "meta" ? [] : columnArguments(value, depth - 1)),
  ]);
}

const COLUMN_ARGUMENT = /^(?!compare|to_|other).*(?:column|expression|where|condition|group_by|partition_by)/;

/** The texts in a setting's value, without the paths, strings, placeholders and names of functions in them. */
function settingTexts(value: unknown, depth = 5): string[] {
  if (typeof value === "string")
    return value.includes("://") ? [] : [value.replace(/'[^']*'|\{\{.*?\}\}|\b\w+\(/g, " ")];
  if (depth === 0 || typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (key === "column_types") return Object.keys(fieldsOf(item));
    return NAMES_NO_COLUMN.has(key) ? [] : settingTexts(item, depth - 1);
  });
}

/** dbt refuses a unit test whose rows have a column that the table lacks. */
export function unitTestTies({ fields, file, line }: PropertiesEntry, project: Project): InputConstraint[] {
  const subject = { package: file.package.name, fields: {}, config: {} };
  const model = `ref('${textIn(fields.model)}')`;
  return [...listOf(fields.given).map(fieldsOf), { ...fieldsOf(fields.expect), input: model }].flatMap(
    ({ input, rows, format }: Fields) => {
      const call = input === "this" ? model : String(input).replace(/^\s*\{\{|\}\}\s*$/g, "");
      const names =
        typeof rows === "string"
          ? wordsOf(format === "sql" ? "" : (rows.trim().split("\n")[0] ?? ""))
          : listOf(rows).flatMap((row) => Object.keys(fieldsOf(row)));
      const words = unique(names.map((name) => name.toLowerCase()));
      return writtenDependencies(codeAt(`{{ ${call} }}`, line), project, subject).map(
        ({ table }): InputConstraint => ({ kind: "test", dataset: table.resource.key, words, line }),
      );
    },
  );
}
