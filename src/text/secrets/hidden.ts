// What stands in place of dropped text, and the names that announce a credential.

export const HIDDEN = "***";

export const SECRET_WORD =
  "(?:passw(?:or)?d|pwd|secret|token|credentials?|passphrase|(?:api|access|account|master|private|symmetric)_?key|key_id)";

const SECRET_NAME =
  /pass|pwd|secret|token|cred|auth(?!or(?!i))|bearer|sig(?:nature)?$|session|cookie|jwt|login|key|(?:^|[-_])(?:pw|pin|sas|sid|hmac|otp)(?:$|[-_])|^(?:app_?id|client_?id|code)$/i;

/** True for the name of a flag or a parameter. It only ever hides more: no value is kept because this is false. */
export function announcesSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The line breaks of dropped text. Shown SQL keeps them, so that its lines keep their numbers. */
export function lineBreaksOf(text: string): string {
  return text.replace(/[^\r\n]+/g, "");
}
