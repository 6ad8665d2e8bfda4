// Names in the parts of a statement that the grammar passes over: keys, checks, comments, grants and the like. They
// move no data, and the statement still fails without what they name.

import { wordSet } from "../../../model/collections.ts";
import type { Constraint } from "../../../model/dataset.ts";
import type { Identifier, TableName } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { CreateTable, StatementNode } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { optionWords } from "./option-words.ts";
import { closing, StatementTokens } from "./statement-tokens.ts";

/** A list of the table's own columns follows each of these, or its name. */
const LIST_WORDS = wordSet("CHECK KEY UNIQUE EXCLUDE INCLUDE INDEX BY DISTKEY SORTKEY");
const MAINTENANCE_VERBS = wordSet("ANALYZE ANALYSE VACUUM REFRESH CLUSTER REINDEX LOCK OPTIMIZE");
const TYING_VERBS = wordSet("COMMENT GRANT REVOKE DENY CREATE ALTER DROP");
const BEFORE_TABLE = wordSet("TABLE TABLES VIEW MATERIALIZED CONCURRENTLY ONLY VERBOSE FULL FREEZE ANALYZE OBJECT ::");
const AFTER_TABLE = wordSet(
  "IS TO FROM WITH IN USING WHERE ZORDER PARTITION COMPUTE UPDATE FINAL DEDUPLICATE REWRITE FULL",
);
/** `STORED AS parquet` */
const BEFORE_OPTION_AS = wordSet("STORED STORE DEFINED EXECUTE");
const RELEASED = wordSet("CONSTRAINT FOREIGN POLICY TRIGGER RULE SECURITY FUNCTION PROCEDURE");

/** The statement that starts at `first` has just been read as `node`. */
export function noteTies(p: Cursor, first: Token, node: StatementNode): void {
  if (node.kind === "createTable" && node.query) noteOptions(p, first, node);
  const isDefinition = node.kind === "alterTable" || (node.kind === "createTable" && !node.query);
  const isPassed = node.kind === "inert" && (TYING_VERBS.has(first.key) || MAINTENANCE_VERBS.has(first.key));
  if (!isDefinition && !isPassed && node.kind !== "drop") return;
  const ties = new TieReader(p, first);
  ties.noteRelease();
  if (isDefinition) ties.noteOwnColumns(node.name.parts);
  if (node.kind === "createTable") noteOptions(p, first, node);
  else if (node.kind === "alterTable" && node.changes.length === 0) ties.noteAlteration(node.name);
  else if (isPassed) ties.notePassed();
  else if (node.kind === "drop" && ties.find("EXISTS") < 0)
    for (const { parts } of node.names) ties.note("statement", 0, parts, []);
}

/** The options of a table or a view stand before its query, or after it. */
function noteOptions(p: Cursor, first: Token, { name, query }: CreateTable): void {
  const last = p.notes.at(-1);
  const tail = last?.kind === "skipped" && last.end === p.end ? last.start : undefined;
  const tokens: Token[] = [];
  let [depth, isInQuery] = [0, false];
  for (let token = first; token.start < p.token.start && !(isInQuery && tail === undefined); token = p.after(token)) {
    depth += Number(token.key === "(") - Number(token.key === ")");
    const opensQuery = token.key === "AS" && depth === 0 && !BEFORE_OPTION_AS.has(tokens.at(-1)?.key ?? "");
    isInQuery ||= Boolean(query) && (token.key === "SELECT" || opensQuery);
    if (token.start >= (isInQuery ? (tail ?? p.token.start) : name.end)) tokens.push(token);
  }
  // The list after the name defines columns, and does not use them.
  const options = tokens.slice(tokens[0]?.key === "(" ? closing(tokens, 0) + 1 : 0);
  noteNew(p, first, "table constraint", name, options);
}

/** Notes the columns in `options` that no other note of the statement has. */
function noteNew(p: Cursor, first: Token, kind: Constraint["kind"], name: TableName, options: readonly Token[]): void {
  const noted = new Set<string>();
  for (let at = p.notes.length - 1, note = p.notes[at]; note && note.start >= first.start; note = p.notes[--at])
    if ("words" in note && note.table === name.parts) for (const word of note.words) noted.add(word);
  const words = optionWords(p, options).filter((word) => !noted.has(word));
  if (words.length > 0) p.notes.push({ kind, start: (options[0] as Token).start, table: name.parts, words });
}

class TieReader extends StatementTokens {
  /** `DROP POLICY`, `DROP CONSTRAINT` and `CASCADE` may take away what stands in the way of a later drop. */
  noteRelease(): void {
    const releases = ({ key }: Token, at: number): boolean =>
      (this.keyAt(at - 1) === "DROP" && RELEASED.has(key)) || (key === "CASCADE" && this.keyAt(at - 2) !== "ON");
    if (this.tokens.some(releases)) this.note("release", 0, [], []);
  }

