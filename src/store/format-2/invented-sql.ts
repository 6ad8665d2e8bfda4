// Format 1 spelled what a log reports without SQL as SQL of its own making, in the few forms that are read back here.

import {
  access,
  copy,
  type Report,
  type ReportedColumn,
  type TableOrFiles,
  tablePath,
} from "../../sources/history/reports/report.ts";

const NAME = `"(?:[^"]|"")*"`;
const PATH = String.raw`${NAME}(?:\.${NAME})*`;
const PLACE = String.raw`${PATH}|'[^']*'|@[^\s,)]*|\x60[^\x60]*\x60`;
const LIST = `(?:${PLACE})(?:, (?:${PLACE}))*`;
const FROM = `(?: (?:FROM|USING) (${LIST}))?`;
const TABLES = String.raw`(SELECT \* FROM \x60[^\x60]*\x60(?: UNION ALL SELECT \* FROM \x60[^\x60]*\x60)*)`;

type InventedForm = readonly [pattern: RegExp, report: (...groups: string[]) => Report];

const form = (pattern: string, report: InventedForm[1]): InventedForm => [new RegExp(`^${pattern}$`), report];

const ACCESS_HISTORY: readonly InventedForm[] = [
  form(`DROP TABLE (${PATH})`, (table) => ({ kind: "drop", table: tablePath(table) })),
  form(`CREATE TABLE (${PATH}) WITH .*`, (table) => ({ kind: "create", table: tablePath(table) })),
  form(`ALTER TABLE (${PATH}) RENAME TO (${PATH})`, (from, to) => ({
    kind: "rename",
    from: tablePath(from),
    to: tablePath(to),
  })),
  form(`ALTER TABLE (${PATH}) SWAP WITH (${PATH})`, (one, other) => {
    const [from = [], to = []] = [one, other].map(tablePath).sort();
    return { kind: "swap", from, to };
  }),
  form(String.raw`SELECT (${LIST}|count\(\*\))${FROM}`, (read, from) =>
    access(placesIn(from), null, [], columnsIn(read)),
  ),
  form(`DELETE FROM (${PATH})${FROM}`, (to, from) => access(placesIn(from), placeOf(to), [], [])),
  form(String.raw`COPY INTO (${PLACE}) FROM \(SELECT \*${FROM}\)`, (to, from) => copy(placesIn(from), placeOf(to))),
  form(String.raw`COPY INTO (${PLACE}) FROM \(SELECT (${LIST})${FROM}\)`, (to, read, from) => {
    const columns = columnsIn(read).map((source) => ({ name: source.name, sources: [source] }));
    return access(placesIn(from), placeOf(to), columns, []);
  }),
  form(String.raw`COPY INTO (${PATH})(?: \((${LIST})\))? FROM (${PLACE})`, (to, names, from) =>
    copy(placesIn(from), placeOf(to), placesIn(names).flat()),
  ),
  form(
    String.raw`INSERT INTO (${PATH}) \((${LIST})\) SELECT (.*?\))${FROM}(?: WINDOW also_read AS \(PARTITION BY (${LIST})\))?`,
    (to, names, values, from, read) => {
      const sources = values.split("derived_from(").slice(1).map(columnsIn);
      const columns = placesIn(names)
        .flat()
        .map((name, at) => ({ name, sources: sources[at] ?? [] }));
      return access(placesIn(from), placeOf(to), columns, columnsIn(read));
    },
  ),
];

const BIGQUERY_JOBS: readonly InventedForm[] = [
  form(String.raw`EXPORT DATA OPTIONS \(uri = ('[^']*')\) AS ${TABLES}`, (to, from) =>
    copy(placesIn(from), placeOf(to)),
  ),
  form(`INSERT INTO (${PLACE}) BY NAME ${TABLES}`, (to, from) => copy(placesIn(from), placeOf(to))),
  form(String.raw`LOAD DATA INTO (${PLACE}) FROM FILES \(uris = \[('[^']*')\]\)`, (to, from) =>
    copy(placesIn(from), placeOf(to)),
  ),
];

/** Undefined for SQL that really ran. */
export function reportSpelledAs(sql: string, dialect: string, isFromAccessHistory: boolean): Report | undefined {
  if (sql === "HIDDEN TEXT") return { kind: "withheld-text" };
  if (sql === "UNNAMED EXPORT") return { kind: "unnamed-export" };
  for (const [pattern, report] of isFromAccessHistory ? ACCESS_HISTORY : dialect === "bigquery" ? BIGQUERY_JOBS : []) {
    const groups = pattern.exec(sql)?.slice(1);
    if (groups) return report(...groups.map((group) => group ?? ""));
  }
  return undefined;
}

function placeOf(text: string): TableOrFiles {
  if (text.startsWith('"')) return tablePath(text);
  if (text.startsWith("`")) return text.slice(1, -1).split(".");
  return text.replaceAll("'", "");
}

function placesIn(list: string): TableOrFiles[] {
  return (list.match(new RegExp(PLACE, "g")) ?? []).map(placeOf);
}

function columnsIn(list: string): ReportedColumn[] {
  return placesIn(list).flatMap((path) =>
    typeof path === "string" ? [] : { table: path.slice(0, -1), name: path.at(-1) ?? "" },
  );
}
