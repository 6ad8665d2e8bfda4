// Keys for a name that several tables go by. Such a key is the written one, then a mark that says which table is meant.

/** The table of one folder or file, or else the table with another key, such as a dbt model's. */
export type Meaning = { readonly scope: string } | { readonly alias: string };

const MARK = "\u001f";
const ALIAS = "=";

export function boundKey(written: string, meaning: Meaning): string {
  // The mark stays within the last part of the name, so that `t` and `s.t` of one scope still join.
  const escaped = (text: string): string => text.replace(/[%.={(]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return written + MARK + ("scope" in meaning ? escaped(meaning.scope) : ALIAS + escaped(meaning.alias));
}

export function writtenKey(key: string): string {
  const at = key.indexOf(MARK);
  return at < 0 ? key : key.slice(0, at);
}

export function meaningOf(key: string): { readonly scope?: string; readonly alias?: string } | undefined {
  const at = key.indexOf(MARK);
  if (at < 0) return undefined;
  const isAlias = key.startsWith(ALIAS, at + 1);
  const text = key
    .slice(at + (isAlias ? 2 : 1))
    .replace(/%([\da-f]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return isAlias ? { alias: text } : { scope: text };
}
