// Running the user's command, and reading the counts that it reports.

import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { inTemporaryFolder } from "../../project/temporary-folder.ts";
import { readText } from "../../text/read-file.ts";
import { recordedProgram } from "../../text/secrets/records.ts";

export interface CommandResult {
  readonly exitStatus: number;
  readonly failure?: string | undefined;
  readonly counts: Readonly<Record<string, number>>;
}

const COUNTS_VARIABLE = "LINEAGE_COUNTS";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** As a shell has them. */
const [CANNOT_RUN, NOT_FOUND, KILLED] = [126, 127, 128];

/** No shell is involved. The command has this process's input and output. */
export function runCommand(command: readonly string[], cwd: string, warnings: string[]): Promise<CommandResult> {
  return inTemporaryFolder(async (folder) => {
    const countsFile = join(folder, "counts");
    writeFileSync(countsFile, "");
    const [program = "", ...words] = command;
    const child = spawn(program, words, {
      cwd,
      stdio: "inherit",
      env: { ...process.env, [COUNTS_VARIABLE]: countsFile },
    });
    // We outlive the script, so that an interrupted run is recorded too.
    const pass = (signal: NodeJS.Signals): void => {
      // A terminal has sent Ctrl-C to the script already, and a second would cut its tidying short.
      if (signal !== "SIGINT" || !process.stdin.isTTY) child.kill(signal);
    };
    for (const signal of SIGNALS) process.on(signal, pass);
    const ending = await new Promise<Omit<CommandResult, "counts">>((done) => {
      child.on("error", ({ code }: NodeJS.ErrnoException) =>
        done({
          exitStatus: code === "ENOENT" ? NOT_FOUND : CANNOT_RUN,
          failure: `${recordedProgram(program)} ${code === "ENOENT" ? "was not found" : `could not be started (${code})`}`,
        }),
      );
      child.on("exit", (status, signal) => {
        if (signal) done({ exitStatus: KILLED + constants.signals[signal], failure: `it was stopped by ${signal}` });
        else done({ exitStatus: Number(status), failure: status === 0 ? undefined : `it exited with ${status}` });
      });
    });
    for (const signal of SIGNALS) process.off(signal, pass);
    return { ...ending, counts: countsIn(countsFile, warnings) };
  });
}

/** One JSON object, or lines that are each one or `name=number`. */
function countsIn(path: string, warnings: string[]): Record<string, number> {
  const counts = new Map<string, number>();
  let text = "";
  try {
    text = readText(path, `$${COUNTS_VARIABLE}`).text;
  } catch (error) {
    warnings.push((error as Error).message);
  }
  const whole = objectIn(text);
  for (const [at, line] of (whole ? [text] : text.split(/\r?\n/)).entries()) {
    if (line.trim() === "") continue;
    const [, key = "", number] = /^(.*?)[=:](.*)$/.exec(line) ?? [];
    for (const [name, value] of Object.entries(whole ?? objectIn(line) ?? { [key.trim()]: number })) {
      const count = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
      if (name !== "" && Number.isFinite(count)) counts.set(name, count as number);
      else warnings.push(`$${COUNTS_VARIABLE}:${at + 1}: A count was left out. Write each as name=number.`);
    }
  }
  return Object.fromEntries(counts);
}

function objectIn(text: string): object | undefined {
  try {
    return text.trimStart().startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
