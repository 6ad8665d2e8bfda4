// The parts of a file that are code. In a notebook those are its code cells, and never its prose or its outputs.

import { endingOf, isJsonOutput, type Language, languageNamed, languageOf, mayHoldSql, SQL } from "./languages.ts";

export interface Passage {
  readonly text: string;
  readonly language: Language;
  /** Of its start in the file. */
  readonly line: number;
  /** True where the file holds it as one JSON string, so that all of it is on that line. */
  readonly isOneLine?: boolean;
}

const CHUNK = /^[ \t]*```+ *\{(\w+).*\n([\s\S]*?)(?:^[ \t]*```|$(?![\s\S]))/gm;
const DATABRICKS_CELL = /^(?:#|\/\/|--) COMMAND -{5,}.*/m;
const DATABRICKS_MAGIC = /^(?:#|\/\/|--) MAGIC/gm;
/** Evidence's "```sql totals", and Observable's "```sql id=totals". */
const NAMED_QUERY = /^```(?:sql +(id=)?)?(?!sql\b)(\w+)\b.*\r?\n([\s\S]*?)(?:^```|$(?![\s\S]))|^```[\s\S]*?^```/gm;
const SQL_OPENING =
  /^(?:\s|--.*\n|\/\*[^*]*\*\/)*(?:select\s[^;]*?\sfrom\s|with\s+(?:recursive\s+)?\w+\s+as\s*\(|(?:insert|merge)\s+(?:into|overwrite)\s|delete\s+from\s|update\s+\S+\s+set\s|(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,3}(?:table|view)\s)/i;
/** `Select a file from the list.` */
const SENTENCE = /^\s*[A-Z][a-z]+ .*[.:]\r?$/m;
const OPENING_LENGTH = 20_000;

export function passagesOf(path: string, text: string): Passage[] {
  const ending = endingOf(path);
  const language = languageOf(ending);
  const lineAt = lineCounter(text);
  if (mayHoldSql(path)) return ending === "txt" ? plainSql(text) : pageQueries(text, lineAt);
  if (ending === "json" && isJsonOutput(text)) return [];
  if (ending === "ipynb") return notebookCells(text, lineAt) ?? [{ text, language, line: 1 }];
  if (ending === "rmd" || ending === "qmd")
    return Array.from(text.matchAll(CHUNK), ({ 1: name = "", 2: code = "", index }) => ({
      text: code,
      language: languageOf(name),
      line: lineAt(index) + 1,
    }));
  if (!/^.{1,3}Databricks notebook source/.test(text)) return [{ text, language, line: 1 }];
  let line = 1;
  return text.split(DATABRICKS_CELL).flatMap((code) => {
    const start = line;
    line += code.split("\n").length - 1;
    return cell(code.replace(DATABRICKS_MAGIC, ""), language, start);
  });
}

function plainSql(text: string): Passage[] {
  const [opening] = SQL_OPENING.exec(text.slice(0, OPENING_LENGTH)) ?? [];
  const isSql =
    opening !== undefined && !SENTENCE.test(text.slice(0, text.indexOf("\n", opening.length) + 1 || OPENING_LENGTH));
  return isSql ? [{ text, language: SQL, line: 1 }] : [];
}

/** A page runs its queries if it shows the result of one, as `data={totals}` does. Any other page only quotes SQL. */
function pageQueries(text: string, lineAt: (offset: number) => number): Passage[] {
  const queries = [...text.matchAll(NAMED_QUERY)].filter(({ 3: code = "" }) => plainSql(code).length > 0);
  if (queries.length === 0) return [];
  const prose = text.replace(NAMED_QUERY, "");
  const shown = new Set(prose.match(/(?<=\{(?:#\w+ |\w+\()?)\w+/g));
  if (!queries.some(({ 1: id, 2: name = "" }) => id || shown.has(name))) return [];
  return queries.map(({ 3: code = "", index }) => ({ text: code, language: SQL, line: lineAt(index) + 1 }));
}

/** `%%sql` or `%md` at its start gives a cell another language. */
function cell(text: string, usual: Language, line: number): Passage[] {
  const [, magic] = /^(?:\s*[#/-].*\n){0,2}\s*%%?(\w+)/.exec(text.slice(0, 400)) ?? [];
  if (magic === "md" || magic === "markdown") return [];
  const own = magic && (/sql$|^bigquery$/.test(magic) ? SQL : languageNamed(magic));
  // `!bq query …` and `%sql SELECT …` are no Python, so they are taken as strings.
  return [{ text: own ? text : text.replace(/^[ \t]*[!%](.*)/gm, '_ = """ $1 """'), language: own || usual, line }];
}

interface Notebook {
  readonly cells: readonly { readonly cell_type: string; readonly source: string | readonly string[] }[];
  readonly metadata?: { readonly kernelspec?: { readonly language?: string } };
}

/** Undefined for a notebook that is not in Jupyter's format. */
function notebookCells(text: string, lineAt: (offset: number) => number): Passage[] | undefined {
  try {
    const { cells, metadata }: Notebook = JSON.parse(text);
    const language = languageNamed(metadata?.kernelspec?.language ?? "") ?? languageOf("py");
    const starts = [...text.matchAll(/"source"\s*:\s*(\[\s*)?/g)];
    return cells.flatMap(({ cell_type: type, source }, at) => {
      const { index, 0: key, 1: opening = "" } = starts[at] as RegExpExecArray;
      const passages = type === "code" ? cell([source].flat().join(""), language, lineAt(index + key.length)) : [];
      return passages.map((passage) => ({ ...passage, isOneLine: !opening.includes("\n") }));
    });
  } catch {
    return undefined;
  }
}

/** Gives the line of each offset. They must be asked for in order. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, next] = [1, text.indexOf("\n")];
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf("\n", next + 1)) line++;
    return line;
  };
}
