// `scan` and `forget`. The parser and its libraries load only when one of them runs.

import type { Argv } from "yargs";
import type { ScanSummary } from "../commands/summary.ts";
import type { Progress } from "../engine/read-queue.ts";
import { jsonDocument, publicGap } from "../report/formats/json.ts";
import { dbFlag, type GlobalOptions, JSON_OPTION, listOption, textOption, withDash } from "./options.ts";
import { paint, print } from "./output.ts";
import { formatScan } from "./summaries/scan.ts";

export function addScanCommands(cli: Argv<GlobalOptions>, beforeScan?: () => Promise<void>): void {
  cli.command(
    "scan [paths..]",
    "Read SQL files, dbt projects and lineage.yaml into the graph",
    (command) =>
      command
        .positional("paths", {
          type: "string",
          array: true,
          describe: "Files, folders or patterns. By default, those scanned before",
        })
        .option("dialect", textOption("The SQL dialect. By default it is inferred"))
        .option("schema", listOption("Tables' columns: DDL, an information_schema.columns CSV, or JSON"))
        .option("target", listOption("A path pattern that names the table a bare SELECT fills"))
        .option("cross-check", {
          type: "boolean",
          describe: "Have a second parser read every statement, and report disagreements",
        })
        .option("json", JSON_OPTION)
        .example("$0 scan queries --schema ddl/tables.sql", "")
        .example("$0 scan sql --target 'sql/{dataset}/{table}/query.sql'", ""),
    async (options) => {
      const { scan } = await import("../commands/scan.ts");
      await beforeScan?.();
      const { db, paths, dialect, schema, target: targets, crossCheck } = options;
      await report(
        await withProgressBar((onProgress) => scan({ db, paths, dialect, schema, targets, crossCheck, onProgress })),
        options,
      );
    },
  );
  cli.command(
    "forget <paths..>",
    "Take a scanned path, a schema file or an import out of the graph",
    (command) =>
      command
        .positional("paths", { type: "string", array: true, demandOption: true })
        .option("json", JSON_OPTION)
        .example("$0 forget old_queries", ""),
    async (options) => {
      const { forget } = await import("../commands/forget.ts");
      await report(await forget(withDash(options.paths), { db: options.db }), options);
    },
  );
}

async function withProgressBar(run: (onProgress?: Progress) => Promise<ScanSummary>): Promise<ScanSummary> {
  if (!process.stderr.isTTY) return run();
  const { SingleBar } = await import("cli-progress");
  const bar = new SingleBar({ format: "Reading [{bar}] {value}/{total} files", clearOnComplete: true });
  try {
    return await run((done, total) => (bar.isActive ? bar.update(done) : bar.start(total, done)));
  } finally {
    bar.stop();
  }
}

function report(
  summary: ScanSummary,
  { db, json }: GlobalOptions & { readonly json: boolean | undefined },
): Promise<void> {
  return print(
    json ? jsonDocument({ ...summary, gaps: summary.gaps.map(publicGap) }) : formatScan(summary, dbFlag(db), paint),
  );
}
