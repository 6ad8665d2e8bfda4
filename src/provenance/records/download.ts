// Not by `fetch`, which takes half of a compressed body for a whole one.

import { createWriteStream } from "node:fs";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { unescape as unescaped } from "node:querystring";
import type { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { InputError } from "../../model/errors.ts";
import type { Response as RecordedResponse } from "../../model/records.ts";
import { keptNames, recordedUrl } from "../../text/secrets/records.ts";

const MAX_REDIRECTS = 10;
const MAX_SILENCE_MS = 300_000;
/** Any other may be a cookie. */
const KEPT_HEADERS = ["content-type", "content-length", "content-encoding", "etag", "last-modified", "date"];
const USUAL_HEADERS = { accept: "*/*", "user-agent": "lineage" };

/** It throws unless the whole body has been written to `path`, and warns where that cannot be told. */
export async function download(
  url: URL,
  headers: Readonly<Record<string, string>>,
  path: string,
  warnings: string[],
  signal?: AbortSignal,
): Promise<RecordedResponse> {
  const shown = (address: URL): string => recordedUrl(address, keptNames());
  let response: IncomingMessage | undefined;
  try {
    let final: URL;
    [response, final] = await follow(url, headers, signal);
    const { statusCode: status, statusMessage, headers: given } = response;
    if (status !== 200) throw new Error(`the server answered ${status} ${statusMessage}`.trim());
    const decoders = decodersFor(given["content-encoding"]);
    await pipeline([response, ...decoders, createWriteStream(path, { flush: true })]);
    signal?.throwIfAborted();
    if (decoders.length === 0 && !given["content-length"] && !given["transfer-encoding"])
      warnings.push("The server did not say how long the file is, so a download that was cut short would not show.");
    return {
      status,
      url: shown(final) === shown(url) ? undefined : shown(final),
      headers: Object.fromEntries(KEPT_HEADERS.flatMap((name) => (given[name] ? [[name, `${given[name]}`]] : []))),
    };
  } catch (error) {
    response?.destroy();
    const { message, code } = error as NodeJS.ErrnoException;
    const isCut = signal?.aborted || code === "ECONNRESET" || code === "Z_BUF_ERROR";
    const why = isCut ? "the download was interrupted" : message || code;
    throw new InputError(`No receipt was made for ${shown(url)} because ${why}.`);
  }
}

/** Some servers compress though they are asked not to. */
function decodersFor(encodings = ""): Transform[] {
  return (encodings.toLowerCase().match(/[^\s,]+/g) ?? []).toReversed().flatMap((encoding) => {
    if (/^(?:(?:x-)?gzip|deflate)$/.test(encoding)) return createUnzip();
    if (/^(?:zstd|(?:x-)?compress)$/.test(encoding)) throw new Error(`the server sent it as ${encoding}`);
    // Others are mistakes, such as UTF-8, and change no byte.
    return encoding === "br" ? createBrotliDecompress() : [];
  });
}

/** A header such as X-Api-Key is not taken along to another host. */
async function follow(
  start: URL,
  given: Readonly<Record<string, string>>,
  signal?: AbortSignal,
): Promise<[IncomingMessage, URL]> {
  const own: Record<string, string> = {};
  if (start.username || start.password) {
    const login = Buffer.from(unescaped(`${start.username}:${start.password}`));
    own.authorization = `Basic ${login.toString("base64")}`;
  }
  for (const [name, value] of Object.entries(given)) {
    if (/[^\t -\xff]/.test(value)) throw new Error(`the header ${name} has a character that HTTP does not allow`);
    own[name.toLowerCase()] = value;
  }
  let url = new URL(start);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    url.username = url.password = "";
    const headers = { ...USUAL_HEADERS, ...(url.origin === start.origin && own), "accept-encoding": "identity" };
    const response = await get(url, headers, signal);
    const {
      statusCode = 0,
      headers: { location },
    } = response;
    if (statusCode < 300 || statusCode >= 400 || location === undefined) return [response, url];
    response.destroy();
    url = new URL(location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

function get(url: URL, headers: Record<string, string>, signal?: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const send = url.protocol === "https:" ? getHttps : getHttp;
    const request = send(url, { headers, signal, agent: false, timeout: MAX_SILENCE_MS }, (answer) => {
      response = answer;
      resolve(answer);
    });
    request.on("timeout", () => request.destroy(new Error("the server stopped answering")));
    // A body with no length would take a broken connection for its end.
    request.on("error", (error) => (response ? response.destroy(error) : reject(error)));
  });
}
