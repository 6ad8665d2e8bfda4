// Connection strings of `key=value` pairs: libpq's, ODBC's, JDBC's and Azure's.

import { announcesSecret, HIDDEN, lineBreaksOf } from "./hidden.ts";
import { readsAsName } from "./paths.ts";

/** Settings that say where the data is, and not who may read it. */
const PLACE_KEY =
  /^(?:host(?:addr|name)?|server(?:name)?|address|port|data source|dsn|driver|provider|db(?:name)?|database(?:name)?|initial catalog|(?:current)?schema|warehouse|service(?:_name)?|accountname|defaultendpointsprotocol|endpointsuffix|sslmode|encrypt|trusted_connection|integrated security|connect_timeout|application_name|charset)$/i;
const LOGIN_KEY = /^(?:user(?: ?id|name)?|uid)$/i;
const PLACE = /^(?:[\w.,:/\\${}*%-]*|\{[\w .()*,-]+\}|[\w ]+)$/;

const SPACED_KEY = "data source|initial catalog|integrated security|persist security info|user id";
/** DuckDB puts the kind of database first: `postgres:host=…`, `md:shop?token=…` */
const FIRST_KEY = String.raw`(?:\w+:(?:\w*\?)?)?(?:${SPACED_KEY}|[a-z][\w.]{0,30}) ?=`;
const STARTS_WITH_KEY = new RegExp(`^${FIRST_KEY}`, "i");
const CONNECTION_KEY =
  /(?:^|[\s;:?])(?:host(?:addr)?|server|dbname|dsn|driver|data source|provider|user ?id|uid|password|passwd|pwd|account(?:name|key)|\w*endpoint|motherduck_token) ?=/i;
/** `host=web1/part.csv` */
const PARTITION_FOLDER = /^(?!p)\w+=[\w*-]+\/\S*$/i;
const IN_QUOTES = new RegExp(`'(${FIRST_KEY}(?:[^']|'')*)|"(${FIRST_KEY}[^"]*)`, "gi");

const KEY = String.raw`(?:${SPACED_KEY}|[\w.-]{1,60}) ?=`;
const QUOTED_VALUE = String.raw`\{(?:[^}]|\}\})*\}?|''(?:[^']|'{4})*(?:'')?|'(?:[^'\\]|\\.)*'?|"[^"]*"?`;
/** A value runs up to the next key, since it may hold blanks and semicolons. */
const PAIR = new RegExp(
  String.raw`([\s;,&]*(?:\w+:(?:\w*\?)?)?)(${KEY})( ?(?:${QUOTED_VALUE})?.*?)(?=[\s;,&]{1,40}${KEY}|[\s;]{0,40}$)`,
  "gisy",
);

export function isConnection(text: string): boolean {
  return STARTS_WITH_KEY.test(text) && CONNECTION_KEY.test(text) && !PARTITION_FOLDER.test(text);
}

export function safeConnection(text: string): string {
  let [safe, end] = ["", 0];
  for (const [pair, separator, keyAndSign = "", value = ""] of text.matchAll(PAIR)) {
    end += pair.length;
    const key = keyAndSign.slice(0, -1).trim();
    const isPlace = PLACE_KEY.test(key) && PLACE.test(value.trim());
    // Any other key may be the middle of a password.
    const isKnown = PLACE_KEY.test(key) || LOGIN_KEY.test(key) || (announcesSecret(key) && readsAsName(key));
    safe += isPlace || value === "" ? pair : `${separator}${isKnown ? keyAndSign : ""}${HIDDEN}${lineBreaksOf(value)}`;
  }
  const rest = text.slice(end);
  return safe + (/^[\s;]*$/.test(rest) ? rest : HIDDEN + lineBreaksOf(rest));
}

/** For the connection strings that stand in quotes in a text. */
export function withSafeConnections(text: string): string {
  return text.replace(IN_QUOTES, (found: string) =>
    isConnection(found.slice(1)) ? found.charAt(0) + safeConnection(found.slice(1)) : found,
  );
}
