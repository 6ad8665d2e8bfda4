// One server's lineage endpoint: a POST with retries, whose failures hold no credential.

import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../model/errors.ts";
import { redact } from "../../text/secrets/redact.ts";

export interface EndpointOptions {
  /** The endpoint, or a server with no path, which means its `/api/v1/lineage`. */
  readonly url: string;
  /** Sent as a bearer token. */
  readonly apiKey?: string | undefined;
  readonly retries?: number | undefined;
  /** For each request. */
  readonly timeoutMs?: number | undefined;
  /** Stands in for the pause between two tries. */
  readonly wait?: ((milliseconds: number) => Promise<unknown>) | undefined;
}

/** `status` is absent where the server did not answer. */
export type Reply =
  | { readonly ok: true; readonly text: string }
  | { readonly ok: false; readonly status?: number; readonly reason: string; readonly retryAfter?: number };

const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 120_000;
const MAX_QUOTED = 200;
const HINTS: Readonly<Record<number, string>> = {
  401: "Check OPENLINEAGE_API_KEY",
  403: "Check OPENLINEAGE_API_KEY",
  404: "The path is /api/v1/lineage for Marquez, and /openapi/openlineage/api/v1/lineage for DataHub",
};

export class EventReceiver {
  /** The URL without its query, which may hold a key. */
  readonly shown: string;
  /** The spec puts the batch endpoint under `/lineage`. */
  readonly mayTakeBatches: boolean;
  private readonly url: URL;
  private readonly options: EndpointOptions;

  constructor(options: EndpointOptions) {
    const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new InputError("The URL must start with http:// or https://.");
    if (url.username || url.password)
      throw new InputError("The URL holds a user or password. Remove it, and put the key in OPENLINEAGE_API_KEY.");
    const apiKey = options.apiKey?.trim();
    if (/[^\x20-\x7e]/.test(apiKey ?? "")) throw new InputError("The API key holds a character that HTTP cannot send.");
    url.pathname =
      url.pathname === "/" ? "/api/v1/lineage" : url.pathname.replace(/(?<=\/lineage)(?:\/batch)?\/?$/, "");
    this.url = url;
    this.options = { ...options, apiKey };
    this.shown = redact(url.origin + url.pathname);
    this.mayTakeBatches = url.pathname.endsWith("/lineage");
  }

  async post(body: string, path: "" | "/batch" = ""): Promise<Reply> {
    const { retries = 4, wait = sleep } = this.options;
    for (let tries = 0; ; tries++) {
      const reply = await this.postOnce(body, path);
      if (reply.ok || tries >= retries || !mayPass(reply.status)) return reply;
      // The jitter keeps requests that failed together from coming back together.
      const pause = reply.retryAfter ?? Math.min(FIRST_PAUSE_MS * 2 ** tries * (1 + Math.random() / 2), MAX_PAUSE_MS);
      if (pause > MAX_PAUSE_MS)
        return { ...reply, reason: `${reply.reason}. It asks for a wait of ${Math.ceil(pause / 1000)} s` };
      await wait(pause);
    }
  }

  private async postOnce(body: string, path: string): Promise<Reply> {
    const { apiKey, timeoutMs = 30_000 } = this.options;
    const url = new URL(this.url);
    url.pathname += path;
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      return this.replyTo(response, await response.text());
    } catch (error) {
      const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
      if (name === "TimeoutError") return { ok: false, reason: `it did not answer in ${timeoutMs / 1000} s` };
      return { ok: false, reason: `it could not be reached (${this.quoted(cause?.code ?? cause?.message ?? name)})` };
    }
  }

  private replyTo({ ok, status, headers }: Response, text: string): Reply {
    const isPage = /html/i.test(headers.get("content-type") ?? "") && /^\s*</.test(text);
    // A login page or a catalog's front end says 200 to anything.
    if (ok) return isPage ? { ok: false, status, reason: `it answered with a web page. ${HINTS[404]}` } : { ok, text };
    const hint = status < 400 ? "Redirects are not followed, so give the final URL" : HINTS[status];
    const said = hint || isPage ? "" : this.quoted(text);
    const reason = `it answered ${status}${said && ` (${said})`}${hint ? `. ${hint}` : ""}`;
    return { ok, status, reason, retryAfter: retryAfter(headers.get("retry-after")) };
  }

  /** A server may repeat the request in its error. */
  private quoted(text: string): string {
    const secrets = [this.options.apiKey ?? "", ...this.url.searchParams.values()].filter(Boolean);
    const spellings = secrets.flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      JSON.stringify(secret).slice(1, -1),
    ]);
    const safe = spellings.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
    return redact(safe.slice(0, 10 * MAX_QUOTED))
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, MAX_QUOTED);
  }
}

function mayPass(status: number | undefined): boolean {
  return status === undefined || status === 408 || status === 429 || (status >= 500 && status !== 501);
}

/** The header holds seconds or a date. */
function retryAfter(header: string | null): number | undefined {
  const pause = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(pause, 0);
}
