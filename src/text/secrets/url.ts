// A URL without its login, and with only the parts of its path and query that are known to be harmless.

import { digest } from "../../model/digest.ts";
import { safeConnection } from "./connection.ts";
import { announcesSecret, HIDDEN } from "./hidden.ts";
import { fileEndingOf, readsAsName } from "./paths.ts";

/** `https://`, `jdbc:postgresql://`, and `jdbc:oracle:thin:`, which has no slashes. */
const SCHEME = String.raw`(?:[a-z][a-z\d+.:-]{0,40}:\/\/|jdbc:oracle:\w+:|jdbc:\w+:)`;
const URL_START = new RegExp(`^${SCHEME}`, "i");
/** In quotes a URL may hold blanks and other quotes, as a password may. */
const URL_IN_TEXT = new RegExp(
  String.raw`(?<=')${SCHEME}(?:[^'\r\n]|''(?=\w))*(?=')|(?<![a-z\d])${SCHEME}(?:\{\{[^{}\r\n]{0,200}\}\}|[^\s'"${"`"}<>])*`,
  "gi",
);
const CLOSING_PUNCTUATION = /(?<![.,;:!?)\]])[.,;:!?)\]]+$/;

const HOST_AND_PORT = /^(?:[\w.,${}\\-]*|\[[\da-f:]+\])(?::\d+)?(?:[/?#;]|$)/i;
const FIRST_PARAMETER = /[?;&][\w.-]+=/;
/** Azure writes `abfss://container@account`. */
const CONTAINER = /^(?:abfss?|wasbs?):\/\/[\w${}-]+@[^@]*$/i;

/** Their paths name an object or a page, and access is granted by other means. */
const STORAGE_SCHEME = /^(?:s3[an]?|gs|gcs|r2|oss|az|azure|abfss?|wasbs?|adl|hdfs|viewfs|dbfs|file|hf):/i;
const STORAGE_HOST =
  /(?:^|\.)(?:s3(?:[.-][\w-]+)?\.amazonaws\.com|storage\.googleapis\.com|core\.windows\.net|github\.com|raw\.githubusercontent\.com|gitlab\.com|(?:docs|drive)\.google\.com|notion\.so|atlassian\.net)$/i;
/** Whoever has the address of a sheet that is published to the web can read it. */
const PUBLISHED_SHEET = "/d/e/";
const BEFORE_KEY = /^(?:(?:api|access)?[-_]?(?:key|token)|secret|password)$/i;
const WEBHOOK_PATH = /(\/webhooks?\w?\d?\/).+/i;
/** A key of this length cannot be guessed from a few digits of its digest. */
const MIN_FINGERPRINTED_LENGTH = 16;
const FINGERPRINT_LENGTH = 6;
/** A link in a sentence is meant to be followed, and its short ids are not keys: https://tinyurl.com/2dp96um7 */
const MIN_KEY_LENGTH_IN_LINK = 20;
const HIDDEN_SEGMENT = /^\*{3}[\da-f]*$/;

/** Parameters that say what was asked for, by the last word of their name: `start_date`, `pageId`. */
const HARMLESS_PARAMETER =
  /(?:^|[-_.$])(?:year|month|day|date|time|period|from|to|start|end|since|until|format|fmt|type|output|export|download|dl|raw|page|limit|offset|size|sort|order|lang|language|locale|country|region|state|city|currency|symbol|series|indicator|dataset|table|sheet|tab|view|fields|columns|select|version|v|ref|branch|file|filename|id|gid|heading|database|db|schema|warehouse|role|ssl|sslmode)s?$/i;
const SIGNATURE = /(?:^|&)(?:[\w-]+-)?sig(?:nature)?=/i;
const NO_NAMES: ReadonlySet<string> = new Set();

export function isUrl(text: string): boolean {
  return URL_START.test(text);
}

export function withSafeUrls(text: string): string {
  return text.replace(URL_IN_TEXT, (found, at: number) => {
    // A sentence that only starts with a link: 'https://example.com/a is the source'
    const isSentence = /\s/.test(found) && !/[@;=]|^jdbc/i.test(found);
    if (isSentence) return found.replace(/\S+/g, withSafeUrls);
    const closing = text[at - 1] === "'" ? "" : (CLOSING_PUNCTUATION.exec(found)?.[0] ?? "");
    const isLink = at > 0 && !/['"`]/.test(text.charAt(at - 1));
    return safeUrl(found.slice(0, found.length - closing.length), isLink ? MIN_KEY_LENGTH_IN_LINK : 0) + closing;
  });
}

/** A query in which nothing is harmless becomes `?***`, so that a URL has one name however it is signed. */
export function safeUrl(url: string, minKeyLength = 0): string {
  const scheme = URL_START.exec(url)?.[0] ?? "";
  const loginEnd = CONTAINER.test(url) ? -1 : endOfLogin(scheme, url.slice(scheme.length));
  const login = loginEnd < 0 ? "" : `${loginEnd > 0 ? HIDDEN : ""}@`;
  const rest = url.slice(scheme.length + loginEnd + 1);
  // `?` is also a wildcard: s3://bucket/part-?.csv
  const isGlob = STORAGE_SCHEME.test(scheme) && !/[?;][\w.-]+=/.test(rest);
  if (isGlob) return scheme + login + rest;
  // jdbc:sqlserver://host;user=…, jdbc:db2://host/db:user=… and jdbc:teradata://host/USER=…
  const settingsStart = /^jdbc:/i.test(scheme) ? /(?:^|[;:/,(])(?=[\w.-]+ ?=)/ : /;(?=[\w.-]+=)/;
  const settings = settingsStart.exec(rest.split("?", 1)[0] as string);
  const addressEnd = settings ? settings.index + settings[0].length : rest.length;
  const [, host = "", path = "", query, fragment] =
    /^([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(rest.slice(0, addressEnd)) ?? [];
  return [
    scheme + login + host,
    STORAGE_SCHEME.test(scheme) ? path : safePath(host, path, minKeyLength),
    query === undefined ? "" : `?${keptParameters(query)}`,
    fragment === undefined ? "" : `#${safeFragment(fragment, query)}`,
    settings ? safeConnection(rest.slice(addressEnd)) : "",
  ].join("");
}

/** The offset of the `@` that ends a login, or -1. People leave `@`, `/` and `?` unescaped in passwords. */
function endOfLogin(scheme: string, afterScheme: string): number {
  const first = afterScheme.indexOf("@");
  if (first < 0) return -1;
  const before = afterScheme.slice(0, first);
  const host = HOST_AND_PORT.exec(before)?.[0] ?? "";
  // jdbc:oracle:thin:scott/tiger@host
  const hasPath = scheme.endsWith("//");
  const isInPath = hasPath && /[/?#;]$/.test(host) && (!host.includes(":") || /=|\/$/.test(before));
  if (isInPath) return -1;
  const parameters = afterScheme.slice(first).search(FIRST_PARAMETER);
  return afterScheme.lastIndexOf("@", parameters < 0 ? undefined : first + parameters);
}

export function safePath(host: string, path: string, minKeyLength = 0): string {
  if (STORAGE_HOST.test(host) && !path.includes(PUBLISHED_SHEET)) return path;
  if (/^hooks\./i.test(host) && path.length > 1) return `/${HIDDEN}`;
  const segments = path.replace(WEBHOOK_PATH, `$1${HIDDEN}`).split("/");
  return segments.map((segment, at) => safeSegment(segment, segments[at - 1] ?? "", minKeyLength)).join("/");
}

/** A long key leaves a fingerprint, since it may be all that tells two files apart. */
function safeSegment(segment: string, before: string, minKeyLength: number): string {
  const ending = fileEndingOf(segment);
  const stem = segment.slice(0, segment.length - ending.length);
  if (stem === "" || HIDDEN_SEGMENT.test(stem)) return segment;
  const [name = "", value] = stem.split(/[=:]/);
  const isAnnounced = (ending === "" && BEFORE_KEY.test(before)) || (value !== undefined && announcesSecret(name));
  if (isAnnounced) return HIDDEN + ending;
  if (stem.length < minKeyLength || readsAsName(stem)) return segment;
  return HIDDEN + (stem.length < MIN_FINGERPRINTED_LENGTH ? "" : digest(stem).slice(0, FINGERPRINT_LENGTH)) + ending;
}

function safeFragment(fragment: string, query: string | undefined): string {
  if (fragment.includes("=")) return keptParameters(fragment);
  // After a hidden value it may be the rest of that value: ?password=a#b
  const followsHidden = query !== undefined && safeQuery(query).endsWith(HIDDEN);
  return readsAsName(fragment) && !followsHidden ? fragment : HIDDEN;
}

function keptParameters(query: string): string {
  const safe = safeQuery(query);
  return safe.split("&").every((pair) => pair.endsWith(HIDDEN)) ? HIDDEN : safe;
}

/** `keep` names the parameters whose values the user vouches for. */
export function safeQuery(query: string, keep: ReadonlySet<string> = NO_NAMES): string {
  const isSigned = SIGNATURE.test(query);
  const safePair = (pair: string): string => {
    const [, name, value = ""] = /^([\w.$%[\]-]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) return pair === "" || keep.has(pair) || isHarmlessParameter(pair) ? pair : HIDDEN;
    if (keep.has(name) || value === "") return pair;
    const isPlain = /^[\w.,:+*%${} /-]*$/.test(value) && !/%(?:3d|40)/i.test(value) && readsAsName(value);
    if (isPlain && !isSigned && isHarmlessParameter(name)) return pair;
    return readsAsName(name) ? `${name}=${HIDDEN}` : HIDDEN;
  };
  return query.split("&").map(safePair).join("&");
}

function isHarmlessParameter(name: string): boolean {
  return HARMLESS_PARAMETER.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_")) && !announcesSecret(name);
}

/** True where a dropped value may say what was asked for, so that two URLs which are stored alike may give other data. */
export function hidesSelection(query: string, keep: ReadonlySet<string>): boolean {
  const selects = (pair: string): boolean =>
    safeQuery(pair, keep) !== pair && !announcesSecret(pair.split("=", 1)[0] as string) && readsAsName(pair);
  return !SIGNATURE.test(query) && query.split("&").some(selects);
}
