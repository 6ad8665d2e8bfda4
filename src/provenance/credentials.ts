// Requests and commands are committed, so their secrets go, and the rest stays as evidence.

import { redact } from "../model/secrets.ts";

const HIDDEN = "***";
const SECRET_NAME =
  /passw|pwd|secret|token|credential|auth(?!or(?!i))|signature|session|cookie|jwt|ticket$|key$|(?:^|[-_])(?:pass|pw|sig|sas|sid|key|hmac|otp)(?:$|[-_])|^(?:app_?id|code)$/i;
/** A long run of letters and digits together is taken for a key, whatever it is called. */
const OPAQUE = /(?=[\w+/=-]*\d)(?=[\w+/=-]*[a-z])(?:[a-z\d+=]{20,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/i;
const SAFE_HEADER = /^(?:accept(?:-language|-encoding)?|content-type|user-agent|range)$/i;
/** `curl -u user:password`, and MySQL's `-pPASSWORD`. */
const USER_FLAG = /^(?:-u|--user)$/;
const MYSQL = /(?:^|[/\\])(?:mysql|mariadb)[\w-]*$/;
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

export function safeText(text: string): string {
  return withoutOwnSecrets(redact(text))
    .replace(/\b((?:authorization|cookie|[\w-]*(?:api-?key|token))\s*:\s*|bearer\s+)[^"'\n]+/gi, `$1${HIDDEN}`)
    .replace(/((?:^|\s)(--?[\w-]+)[ =]|\b(\w+)=)([^\s"']+|"[^"]*"|'[^']*')/g, (all, lead, flag, name) =>
      isSecretFlag(flag ?? name) ? `${lead}${HIDDEN}` : all,
    );
}

export function safeCommand(command: readonly string[]): string[] {
  return command.map((word, at) => {
    const before = command[at - 1] ?? "";
    if (/^--?[\w-]+$/.test(before) && isSecretFlag(before) && !word.startsWith("--")) return HIDDEN;
    if (USER_FLAG.test(before) && word.includes(":")) return `${word.split(":")[0]}:${HIDDEN}`;
    return MYSQL.test(command[0] ?? "") && /^-p./.test(word) ? `-p${HIDDEN}` : safeText(word);
  });
}

/** `--key ticket_id` and `--country-code DE` are no secrets. */
function isSecretFlag(flag: string): boolean {
  return /passw|pwd|secret|token$|credential|(?:api|access|private)[-_]?key|(?:^|[-_])(?:pass|auth)$/i.test(flag);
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
