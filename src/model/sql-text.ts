// Comparing two statements by their text alone.

const TOKEN = /--.*|\/\*[\s\S]*?\*\/|('(?:[^']|'')*')|([\p{L}\p{N}_]+|[^\s;"`])/gu;

/** Without comments, layout, the quotes around names or the case of words. */
export function tokensOf(sql: string): string[] {
  return [...sql.matchAll(TOKEN)].flatMap(([, string, other]) => string ?? other?.toLowerCase() ?? []);
}
