// The names in what the grammar passed over. One that is a known table may hide a flow that no rule foresaw.

import { wordSet } from "../../model/collections.ts";
import type { Span } from "../ast.ts";
import type { Dialect } from "../dialects.ts";
import { tokensOf } from "../lexer.ts";
import { stringValue } from "../literals.ts";
import type { Statement } from "../statements.ts";
import type { Token } from "../tokens.ts";
import { INERT_OBJECTS } from "./define/create.ts";

/** The statements whose options are looked at. The others only declare, or steer a script. */
const WITH_OPTIONS = wordSet("query createTable alterTable rename swap unload");
/** Of the statements that the grammar passes over whole, these may copy a table's rows. The rest are known not to. */
const MAY_COPY_VERBS = wordSet("ATTACH BACKUP RESTORE FLASHBACK EXPORT IMPORT LOAD DO GENERATE");
const MAY_COPY_OBJECTS = wordSet("PUBLICATION SUBSCRIPTION SHARE DATASHARE STREAMLIT NOTEBOOK SERVICE APPLICATION");
/** What ALTER changes without moving rows, besides the objects that hold none. */
const IDLE_ALTERATIONS = wordSet(
  "FUNCTION PROCEDURE PROC TRIGGER RULE PACKAGE AGGREGATE AUTHORIZATION DEFAULT TASK EVENT ALERT FULLTEXT FOREIGN",
);
/** A client's line that runs a program, or writes a table out. */
const SHELL_LINE = /^(?:\\!|:?!|host\b|\.(?:shell|system|dump|clone)\b)/i;

const NAMING_TOKENS = wordSet("word quoted string");
/** A plain word after one of these stands as a table would. */
const BEFORE_TABLE = wordSet("TABLE TABLES FROM JOIN INTO TO ON OF FOR LIKE AS ( ,");
/** So does the value of such an option: `history_table = orders`. */
const TABLE_OPTION = /table|view|relation|target|source|dest|union/i;
/** What follows one of these is no table, however it is spelled. */
const OTHER_THING =
  /^\W?(?:comment|description|friendly_name|labels?|(?:sub)?partition|constraint|index|tablespace)\W?$/i;
const SQL_TEXT = /\b(?:select\b.*\bfrom|insert\s+into|merge\s+into)\b/is;

/** Pieces of text, any dotted name in which may be a table's. */
export function skippedNames(statement: Statement, dialect: Dialect): string[] {
  const { node, source, notes = [] } = statement;
  const textOf = ({ start, end }: Span): string => source.text.slice(start, end);
  const skipped = notes.filter((note) => note.kind === "skipped");
  if (WITH_OPTIONS.has(node.kind)) return skipped.flatMap((span) => namesIn(textOf(span), dialect));
  if (node.kind !== "inert" && !(node.kind === "assign" && skipped.length > 0)) return [];
  const text = textOf(statement);
  if (SHELL_LINE.test(text)) return [text];
  return mayCopy(tokensOf(text.slice(0, 200), dialect)) ? namesIn(text, dialect) : [];
}

function mayCopy(head: readonly Token[]): boolean {
  const [verb = "", ...others] = head.map(({ key }) => key).filter((key) => key !== "OR" && key !== "REPLACE");
  const [object = ""] = others;
  if (verb !== "CREATE" && verb !== "ALTER") return MAY_COPY_VERBS.has(verb);
  return (
    MAY_COPY_OBJECTS.has(object) || (verb === "ALTER" && !INERT_OBJECTS.has(object) && !IDLE_ALTERATIONS.has(object))
  );
}

function namesIn(text: string, dialect: Dialect): string[] {
  const tokens = tokensOf(text, dialect);
  const textOf = (token: Token | undefined): string => (token ? text.slice(token.start, token.end) : "");
  return tokens.flatMap((token, at) => {
    const before = tokens[at - 1];
    if (!NAMING_TOKENS.has(token.kind) || before?.key === ".") return [];
    let last = at;
    while (tokens[last + 1]?.key === "." && tokens[last + 2]) last += 2;
    const name =
      token.kind === "string" ? stringValue(textOf(token), dialect) : text.slice(token.start, tokens[last]?.end);
    const label = textOf(before?.key === "=" ? tokens[at - 2] : before);
    if (tokens[last + 1]?.key === "=" || OTHER_THING.test(label)) return [];
    if (/[\s/]/.test(name)) return SQL_TEXT.test(name) ? name : [];
    const standsAsTable = !before || (before.key === "=" ? TABLE_OPTION.test(label) : BEFORE_TABLE.has(before.key));
    return standsAsTable || /[._]/.test(name) ? name : [];
  });
}