  noteOwnColumns(table: readonly Identifier[]): void {
    let [depth, element] = [0, 0];
    for (const [at, { key }] of this.tokens.entries()) {
      depth += key === "(" ? 1 : key === ")" ? -1 : 0;
      if (depth === 1 && (key === "(" || key === ",")) element = at + 1;
      const last = this.keyAt(at - 1);
      if (depth === 0 && (last === "COLUMN" ? this.keyAt(at - 2) : last) === "ALTER" && at > 1 && key !== "COLUMN")
        this.note("statement", at, table, this.wordsIn(at, at + 1));
      if (!LIST_WORDS.has(key) || depth > 1 || (at === element && key === "KEY" && this.keyAt(at + 2) !== "("))
        continue;
      const open =
        [1, 2, 3].map((ahead) => at + ahead).find((next) => ["(", ",", ")"].includes(this.keyAt(next))) ?? -1;
      const isListed = this.keyAt(open) === "(";
      // `id int PRIMARY KEY` and `CLUSTER BY day`
      const own = last === "PRIMARY" && depth === 1 ? element : key === "BY" && depth === 0 ? at + 1 : -1;
      const words = isListed ? this.wordsIn(open, closing(this.tokens, open)) : this.wordsIn(own, own + 1);
      if (words.length === 0) continue;
      if (last === "PRIMARY") this.note("primary key", at, table, words);
      if (isListed || key === "BY")
        this.note(last === "PARTITION" ? "partition key" : "table constraint", at, table, words);
    }
  }

  /** An ALTER that leaves the table's columns as they are: a policy, a tag, a sort order. */
  noteAlteration(name: TableName): void {
    const options = this.tokens.filter(({ start }) => start >= name.end);
    const kind = options[1]?.key === "ROW" ? "policy" : "statement";
    if (options[0]?.key !== "DROP") noteNew(this.p, this.tokens[0] as Token, kind, name, options);
  }

  notePassed(): void {
    const [verb, object, on] = [this.keyAt(0), this.keyAt(1), this.find("ON")];
    if (MAINTENANCE_VERBS.has(verb)) this.noteTables(this.keyAt(1) === "(" ? closing(this.tokens, 1) + 1 : 1);
    else if (verb === "COMMENT" && this.keyAt(2) === "COLUMN") this.noteColumn(3);
    else if (object === "SEQUENCE" && this.find("OWNED") > 0) this.noteColumn(this.find("OWNED") + 2);
    else if (object === "PUBLICATION" && this.find("TABLE") > 0) this.noteTables(this.find("TABLE"));
    else if (object === "STATISTICS" && verb === "CREATE" && this.find("FROM") > 0)
      this.noteTables(this.find("FROM") + 1, this.wordsIn(on + 1, this.find("FROM")));
    else if (verb === "COMMENT" || (object === "STATISTICS" && verb === "CREATE")) this.noteTables(on + 1);
    else if (!["CREATE", "ALTER", "DROP"].includes(verb) && on > 0) {
      // GRANT SELECT (a, b) ON t
      const open = this.find("(");
      this.noteTables(on + 1, open > 0 && open < on ? this.wordsIn(open, on) : []);
    }
  }

  /** `t (a, b), u` */
  private noteTables(from: number, words: readonly string[] = []): void {
    for (let at = from; at > 0; ) {
      while (BEFORE_TABLE.has(this.keyAt(at))) at++;
      const table = this.pathAt(at);
      const next = at + table.length * 2 - 1;
      const end = this.keyAt(next) === "(" ? closing(this.tokens, next) + 1 : next;
      // In `ON SCHEMA sales` the first word is a kind of object.
      const isKind = table.length === 1 && !AFTER_TABLE.has(this.keyAt(next));
      if (table.length === 0 || (isKind && this.pathAt(next).length > 0)) return;
      // `OPTIMIZE t ZORDER BY a`
      const hasOptions = MAINTENANCE_VERBS.has(this.keyAt(0)) && this.keyAt(end) !== ",";
      const options = hasOptions ? optionWords(this.p, this.tokens.slice(end)) : [];
      this.note("statement", at, table, [...words, ...this.wordsIn(next, end), ...options]);
      at = this.keyAt(end) === "," ? end + 1 : -1;
    }
  }

  private noteColumn(at: number): void {
    const path = this.pathAt(at);
    if (path.length > 1) this.note("statement", at, path.slice(0, -1), [(path.at(-1) as Identifier).key]);
  }
}
