// Recording a script as a step.

import { existsSync, statSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import { endsWithParts, lastWord } from "../../model/names.ts";
import {
  currentReceipts,
  type DataState,
  type RecordedRun,
  RUNS_FILE,
  type Version,
  versionFor,
  versionsIn,
} from "../../model/records.ts";
import { headOf } from "../../project/git.ts";
import type { ProjectOptions } from "../../project/location.ts";
import { fromRoot } from "../../project/paths.ts";
import { appendRecord, damageText, makeRecordsFolder, readRecords } from "../../project/records.ts";
import { dataFileKind } from "../../text/file-kinds.ts";
import { keptNames, recordedCommand, recordedNote, recordedProgram } from "../../text/secrets/records.ts";
import { VERSION } from "../../version.ts";
import { DataSources, locationOf } from "../data/sources.ts";
import { inWorkspace, problemIn, scanInTurn, type Workspace } from "../workspace.ts";
import { checksumOf, writeStampOf } from "./checksum.ts";
import { type CommandResult, runCommand } from "./command.ts";
import { type RunData, recordedNameOf, statesOf } from "./data-state.ts";
import { requireShapes } from "./options.ts";
import { rawCopyOf } from "./raw-copies.ts";
import { matchOf } from "./verify.ts";

export interface RunOptions extends ProjectOptions {
  /** Each is a file, a folder, `FILE#TABLE`, `$VARIABLE#TABLE` or a dataset's name. */
  readonly inputs?: readonly string[] | undefined;
  readonly outputs: readonly string[];
  /** By default the script's path. */
  readonly name?: string | undefined;
  /** The files of code. By default those that the command names or, for a function, the program that is running. */
  readonly code?: readonly string[] | undefined;
  /** For an output column, the input columns that it comes from. With `"*": []`, the rest come from those of their name. */
  readonly columns?: Readonly<Record<string, readonly string[]>> | undefined;
  /** The flags whose values are recorded, such as `--year`. Other values are dropped, but for the project's paths. */
  readonly keep?: readonly string[] | undefined;
}

export interface RunReport {
  /** Records a figure, such as the duplicates removed. */
  count(name: string, value: number): void;
}

/** A program and its arguments, or a function. */
export type RunWork = readonly string[] | ((report: RunReport) => unknown);

export interface RunResult {
  readonly run: RecordedRun;
  /** The outputs that got a new version. */
  readonly changed: readonly string[];
  readonly warnings: readonly string[];
}

/** A .json or .txt file on a command line may be the script's settings, which count as its code. */
const isDataOrLog = (word: string): boolean =>
  dataFileKind(word) ? !/\.(?:json|txt)$/i.test(word) : /\.log$/i.test(word);
const IN_DATABASE = /^(?:\$(\w+)|(.+\.\w+))#(.+)$/s;

/** A command that fails gives a run with a `failure`. What a function throws is thrown on, once it is recorded. */
export async function recordRun(options: RunOptions, work: RunWork): Promise<RunResult> {
  requireShapes(options, {
    inputs: "names",
    outputs: "names",
    code: "names",
    name: "text",
    columns: "lists",
    keep: "names",
  });
  const command = typeof work === "function" ? [] : work;
  if (!Array.isArray(command) || command.some((word) => typeof word !== "string"))
    throw new InputError(
      'Nothing was recorded: give a function, or a command\'s words, such as ["python", "clean.py"].',
    );
  if (typeof work !== "function" && !command[0]) throw new InputError("Give the command to run after --.");
  if (!options.outputs?.length) throw new InputError("Name what the script writes with --out.");
  const warnings: string[] = [];
  const { cwd, root, outputs, ...before } = await inWorkspace(options, (space) =>
    prepare(options, command, space, warnings),
  );

  const files = unique(outputs.flatMap(({ location }) => location?.file ?? []));
  const stamps = new Map(files.map((file) => [file, writeStampOf(root, file)]));
  const started = new Date().toISOString();
  const outcome: CommandResult & { readonly thrown?: unknown } =
    typeof work === "function" ? await runFunction(work) : await runCommand(command, cwd, warnings);
  const finished = new Date().toISOString();
  const unwritten = files.filter((file) => writeStampOf(root, file) === stamps.get(file));
  const untouched = (file?: string): true | undefined => (file !== undefined && unwritten.includes(file)) || undefined;

  const versions = versionsIn(readRecords(root));
  const inputs = before.inputs.map((state) => numbered(state, versions));
  // An output that is also an input follows the version that this very run read.
  for (const input of inputs.filter(({ sha256 }) => sha256))
    versions.set(input.name, [...(versions.get(input.name) ?? []), input as Version]);
  let { failure } = outcome;
  let written: DataState[] = [];
  const data = new DataSources(root);
  try {
    if (failure === undefined) written = await statesOf(outputs, { root, data, versions, warnings });
  } catch (error) {
    failure = `an output is not there. ${problemIn(error).replace(/\.$/, "")}`;
  } finally {
    written = written.map((state) => ({ ...state, untouched: untouched(state.file) }));
    for (const target of failure === undefined ? [] : outputs)
      written.push({ name: await recordedNameOf(target, data), untouched: untouched(target.location?.file) });
    await data.close();
  }
  // These are in the record anyway, wherever they are.
  const declared = new Set([...files, ...[...inputs, ...before.code].map(({ file }) => file)]);
  const isOwnPath = (word: string): boolean =>
    declared.has(fromRoot(root, resolve(cwd, word))) || isInProject(root, resolve(cwd, word));
  const run = appendRecord<RecordedRun>(root, RUNS_FILE, {
    ...before,
    command: recordedCommand(command, keptNames(options.keep), isOwnPath),
    started,
    finished,
    exitStatus: outcome.exitStatus,
    failure,
    inputs,
    outputs: written.map((state) => numbered(state, versions)),
    counts: outcome.counts,
    columns: options.columns,
    tool: VERSION,
  });
  if (failure === undefined) {
    warnings.push(
      ...written.flatMap((state) =>
        state.untouched ? `${state.name} was there before, and this run did not touch it.` : [],
      ),
      ...unknownColumns(run),
    );
  }
  await scanInTurn(options).catch((error) =>
    warnings.push(`The run is recorded, but not scanned. ${problemIn(error)}`),
  );
  if ("thrown" in outcome) throw outcome.thrown;
  const isNew = ({ name, sha256 }: DataState): boolean => versions.get(name)?.at(-1)?.sha256 !== sha256;
  return {
    run,
    changed: run.outputs.filter((state) => state.sha256 && isNew(state)).map(({ name }) => name),
    warnings,
  };
}

interface Prepared extends Pick<RecordedRun, "name" | "code" | "git" | "inputs">, Pick<Workspace, "cwd" | "root"> {
  readonly outputs: readonly RunData[];
}

/** All that can be refused is refused here, before the script starts. */
async function prepare(
  options: RunOptions,
  command: readonly string[],
  workspace: Workspace,
  warnings: string[],
): Promise<Prepared> {
  const { cwd, root, records, data } = workspace;
  warnings.push(...records.damaged.map(damageText));
  const targetsOf = (typed: readonly string[] = []): RunData[] => unique(typed).map((one) => targetOf(one, workspace));
  const [sources, outputs] = [targetsOf(options.inputs), targetsOf(options.outputs)];
  await requireReceipts(sources, workspace);
  const inputs = await statesOf(sources, { root, data, versions: versionsIn(records), warnings });

  const stored = (path: string): string => fromRoot(root, resolve(cwd, path));
  const dataFiles = new Set([...sources, ...outputs].map(({ location }) => location?.file));
  const isOther = (word: string): boolean => isFile(resolve(cwd, word)) && !dataFiles.has(stored(word));
  const isCode = (word: string): boolean => isOther(word) && !isDataOrLog(word);
  // `sh -c` has its script inside one word. The program itself is the code only where it is given none to run.
  const [program = "", ...words] = command.length > 0 ? command : ["", process.argv[1] ?? ""];
  const named = unique(words.flatMap((word) => [word, ...word.split(/[\s<>;&|]+/)])).filter(isOther);
  const given = named.filter(isCode);
  for (const file of named.filter((word) => !isCode(word)))
    warnings.push(`The command names ${file}, which is neither an input nor an output, so the graph will not show it.`);
  const isOwn = /[/\\]/.test(program) && isCode(program) && !stored(program).startsWith("../");
  const isScript = isOwn && (given.length === 0 || /\.[a-z]+$/i.test(program));
  const files = unique((options.code ?? (isScript ? [program, ...given] : given)).map(stored));
  if (files.length === 0) warnings.push("The command names no file of code, so none has a checksum. Use --code FILE.");
  const code = await Promise.all(files.map(async (file) => ({ file, sha256: await checksumOf(root, file) })));
  const name = recordedNote(options.name?.trim() || files[0] || basename(recordedProgram(program)) || "script");
  makeRecordsFolder(root);
  return { cwd, root, name, code, git: headOf(root, files), inputs, outputs };
}

function targetOf(typed: string, { cwd, root, graph }: Workspace): RunData {
  const stored = (path: string): string => fromRoot(root, resolve(cwd, path));
  if (/:\/\//.test(typed) && !graph.dataset(typed))
    throw new InputError(
      "--in and --out take no URL. For Postgres, write '$VARIABLE#TABLE'. For a download, make a receipt.",
    );
  const fitting = graph
    .datasetsEndingIn(lastWord(typed))
    .filter(({ name, kind }) =>
      kind === "file"
        ? name === typed && /:\/\/|^@/.test(name)
        : endsWithParts(name.toLowerCase(), typed.toLowerCase()),
    );
  const [dataset, other] = fitting.length > 1 && graph.dataset(typed) ? [graph.dataset(typed)] : fitting;
  if (dataset && other)
    throw new InputError(`${typed} could be ${dataset.name} or ${other.name}. Give more of the name.`);
  if (dataset && (dataset.data || !isFile(resolve(cwd, typed))))
    return { dataset: dataset.name, location: locationOf(dataset) };
  const [, env, file, table] = (isFile(resolve(cwd, typed)) ? null : IN_DATABASE.exec(typed)) ?? [];
  return { location: table === undefined ? { file: stored(typed) } : { env, file: file && stored(file), table } };
}

async function requireReceipts(inputs: readonly RunData[], { root, records }: Workspace): Promise<void> {
  const files = inputs.flatMap(({ location }) => location?.file ?? []);
  for (const receipt of currentReceipts(records).values()) {
    const { file, sha256, version } = receipt;
    if (!files.some((input) => file === input || file.startsWith(`${input}/`))) continue;
    const match = await matchOf(root, file, sha256);
    if (match === "matches") continue;
    const copy = existsSync(resolve(root, rawCopyOf(receipt))) ? ` from ${rawCopyOf(receipt)}` : "";
    throw new InputError(
      `Nothing was run: ${file} ${match === "missing" ? "is missing" : "no longer matches its receipt"} (version ${version}). ` +
        `Restore it${copy}, or record the change with \`lineage receipt add\` or \`lineage receipt correct\`.`,
    );
  }
}

function numbered(state: DataState, versions: ReadonlyMap<string, readonly Version[]>): DataState {
  return {
    ...state,
    version: state.sha256 === undefined ? undefined : versionFor(versions.get(state.name), state.sha256),
  };
}

async function runFunction(work: (report: RunReport) => unknown): Promise<CommandResult & { thrown?: unknown }> {
  const counts = new Map<string, number>();
  const count = (name: string, value: number): void => {
    if (typeof name !== "string" || name === "") throw new InputError("A count needs a name, and then its number.");
    if (!Number.isFinite(value)) throw new InputError(`The count "${name}" must be a number.`);
    counts.set(name, value);
  };
  try {
    await work({ count });
    return { exitStatus: 0, counts: Object.fromEntries(counts) };
  } catch (thrown) {
    // The error's message may quote the data.
    const failure = `it threw ${thrown instanceof Error ? thrown.name : "an error"}`;
    return { exitStatus: 1, failure, counts: Object.fromEntries(counts), thrown };
  }
}

function unknownColumns({ columns = {}, inputs, outputs }: RecordedRun): string[] {
  const lacks = (states: readonly DataState[], name: string): boolean =>
    name !== STAR && states.every((state) => state.columns && spelling(state.columns, name) === undefined);
  return [
    ...Object.keys(columns).flatMap((name) => (lacks(outputs, name) ? `No output has the column ${name}.` : [])),
    ...Object.values(columns)
      .flat()
      .flatMap((name) => (lacks(inputs, name) ? `No input has the column ${name}.` : [])),
  ];
}

function isInProject(root: string, path: string): boolean {
  const stored = fromRoot(root, path);
  return !`${stored}/`.startsWith("../") && !isAbsolute(stored) && existsSync(path);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
