// Requests and commands are committed, so their secrets go, and the rest stays as evidence.

import { redact } from "./redact.ts";

const HIDDEN = "***";
const SECRET_NAME =
  /passw|pwd|secret|token|credential|auth(?!or(?!i))|signature|session|cookie|jwt|ticket$|key$|(?:^|[-_])(?:pass|pw|sig|sas|sid|key|hmac|otp)(?:$|[-_])|^(?:app_?id|code)$/i;
/** A long run of letters and digits together is taken for a key, whatever it is called. */
const OPAQUE = /(?=[\w+/=-]*\d)(?=[\w+/=-]*[a-z])(?:[a-z\d+=]{20,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/i;
const SAFE_HEADER = /^(?:accept(?:-language|-encoding)?|content-type|user-agent|range)$/i;
/** `--key ticket_id` and `--country-code DE` are no secrets. */
const SECRET_FLAG =
  /passw|passphrase|pwd|secret|token$|credential|bearer$|cookie$|(?:api|access|private)[-_]?key|(?:^|[-_])(?:pass|auth)$/i;
/** `curl -u user:password`, also after other letters, as in `-su`. */
const USER_FLAG = "(?:-[a-zA-Z]{0,5}?[uU]|--(?:proxy-)?user)";
/** These take `-pPASSWORD`. */
const MYSQL = String.raw`(?:mysql|mariadb)[\w-]*(?:\.exe)?`;
const WORD_START = String.raw`(?<![^\s"'(${"`"}])`;
/** What parts a flag from its value, which may be on a continued line. */
const GAP = String.raw`(?:\s|\\\r?\n)+`;
/** One word as a shell reads it, or the start of one whose quote is never closed. */
const WORD = String.raw`(?:(?:\\.|"[^"]*"|'[^']*'|[^\s"'\\])+|["'].*)`;
const FLAG = new RegExp(String.raw`${WORD_START}(--?[\w-]+)${GAP}(?!--)|(?<![\w-])([\w-]+)=`, "g");
const LOGIN = new RegExp(
  String.raw`(${WORD_START}(?:${USER_FLAG}(?:=|${GAP})|-u))(?:(\\?["'])([^"':]*):(?:(?!\2).)*|([^\s"':]*):(?!//)${WORD})`,
  "g",
);
const MYSQL_CALL = new RegExp(String.raw`\b${MYSQL}\s(?:\\\r?\n|"[^"]*"|'[^']*'|[^\n;|&])*`, "g");
const MYSQL_PASSWORD = new RegExp(`${WORD_START}-p${WORD}`, "g");
const SECRET_HEADER =
  /\b((?:authorization|cookie|[\w-]{0,40}(?:api-?key|token|-key|-secret|-auth|-password))\s*:\s*|bearer\s+)[^"'\n]+/gi;
const MIN_SECRET_LENGTH = 6;

/** The parameters that say what was asked for stay. */
export function safeUrl(url: URL): string {
  const parameters = url.search
    .slice(1)
    .split("&")
    .filter(Boolean)
    .map((pair) => {
      const [[name, value] = ["", ""]] = new URLSearchParams(pair);
      if (!pair.includes("=")) return OPAQUE.test(name) ? HIDDEN : pair;
      const isSecret = SECRET_NAME.test(name) || OPAQUE.test(value) || redact(value) !== value;
      return isSecret ? `${pair.slice(0, pair.indexOf("="))}=${HIDDEN}` : pair;
    });
  return withoutOwnSecrets(
    redact(url.origin + url.pathname) + (parameters.length > 0 ? `?${parameters.join("&")}` : ""),
  );
}

export function safeHeaders(headers: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, SAFE_HEADER.test(name) ? value : HIDDEN]),
  );
}

/** The text may be a whole command, or hold one. */
export function safeText(text: string): string {
  const safe = withoutOwnSecrets(text)
    .replace(LOGIN, (_, flag, quote = "", quoted, bare) => `${flag}${quote}${quoted ?? bare}:${HIDDEN}`)
    .replace(MYSQL_CALL, (call) => call.replace(MYSQL_PASSWORD, `-p${HIDDEN}`));
  return redact(withoutFlagValues(safe)).replace(SECRET_HEADER, `$1${HIDDEN}`);
}

/** Any other flag's value is searched in turn, since it may be the next flag, or a command in quotes. */
function withoutFlagValues(text: string): string {
  const word = new RegExp(WORD, "y");
  let [safe, from] = ["", 0];
  for (const { 0: lead, 1: flag, 2: name, index } of text.matchAll(FLAG)) {
    const start = index + lead.length;
    word.lastIndex = start;
    if (index < from || !SECRET_FLAG.test(flag ?? name ?? "") || !word.test(text)) continue;
    safe += text.slice(from, start) + HIDDEN;
    from = word.lastIndex;
  }
  return safe + text.slice(from);
}

export function safeCommand(command: readonly string[]): string[] {
  const mysqlAt = command.findIndex((word) => new RegExp(String.raw`(?:^|[/\\])${MYSQL}$`).test(word));
  return command.map((word, at) => {
    const before = command[at - 1] ?? "";
    if (/^--?[\w-]+$/.test(before) && SECRET_FLAG.test(before) && !word.startsWith("--")) return HIDDEN;
    if (new RegExp(`^${USER_FLAG}$`).test(before) && /:(?!\/\/)/.test(word)) return `${word.split(":")[0]}:${HIDDEN}`;
    const [, flag] = /^(--?[\w-]+)=/.exec(word) ?? [];
    if (flag && SECRET_FLAG.test(flag)) return `${flag}=${HIDDEN}`;
    return mysqlAt >= 0 && at > mysqlAt && /^-p./.test(word) ? `-p${HIDDEN}` : safeText(word);
  });
}

/** A shell has put `$API_TOKEN` into the text before we see it, but the variable still says what it was. */
function withoutOwnSecrets(text: string): string {
  let safe = text;
  for (const [name, value = ""] of Object.entries(process.env)) {
    const isSecret = /passw|secret|token|credential|_key$|_pass$|_pwd$/i.test(name);
    if (isSecret && value.length >= MIN_SECRET_LENGTH) safe = safe.replaceAll(value, HIDDEN);
  }
  return safe;
}
