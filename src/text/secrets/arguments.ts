// The strings that SQL hands to another system: in calls that take keys, passwords or headers, and in lists of options.

import { HIDDEN, lineBreaksOf } from "./hidden.ts";
import { isUrl } from "./url.ts";

const LIST_START = /(?<![\w.$])([\w.$]+)(\s{0,40}=?\s{0,40})\(/g;
const STRING = "'(?:[^']|'')*'?";
/** An apostrophe in a comment or in double quotes opens no string. */
const OTHER_TEXT = String.raw`--[^\n]{0,300}\n|"[^"\n]{0,300}"`;
const STRING_OR_PARENTHESIS = new RegExp(`${STRING}|${OTHER_TEXT}|[()]`, "g");
const STRINGS = new RegExp(`${STRING}|${OTHER_TEXT}`, "g");

const CIPHER_FUNCTION = /(?:^|\.)(?:\w*crypt\w*|hmac\w*)$/i;
/** A key in a cipher's call that is not in single quotes: MySQL's "key", or 0xF3. The first argument is the data. */
const BARE_KEY = /(?<=,\s{0,40})(?:"[^"]*"|0x[\da-f]{8,})(?=\s*[,)])/gi;
/** They take the place of the data, and then keys and passwords by position. */
const REMOTE_FUNCTION =
  /(?:^|\.)(?:s3\w*|gcs|iceberg\w*(?<!_scan)|deltalake|hudi|mysql|postgresql|remote\w*|mongodb|redis|azure\w*|openrowset|opendatasource)$/i;
const WEB_FUNCTION = /http|curl|webhook|(?:^|[._])(?:headers?|request|authentication)$|credentials?$/i;
const URL_FIRST = /\s*'https?:\/\//iy;
/** They may be given a URL, and send nothing to it. */
const TEXT_FUNCTION =
  /(?:^|\.)(?:in|values|array|concat\w*|format\w*|replace|regexp\w*|split\w*|coalesce|i[fs]null|nvl|\w*parse_?url|url_\w+|read_\w+|\w+_scan|and|or|then|else|as|select|location)$/i;
const HARMLESS_ARGUMENT =
  /^'(?:\W{0,3}|get|post|put|patch|delete|csv\w*|tsv\w*|json\w*|parquet|(?:application|text)\/[\w+-]+)'$/i;

const OPTION_LIST = /^(?:options|with|\w*properties|credentials?|encryption|connection|secret)$/i;
/** A key, and its value in quotes. */
const OPTION = new RegExp(
  String.raw`(?<=[(,\s])(['"${"`"}]?([\w.-]+)['"${"`"}]?(?:\s*=>?\s*|\s+)[EN]?)(${STRING}|"[^"]*"?)`,
  "g",
);
/** With one of these, a list of options describes a login. */
const LOGIN_OPTION = /user|pass|pwd|secret|token|auth|sasl|key_id|account\.key|^(?:url|host|connector|master_key)$/i;
const HARMLESS_OPTION =
  /(?:^|[._-]|^sf)(?:uris?|url|path|filename|location|program|host|hostname|servers|port|driver|connector|type|provider|region|endpoint|scope|dbname|database|schema|warehouse|dbtable|table|name|topic|subscribe|query|format|header|delimiter|sep|encoding|compression|mode|description|comment)$/i;

export function withSafeCalls(text: string): string {
  const sendsArguments = (name: string, gap: string, start: number): boolean => {
    if (CIPHER_FUNCTION.test(name) || REMOTE_FUNCTION.test(name)) return true;
    URL_FIRST.lastIndex = start;
    // With a blank before the parenthesis it is more likely a table: order_header (status text DEFAULT 'new')
    return gap === "" && (WEB_FUNCTION.test(name) || (URL_FIRST.test(text) && !TEXT_FUNCTION.test(name)));
  };
  return replaceLists(text, sendsArguments, safeCall);
}

export function withSafeOptions(text: string): string {
  return replaceLists(text, (name) => OPTION_LIST.test(name), safeOptions);
}

/** Replaces the lists in parentheses that `isChosen` picks by the word before them. */
function replaceLists(
  text: string,
  isChosen: (name: string, gap: string, start: number) => boolean,
  safeList: (list: string, name: string) => string,
): string {
  let [safe, copied] = ["", 0];
  LIST_START.lastIndex = 0;
  for (let found = LIST_START.exec(text); found; found = LIST_START.exec(text)) {
    const [, name = "", gap = ""] = found;
    const start = LIST_START.lastIndex;
    if (!isChosen(name, gap, start)) continue;
    const end = endOfList(text, start);
    safe += text.slice(copied, start - 1) + safeList(text.slice(start - 1, end), name);
    copied = LIST_START.lastIndex = end;
  }
  return safe + text.slice(copied);
}

/** A list that never closes takes the rest of the text. */
function endOfList(text: string, start: number): number {
  STRING_OR_PARENTHESIS.lastIndex = start;
  for (let depth = 1; depth > 0; ) {
    const found = STRING_OR_PARENTHESIS.exec(text)?.[0];
    if (found === undefined) return text.length;
    if (found === "(") depth++;
    else if (found === ")") depth--;
  }
  return STRING_OR_PARENTHESIS.lastIndex;
}

/** A remote function's first argument, and any URL, are left to the rules for URLs and connections. */
function safeCall(list: string, name: string): string {
  const firstAt = REMOTE_FUNCTION.test(name) ? list.search(/[^\s(]/) : -1;
  return (CIPHER_FUNCTION.test(name) ? list.replace(BARE_KEY, hiddenString) : list).replace(
    STRINGS,
    (string, at: number) =>
      !string.startsWith("'") || at === firstAt || isUrl(string.slice(1)) || HARMLESS_ARGUMENT.test(string)
        ? string
        : hiddenString(string),
  );
}

function safeOptions(list: string): string {
  if (![...list.matchAll(OPTION)].some(([, , key = ""]) => LOGIN_OPTION.test(key))) return list;
  return list.replace(OPTION, (option, lead: string, key: string, value: string) =>
    HARMLESS_OPTION.test(key) ? option : lead + hiddenString(value),
  );
}

export function hiddenString(string: string): string {
  return `'${HIDDEN}'${lineBreaksOf(string)}`;
}
