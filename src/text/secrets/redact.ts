// Everything that we store or print from SQL, or from a declaration, passes through here.

import { hiddenString, withSafeCalls, withSafeOptions } from "./arguments.ts";
import { safeShell } from "./command.ts";
import { isConnection, safeConnection, withSafeConnections } from "./connection.ts";
import { HIDDEN, SECRET_WORD } from "./hidden.ts";
import { safeNote } from "./notes.ts";
import { fileEndingOf } from "./paths.ts";
import { withSafeClientLines, withSafeCommandStrings, withSafeLikelyCommands } from "./shell-in-sql.ts";
import { isUrl, safeUrl, withSafeUrls } from "./url.ts";

const QUOTED = `(?:'(?:[^']|'')*'?|"[^"]*"?)`;
const HEADER = String.raw`(?:authorization|api-key|\bx-[\w-]{0,40}(?:key|auth))`;

const VARIABLE_TAG = /\{\{[^{}]{0,200}?var\s*\([^{}]{0,500}\}\}/g;
const SECRET_DEFAULT = new RegExp(
  String.raw`("[^"]*(?:${SECRET_WORD}|key)[^"]*"\s*,\s*(?:default\s*=\s*)?)"[^"]*"`,
  "gi",
);
/** `password=x` outside a connection string. */
const SETTING = new RegExp(String.raw`(${SECRET_WORD}=)[^\s;&'"(),]+`, "gi");
/** PASSWORD 'x', secret_key = 'x', 'api_key' => 'x' and {"Authorization": "x"} */
const NAMED_STRING = new RegExp(
  String.raw`((?:${SECRET_WORD}|${HEADER})\w{0,20}['"]?\s*(?:=>|:=|[=:])\s*[EN]?|${SECRET_WORD}\w{0,20}\s+[EN]?)(${QUOTED})`,
  "gi",
);
/** json_build_object('password', 'x'). The items of `IN ('token', 'card')` are matched only to be passed over. */
const PAIRED_STRING = new RegExp(
  String.raw`\bin\s*\([^()]*|((?:${SECRET_WORD}|${HEADER})'\s*,\s*[EN]?)('(?![^\w']*')(?:[^']|'')*'?)`,
  "gi",
);
const IDENTIFIED = new RegExp(String.raw`(identified\s+(?:with\s+\S+\s+)?(?:by|as)\s+)(${QUOTED}|\S+)`, "gi");
/** 'Authorization: Basic x' and 'Bearer x' */
const HEADER_VALUE = new RegExp(
  String.raw`(['"](?:${HEADER}|cookie|[\w-]{0,40}-token): ?|['"]bearer )(?=[^\s'"])[^'"\r\n]+|(\bauthorization: ?(?:bearer|basic) )\S+`,
  "gi",
);

/** Each rule runs only on text that has its sign, which most expressions lack. */
const RULES: readonly (readonly [sign: RegExp, rule: (text: string) => string])[] = [
  [
    /:\/\/|passw|pwd|secret|token|credential|key|crypt|hmac|program/i,
    (text) => text.replace(VARIABLE_TAG, withoutQuotes),
  ],
  [/program|cmdshell|sys_e|execut|_command|using\s+['"]|'\|\s?[a-z]|[^|]\|'\s*(?:[,);]|$)/i, withSafeCommandStrings],
  [/[\s']--?[a-z]|sqlplus|sqlldr|pdp /i, withSafeLikelyCommands],
  [/\\[!a-z]|^[ \t]*(?:[!:.]|host|system|pager|conn|def)/im, withSafeClientLines],
  [
    /crypt|hmac|s3|gcs|iceberg|deltalake|hudi|mysql|postgres|remote|mongo|redis|azure|openrow|opendata|http|curl|webhook|header|request|auth|credential/i,
    withSafeCalls,
  ],
  [/options|properties|credential|encryption|connection|secret|with\s*\(/i, withSafeOptions],
  [/:\/\/|jdbc:/i, withSafeUrls],
  [/['"][a-z][\w :?.]{0,60}=/i, withSafeConnections],
  [/passw|pwd|secret|token|credential|passphrase|key|identified|auth|bearer|cookie/i, withoutNamedSecrets],
];
const ANY_SIGN = new RegExp(RULES.map(([sign]) => sign.source).join("|"), "im");

/** Removes credentials from SQL or prose, which need not parse. Every line keeps its number. */
export function redact(text: string): string {
  if (!ANY_SIGN.test(text)) return text;
  return RULES.reduce((safe, [sign, rule]) => (sign.test(safe) ? rule(safe) : safe), text);
}

/** `root:password@tcp(host)/db` and `scott/tiger@orcl` */
const BARE_LOGIN = /^[\w.-]+[:/].*@/s;

/** For the whole of a string that says where data is: a path, a URL, a connection string or a pipe. */
export function safeLocation(location: string): string {
  if (/^\s*\||\|\s*$/.test(location)) return safeShell(location);
  if (isConnection(location)) return safeConnection(location);
  if (isUrl(location)) return safeUrl(location);
  return redact(fileEndingOf(location) === "" ? location.replace(BARE_LOGIN, `${HIDDEN}@`) : location);
}

const COMMENT = /(\/\*)([\s\S]*?(?:\*\/|$))|(--|#|(?<!:)\/\/)(.*)/g;

/** For SQL that is shown with its comments. */
export function redactComments(text: string): string {
  return text.replace(COMMENT, (_, blockStart?: string, block = "", lineStart = "", line = "") =>
    blockStart
      ? blockStart + block.replace(/(?:(?!\*\/|\\$).|\\\r?\n)+/gm, (note: string) => safeNote(note))
      : lineStart + safeNote(line),
  );
}

/** In `'{{ env_var('KEY', 'default') }}'` Jinja's quotes would turn the SQL string around it inside out. */
function withoutQuotes(tag: string): string {
  return tag.replaceAll("'", '"').replace(SECRET_DEFAULT, `$1"${HIDDEN}"`);
}

/** Most of SQL's strings are shown, so here it is the name before one that hides it. */
function withoutNamedSecrets(text: string): string {
  const hide = (found: string, name?: string, value = ""): string => (name ? name + hiddenString(value) : found);
  return text
    .replace(SETTING, `$1${HIDDEN}`)
    .replace(NAMED_STRING, hide)
    .replace(PAIRED_STRING, hide)
    .replace(IDENTIFIED, hide)
    .replace(HEADER_VALUE, `$1$2${HIDDEN}`);
}
