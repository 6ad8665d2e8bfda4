const HIDDEN = "***";
const QUOTED = `(?:'(?:[^']|'')*'?|"[^"]*"?)`;
const SECRET_WORD =
  "(?:passw(?:or)?d|pwd|secret|token|credentials?|passphrase|(?:api|access|account|master|private|symmetric)_?key|key_id)";

const MAY_HOLD_SECRET =
  /:\/\/|passw|pwd|secret|token|credential|passphrase|key|identified|crypt|hmac|mysql|postgres|remote|mongo|redis|azure|openrowset/i;

const RULES: readonly (readonly [RegExp, string])[] = [
  // scheme://user:password@host, and signed query strings.
  [/(:\/\/[^\s:/@'"]*:)[^\s'"]*@/g, `$1${HIDDEN}@`],
  [/((?:https?|ftps?|sftp):\/\/)[^\s:/@'"]+@/gi, `$1${HIDDEN}@`],
  [/(:\/\/[^\s?'"]{0,2000}\?)(?=[^\s'"]*=)[^\s'"]*/g, `$1${HIDDEN}`],
  // Session ids after a semicolon or a hash, and the token that is a webhook's path.
  [/(https?:\/\/[^\s;#'"]{0,2000}(?:#|;(?=\w+=)))[^\s'"]+/gi, `$1${HIDDEN}`],
  [/(https?:\/\/(?:hooks\.[^\s/'"]+|[^\s'"]{0,200}?\/webhooks?\w?\d?)\/)[^\s'"]+/gi, `$1${HIDDEN}`],
  // password=x inside a connection string.
  [new RegExp(String.raw`(${SECRET_WORD}=)[^\s;&'"(),]+`, "gi"), `$1${HIDDEN}`],
  // PASSWORD 'x', secret_key = 'x', 'api_key' => 'x', IDENTIFIED BY 'x'.
  [
    new RegExp(
      String.raw`(${SECRET_WORD}\w{0,20}['"]?\s*(?:=>|:=|[=:])\s*[EN]?|${SECRET_WORD}\w{0,20}\s+[EN]?)${QUOTED}`,
      "gi",
    ),
    `$1'${HIDDEN}'`,
  ],
  [new RegExp(String.raw`(identified\s+(?:with\s+\S+\s+)?(?:by|as)\s+)(?:${QUOTED}|\S+)`, "gi"), `$1'${HIDDEN}'`],
];

// Functions that take keys and passwords by position: every string after the first argument goes.
const KEYED_CALL =
  /\b((?:\w{0,20}crypt\w{0,20}|hmac\w{0,10}|s3\w{0,10}|gcs|mysql|postgresql|remote\w{0,10}|mongodb|redis|azure\w{0,20}|openrowset)\s*\()((?:'[^']*'|[^()']|\([^()]*\)){0,2000})/gi;

const VARIABLE_TAG = /\{\{[^{}]{0,200}?var\s*\([^{}]{0,500}\}\}/g;
const SECRET_DEFAULT = new RegExp(
  String.raw`("[^"]*(?:${SECRET_WORD}|key)[^"]*"\s*,\s*(?:default\s*=\s*)?)"[^"]*"`,
  "gi",
);

/** In `'{{ env_var('KEY', 'default') }}'` Jinja's quotes would turn the SQL string around it inside out. */
function withoutQuotes(tag: string): string {
  return tag.replaceAll("'", '"').replace(SECRET_DEFAULT, `$1"${HIDDEN}"`);
}

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|(?:--|#|\/\/).*/g;
const NOTED_SECRET = new RegExp(String.raw`((?:${SECRET_WORD}|\bapi key)\w{0,20}[ \t]{0,9}(?:[:=]|is\b)).+`, "gi");

/** For SQL that is shown with its comments, where a credential needs no quotes. */
export function redactComments(text: string): string {
  return text.replace(COMMENT, (comment) => comment.replace(NOTED_SECRET, `$1 ${HIDDEN}`));
}

/** Removes credentials from SQL text or a URL. Everything that we store or print from SQL passes through here. */
export function redact(text: string): string {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  let safe = text.replace(VARIABLE_TAG, withoutQuotes).replace(KEYED_CALL, (_, call: string, args: string) => {
    const keepsFirst = !/^\w*passphrase/i.test(call);
    return (
      call +
      args.replace(/'[^']*'/g, (literal, at: number) =>
        keepsFirst && at === args.search(/\S/) ? literal : `'${HIDDEN}'`,
      )
    );
  });
  for (const [pattern, replacement] of RULES) safe = safe.replace(pattern, replacement);
  return safe;
}
