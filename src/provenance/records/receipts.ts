// Receipts: where a file came from, with an untouched copy of it.

import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { copyFile, mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { unescape as unescaped } from "node:querystring";
import { unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { currentReceipts, RECEIPTS_FILE, type Receipt, versionFor, versionsIn } from "../../model/records.ts";
import type { ProjectOptions } from "../../project/location.ts";
import { fromRoot } from "../../project/paths.ts";
import { appendRecord, damageText, makeRecordsFolder } from "../../project/records.ts";
import { walk } from "../../questions/walk/walk.ts";
import { readFailure } from "../../text/read-file.ts";
import { HIDDEN } from "../../text/secrets/hidden.ts";
import { keptNames, recordedHeaders, recordedNote, recordedRequest, recordedUrl } from "../../text/secrets/records.ts";
import { hidesSelection } from "../../text/secrets/url.ts";
import { VERSION } from "../../version.ts";
import { inWorkspace, type Workspace } from "../workspace.ts";
import { checksumOf, hasPendingWrites } from "./checksum.ts";
import { shapeOfFile } from "./data-state.ts";
import { download } from "./download.ts";
import { requireData } from "./file-content.ts";
import { requireShapes } from "./options.ts";
import { describeCopy, keepCopy, offerCopyToGit, type RawCopy, rawCopyOf } from "./raw-copies.ts";

export interface ReceiptDetails extends ProjectOptions {
  /** This and the next two carry over from the file's last receipt. */
  readonly publisher?: string | undefined;
  readonly licence?: string | undefined;
  /** How it was asked for: a query, a form, an email. */
  readonly request?: string | undefined;
  /** For a file, when it was retrieved, with a zone. By default now. */
  readonly retrieved?: string | undefined;
  /** Lets git take the raw copy. By default git ignores it, since it may hold people's data. */
  readonly commitCopy?: boolean | undefined;
}

export interface ReceiptOptions extends ReceiptDetails {
  /** For a URL, the file to save. By default where it was saved before, or its own name. */
  readonly out?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** The URL's parameters and the headers whose values are recorded, besides those known to be harmless. */
  readonly keep?: readonly string[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface CorrectionOptions extends ReceiptDetails {
  readonly by: string;
  readonly reason: string;
}

export interface ReceiptResult {
  /** With `unchanged`, nothing was recorded, and `receipt` is the one that stands. */
  readonly outcome: "new" | "unchanged" | "superseded" | "corrected";
  readonly receipt: Receipt;
  readonly copy: RawCopy;
  readonly previous?: Receipt | undefined;
  /** Where the bytes changed, the datasets that were made from the old ones, nearest first. */
  readonly downstream: readonly string[];
  /** No gap could hide more of them. */
  readonly complete: boolean;
  readonly warnings: readonly string[];
}

const DETAILS = ["publisher", "licence", "request"] as const;
const DETAIL_SHAPES = {
  publisher: "text",
  licence: "text",
  request: "text",
  retrieved: "text",
  commitCopy: "switch",
} as const;
const ZONED_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:\d\d)$/;

/** `source` is a file, or an http or https URL. */
export async function addReceipt(source: string, options: ReceiptOptions = {}): Promise<ReceiptResult> {
  requireShapes(options, { ...DETAIL_SHAPES, out: "text", headers: "texts", keep: "names" });
  if (!/^\w+:\/\//.test(source)) {
    if (options.out !== undefined || Object.keys(options.headers ?? {}).length > 0)
      throw new InputError("--out and --header are for a URL. A file gets its receipt where it is.");
    return record(source, options);
  }
  if (!/^https?:/i.test(source) || !URL.canParse(source))
    throw new InputError("Only an http or https URL can be downloaded. Fetch it yourself, and give the file.");
  if (options.retrieved !== undefined) throw new InputError("--retrieved is for a file. A URL is retrieved now.");
  return record(new URL(source), options);
}

/** Records that a person changed the file, or its receipt's details. The original's receipt and copy stay. */
export async function correctReceipt(file: string, options: CorrectionOptions): Promise<ReceiptResult> {
  requireShapes(options, { ...DETAIL_SHAPES, by: "text", reason: "text" });
  const { by, reason, ...details } = options;
  if (!by?.trim() || !reason?.trim()) throw new InputError("A correction needs who made it (--by) and why (--reason).");
  return record(file, details, { by: recordedNote(by), reason: recordedNote(reason) });
}

async function record(
  source: string | URL,
  options: ReceiptOptions,
  correction?: Receipt["correction"],
): Promise<ReceiptResult> {
  const retrieved = options.retrieved === undefined ? undefined : zonedTime(options.retrieved);
  const made = await inWorkspace(options, async (workspace) => {
    const file = fileFor(source, options, workspace);
    const partial = join(makeRecordsFolder(workspace.root), `${randomUUID()}.part`);
    try {
      return await recordBytes(source, file, partial, { ...options, retrieved }, correction, workspace);
    } catch (error) {
      const { syscall, message } = error as NodeJS.ErrnoException;
      throw syscall ? new InputError(`No receipt was made for ${file}: ${message}.`) : error;
    } finally {
      await rm(partial, { force: true });
    }
  });
  const { receipt, previous } = made;
  if (made.outcome === "unchanged") return { ...made, downstream: [], complete: true };
  return inWorkspace(options, ({ graph }) => {
    const isChanged = previous !== undefined && previous.sha256 !== receipt.sha256;
    const own = isChanged ? graph.datasets().filter((dataset) => dataset.receipt?.id === receipt.id) : [];
    const walks = own.map(({ name }) => walk(graph, { dataset: name, column: null }, "downstream"));
    const downstream = unique(walks.flatMap(({ nodes }) => nodes.map(({ dataset }) => dataset)));
    return { ...made, downstream, complete: walks.every(({ complete }) => complete) };
  });
}

/** The bytes are copied before they are summed, so that the copy is what the receipt says even if the file changes. */
async function recordBytes(
  source: string | URL,
  file: string,
  partial: string,
  options: ReceiptOptions,
  correction: Receipt["correction"],
  { root, records, data }: Workspace,
): Promise<Omit<ReceiptResult, "downstream" | "complete">> {
  const path = resolve(root, file);
  const warnings = records.damaged.map(damageText);
  const previous = currentReceipts(records).get(file);
  if (correction && !previous) throw new InputError(`${file} has no receipt to correct. Run \`lineage receipt add\`.`);
  const fetched = source instanceof URL ? await fetchTo(partial, source, options, warnings) : undefined;
  if (!fetched) await copyFile(path, partial);
  await requireData(file, partial);
  const sha256 = await checksumOf(root, partial);
  const bytes = statSync(partial).size;
  const given = Object.fromEntries(
    DETAILS.flatMap((key) =>
      options[key] ? [[key, (key === "request" ? recordedRequest : recordedNote)(options[key])]] : [],
    ),
  );
  const differing = DETAILS.filter((key) => (given[key] ?? previous?.[key]) !== previous?.[key]);

  const original = records.receipts.findLast((receipt) => receipt.file === file && !receipt.correction);
  const keepsCorrection = fetched !== undefined && original?.sha256 === sha256 && previous?.sha256 !== sha256;
  const isSame = previous !== undefined && (previous.sha256 === sha256 || keepsCorrection);
  if (correction && isSame && differing.length === 0 && options.retrieved === undefined)
    throw new InputError(`${file} still matches its receipt. Edit it first, or give the detail to correct.`);
  if (keepsCorrection) warnings.push("The publisher's bytes are those that were corrected, so the correction stands.");
  else if (fetched) await saveAs(file, partial, sha256, root, records.receipts);

  await keepCopy(root, partial, sha256);
  const copy = options.commitCopy ? offerCopyToGit(root, sha256) : describeCopy(root, sha256);
  if (options.commitCopy && !copy.inGit) warnings.push(`A .gitignore of yours still keeps ${copy.path} out of git.`);
  if (isSame && !correction) {
    if (differing.length > 0)
      warnings.push(
        `Its ${differing.join(" and ")} stayed as recorded. To change that, use \`lineage receipt correct\`.`,
      );
    return { outcome: "unchanged", receipt: previous, copy: describeCopy(root, previous.sha256), warnings };
  }
  if (previous?.correction && !correction)
    warnings.push(
      `The correction by ${previous.correction.by} was to the old bytes. See whether the new ones need it too.`,
    );
  const versions = versionsIn(records);
  const { publisher, licence, request, url, headers, response } = previous ?? {};
  const receipt = appendRecord<Receipt>(root, RECEIPTS_FILE, {
    name: file,
    file,
    version: versionFor(versions.get(file), sha256),
    sha256,
    bytes,
    ...((await data.isDatabase(file)) ? {} : await shapeOfFile(file, sha256, { root, data, versions, warnings })),
    ...{ publisher: publisher ?? (source instanceof URL ? source.hostname : undefined), licence, request, ...given },
    ...(correction ? { url, headers, response } : fetched),
    retrieved: options.retrieved ?? (correction && previous?.retrieved) ?? localTime(new Date()),
    ignored: !copy.inGit || undefined,
    supersedes: previous?.id,
    correction,
    tool: VERSION,
  });
  return { outcome: correction ? "corrected" : previous ? "superseded" : "new", receipt, copy, previous, warnings };
}

function fileFor(source: string | URL, options: ReceiptOptions, workspace: Workspace): string {
  const { cwd, root } = workspace;
  if (source instanceof URL)
    return options.out === undefined
      ? defaultFileFor(source, keptNames(options.keep), workspace)
      : fromRoot(root, resolve(cwd, options.out));
  const file = fromRoot(root, resolve(cwd, source));
  const stats = statSync(resolve(root, file), { throwIfNoEntry: false });
  if (!stats?.isFile()) throw readFailure({ code: stats ? "EISDIR" : "ENOENT" }, source);
  if (hasPendingWrites(root, file))
    throw new InputError(`${source} has changes that are still in ${source}-wal. Close the program that writes it.`);
  return file;
}

/** Where the URL was saved before, or else its own name. */
function defaultFileFor(source: URL, keep: ReadonlySet<string>, { cwd, root, records }: Workspace): string {
  const url = recordedUrl(source, keep);
  // An earlier release kept more of a URL, so its receipts are found by what this one would keep of theirs.
  const before = records.receipts.findLast(
    ({ url: earlier = "" }) =>
      earlier === url || (URL.canParse(earlier) && recordedUrl(new URL(earlier), keep) === url),
  );
  if (before && before.url !== source.href && hidesSelection(source.search.slice(1), keep))
    throw new InputError(
      `${before.file} may have come from this URL, but its receipt does not keep the parameters that would show it. ` +
        "Say where to save this with --out FILE.",
    );
  if (before) return before.file;
  const name = posix.basename(unescaped(source.pathname).replaceAll("\\", "/"));
  if (!/^[^.].*\.\w+$/.test(name))
    throw new InputError("The URL does not end in a file's name. Say where to save it with --out FILE.");
  if (posix.basename(url.replace(/\?.*/, "")).includes(HIDDEN))
    throw new InputError("The file's name in the URL may be a key. Say where to save it with --out FILE.");
  const file = fromRoot(root, resolve(cwd, name));
  if (currentReceipts(records).has(file))
    throw new InputError(`${file} came from somewhere else. Say where to save this with --out FILE.`);
  return file;
}

async function fetchTo(
  partial: string,
  url: URL,
  { headers = {}, keep, signal }: ReceiptOptions,
  warnings: string[],
): Promise<Pick<Receipt, "url" | "headers" | "response">> {
  const response = await download(url, headers, partial, warnings, signal);
  const kept = keptNames(keep);
  return {
    url: recordedUrl(url, kept),
    headers: Object.keys(headers).length > 0 ? recordedHeaders(headers, kept) : undefined,
    response,
  };
}

/** A file is replaced only where a raw copy keeps what it held. */
async function saveAs(
  file: string,
  partial: string,
  sha256: string,
  root: string,
  receipts: readonly Receipt[],
): Promise<void> {
  const path = resolve(root, file);
  const present = existsSync(path) ? await checksumOf(root, file) : undefined;
  if (present === sha256) return;
  if (present !== undefined && !existsSync(join(root, rawCopyOf({ sha256: present })))) {
    if (!receipts.some((receipt) => receipt.sha256 === present))
      throw new InputError(
        `${file} holds bytes of which there is no raw copy, and was left as it is. Move it away, record it, or choose another --out.`,
      );
    // A fresh clone has the file and its receipt, and not yet the copy.
    await copyFile(path, `${partial}.part`);
    await keepCopy(root, `${partial}.part`, present);
  }
  await mkdir(dirname(path), { recursive: true });
  await copyFile(partial, `${path}.part`);
  await rename(`${path}.part`, path);
}

function zonedTime(given: string): string {
  const [, day, clock, seconds = ":00", zone] = ZONED_TIME.exec(given.trim()) ?? [];
  const time = `${day}T${clock}${seconds}${zone}`;
  if (!Number.isNaN(Date.parse(time)) && new Date(`${day}`).toISOString().startsWith(`${day}`)) return time;
  throw new InputError(`--retrieved takes a time with its zone, such as 2026-08-14T09:25+02:00, and not ${given}.`);
}

function localTime(time: Date): string {
  const ahead = -time.getTimezoneOffset();
  const clock = (milliseconds: number): string => new Date(milliseconds).toISOString();
  const offset = clock(Math.abs(ahead) * 60_000).slice(11, 16);
  return `${clock(time.getTime() + ahead * 60_000).slice(0, 19)}${ahead < 0 ? "-" : "+"}${offset}`;
}
