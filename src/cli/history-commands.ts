// `import`, `history-sql` and `drift`.

import type { Argv } from "yargs";
import type { DateOrder } from "../model/data.ts";
import { InputError } from "../model/errors.ts";
import { jsonDocument, publicGap } from "../report/formats/json.ts";
import { historySql, WAREHOUSES } from "../sources/history/export-sql.ts";
import {
  AS_OF_OPTION,
  dbFlag,
  type GlobalOptions,
  JSON_OPTION,
  listOption,
  textOption,
  wholeNumberOption,
  withDash,
  withGraph,
} from "./options.ts";
import { paint, print } from "./output.ts";
import { formatDrift, formatImport } from "./summaries/history.ts";

export function addImportCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "import [files..]",
    "Read query history, dbt's manifest or OpenLineage events",
    (command) =>
      command
        .positional("files", {
          type: "string",
          array: true,
          describe: "Files, folders, a postgres:// URL, or - for standard input",
        })
        .option("dialect", textOption("The SQL dialect. By default the format's own"))
        .option("schema", listOption("Tables' columns: DDL, an information_schema.columns CSV, or JSON"))
        .option("map", listOption("For any table of queries: ROLE=COLUMN, such as sql=statement,time=ran_at"))
        .option("date-order", textOption("dmy, mdy or ymd, for a log whose dates such as 03/04/2026 do not show it"))
        .option("time-zone", textOption("The zone of times that have none, such as Europe/Berlin. By default UTC"))
        .option("encoding", textOption("That of a log which is not UTF-8, such as windows-1252"))
        .option("json", JSON_OPTION)
        .example("$0 import query_history.csv.gz", "")
        .example("$0 import target/manifest.json", ""),
    async ({ files = [], db, dialect, schema, map = [], dateOrder, timeZone, encoding, json }) => {
      const sources = files.length === 0 ? ["-"] : withDash(files);
      if (sources.includes("-") && process.stdin.isTTY)
        throw new InputError("Name a log to import, or pipe one in. See lineage import --help.");
      const { importLogs } = await import("../commands/import.ts");
      const summary = await importLogs(sources, {
        db,
        dialect,
        schema,
        map: columnMap(map),
        dateOrder: dateOrder as DateOrder | undefined,
        timeZone,
        encoding,
      });
      await print(
        json
          ? jsonDocument({ ...summary, gaps: summary.gaps.map(publicGap) })
          : formatImport(summary, dbFlag(db), paint),
      );
    },
  );
}

/** A bare name is the column of SQL. */
function columnMap(given: readonly string[]): Record<string, string> {
  const pairs = given.flatMap((list) => list.split(",")).map((pair) => /^(?:([^=]*)=)?(.*)$/s.exec(pair) ?? []);
  return Object.fromEntries(pairs.map(([, role = "sql", column = ""]) => [role.trim(), column.trim()]));
}

export function addHistorySqlCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "history-sql <warehouse>",
    "Print the query that exports a warehouse's history",
    (command) =>
      command
        .positional("warehouse", { type: "string", demandOption: true, describe: WAREHOUSES.join(", ") })
        .option("days", { ...wholeNumberOption("--days", "How far back to go"), default: 30 })
        .option("grouped", { type: "boolean", default: false, describe: "Have the warehouse count repeated queries" })
        .example("$0 history-sql snowflake --days 90", ""),
    (options) => print(`${historySql(options.warehouse, options).trimEnd()}\n`),
  );
}

export function addDriftCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "drift",
    "List writes that run but are not committed, and the reverse",
    (command) => command.option("as-of", AS_OF_OPTION).option("json", JSON_OPTION).example("$0 drift", ""),
    (options) =>
      withGraph(options, (graph) => {
        const drift = graph.drift();
        return print(options.json ? jsonDocument({ ...drift }) : formatDrift(drift, paint));
      }),
  );
}
