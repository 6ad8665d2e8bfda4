import { createWriteStream } from "node:fs";
import { unescape as unescaped } from "node:querystring";
import { pipeline } from "node:stream/promises";
import { InputError } from "../model/errors.ts";
import type { Response as RecordedResponse } from "../model/records.ts";
import { safeUrl } from "./credentials.ts";

const MAX_REDIRECTS = 10;
/** Any other may be a cookie. */
const KEPT_HEADERS = ["content-type", "content-length", "content-encoding", "etag", "last-modified", "date"];

/** It throws unless the whole body has been written to `path`. */
export async function download(
  url: URL,
  headers: Readonly<Record<string, string>>,
  path: string,
  signal?: AbortSignal,
): Promise<RecordedResponse> {
  try {
    const response = await follow(url, headers, signal);
    if (response.status !== 200 || !response.body) {
      await response.body?.cancel();
      throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
    }
    await pipeline(response.body, createWriteStream(path, { flush: true }));
    const final = safeUrl(new URL(response.url));
    return {
      status: response.status,
      url: final === safeUrl(url) ? undefined : final,
      headers: Object.fromEntries([...response.headers].filter(([name]) => KEPT_HEADERS.includes(name))),
    };
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const isCut = signal?.aborted || message === "terminated";
    const why = isCut ? "the download was interrupted" : cause?.message || cause?.code || message;
    throw new InputError(`No receipt was made for ${safeUrl(url)} because ${why}.`);
  }
}

/** By hand, because `fetch` would take a header such as X-Api-Key along to another host. */
async function follow(start: URL, given: Readonly<Record<string, string>>, signal?: AbortSignal): Promise<Response> {
  const own = new Headers();
  if (start.username || start.password) {
    const login = Buffer.from(unescaped(`${start.username}:${start.password}`));
    own.set("authorization", `Basic ${login.toString("base64")}`);
  }
  for (const [name, value] of Object.entries(given)) {
    // The library's own message would quote the value.
    if (/[^\t -\xff]/.test(value)) throw new Error(`the header ${name} has a character that HTTP does not allow`);
    own.set(name, value);
  }
  let url = new URL(start);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    url.username = url.password = "";
    const headers = new Headers(url.origin === start.origin ? own : {});
    // `fetch` undoes any encoding, and the checksum should be of the bytes as they were sent.
    headers.set("accept-encoding", "identity");
    const response = await fetch(url, { headers, redirect: "manual", signal });
    const next = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
    if (next === null) return response;
    await response.body?.cancel();
    url = new URL(next, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}
