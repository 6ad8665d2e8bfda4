import type { Argv } from "yargs";
import type { Starter } from "../report/starter.ts";
import { counted, few, shellWord } from "../report/text.ts";
import { type GlobalOptions, listOption, textOption } from "./options.ts";
import { paint, print } from "./output.ts";
import { row } from "./summaries/scan.ts";

export function addInitCommand(cli: Argv<GlobalOptions>): void {
  cli.command(
    "init [paths..]",
    "Look at the repository, and write a commented lineage.yaml",
    (command) =>
      command
        .positional("paths", { type: "string", array: true, describe: "Where the SQL is. By default it is looked for" })
        .option("dialect", textOption("The SQL dialect. By default it is inferred"))
        .option("schema", listOption("Tables' columns: DDL, an information_schema.columns CSV, or JSON"))
        .option("dry-run", { type: "boolean", describe: "Print the file, and write nothing" })
        .option("json-schema", { type: "boolean", describe: "Print the JSON Schema of lineage.yaml, for editors" })
        .example("$0 init", ""),
    async ({ paths, dialect, schema, dryRun, jsonSchema }) => {
      if (jsonSchema)
        return print(
          `${JSON.stringify((await import("../project/declarations/json-schema.ts")).configJsonSchema(), null, 2)}\n`,
        );
      const made = await (await import("../commands/init/init.ts")).init({ paths, dialect, schema, dryRun });
      const lines = [
        ...row("Wrote", "lineage.yaml", paint),
        ...row("Paths", `${few(made.paths)} (${counted(made.files, "SQL file")})`, paint),
        ...row(
          "Dialect",
          few([...new Set([made.dialect ?? "no sign of one", ...Object.values(made.dialects)])]),
          paint,
        ),
        ...row("Scopes", few(made.scopes.flatMap(({ folder, isLikely }) => (isLikely ? folder : []))), paint),
        ...row("Targets", few(made.targets), paint),
        ...row(
          "Sources",
          made.sources.length > 0
            ? `${few(made.sources.map(({ pattern }) => pattern))}. These are guesses: check them`
            : "",
          paint,
        ),
        ...row(
          "Left out",
          made.possibleSources.length > 0
            ? `${few(made.possibleSources.map(({ pattern }) => pattern))}, which may be sources. They are comments in the file`
            : "",
          paint,
        ),
        ...row("Next", firstScan(made), paint),
      ];
      return print(dryRun ? made.text : `${lines.join("\n")}\n`);
    },
  );
}

/** A path outside the repository is read only once a scan's command line has named it. */
function firstScan({ paths, schema }: Starter): string {
  const isOutside = (path: string): boolean => path.startsWith("../");
  const schemaOptions = schema.filter(isOutside).flatMap((path) => ["--schema", shellWord(path)]);
  return ["lineage scan", ...(paths.some(isOutside) ? paths.map(shellWord) : []), ...schemaOptions].join(" ");
}
