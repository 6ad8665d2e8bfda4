// Comparing two statements by their text alone.

/** Words that change which rows come out and leave the edges as they are, after the comments and quotes that could hide them. */
const ROW_WORDS =
  /--.*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|\b(left|right|full|distinct|union\s+all|intersect|limit|top|desc)\b(?!\s*\(\s*[a-z])/gi;
const TOKEN = /--.*|\/\*[\s\S]*?\*\/|('(?:[^']|'')*')|([\p{L}\p{N}_]+|[^\s;"`])/gu;

export function rowWords(sql: string): string[] {
  return [...sql.matchAll(ROW_WORDS)].flatMap(([, word]) => word?.slice(0, 5).toLowerCase() ?? []);
}

/** Without comments, layout, the quotes around names or the case of words. */
export function tokensOf(sql: string): string[] {
  return [...sql.matchAll(TOKEN)].flatMap(([, string, other]) => string ?? other?.toLowerCase() ?? []);
}
