// Character codes and classes, for the lexer.

export const code = (character: string): number => character.charCodeAt(0);
export const [TAB, NEWLINE, SPACE, BANG, DOUBLE_QUOTE, HASH, DOLLAR, AMPERSAND, QUOTE] = [
  9, 10, 32, 33, 34, 35, 36, 38, 39,
];
export const [STAR, MINUS, DOT, SLASH, COLON, LESS, EQUALS, GREATER, AT] = [42, 45, 46, 47, 58, 60, 61, 62, 64];
export const [BACKSLASH, CLOSE_BRACKET, BACKTICK, OPEN_BRACE, PIPE] = [92, 93, 96, 123, 124];

export const [OTHER, LETTER, DIGIT, BLANK] = [0, 1, 2, 3];
const CLASSES = Uint8Array.from({ length: 128 }, (_, c) => {
  const character = String.fromCharCode(c);
  return /[A-Za-z_]/.test(character) ? LETTER : /\d/.test(character) ? DIGIT : c <= SPACE && c > 0 ? BLANK : OTHER;
});

export function classOf(c: number): number {
  if (c < 128) return CLASSES[c] as number;
  // No-break and zero-width spaces and byte-order marks arrive with text pasted from documents.
  if (c === 0xa0 || c === 0xfeff || c === 0x3000 || (c >= 0x2000 && c <= 0x200b) || c === 0x2028) return BLANK;
  return c > 127 ? LETTER : OTHER;
}

export function isWordCharacter(c: number): boolean {
  const found = classOf(c);
  return found === LETTER || found === DIGIT;
}

export function isQuote(c: number): boolean {
  return c === QUOTE || c === DOUBLE_QUOTE;
}
