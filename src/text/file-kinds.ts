// What a file's name says that it holds.

const ENDINGS = {
  delimited: "csv tsv psv txt",
  json: "json jsonl ndjson",
  columnar: "parquet avro orc arrow",
  database: "db sqlite sqlite3 duckdb",
  workbook: "xls xlsx xlsm xlsb ods gsheet",
  other: "geojson gz zip",
} as const;

export type FileKind = keyof typeof ENDINGS;

const KINDS = new Map(
  Object.entries(ENDINGS).flatMap(([kind, endings]) => endings.split(" ").map((ending) => [ending, kind as FileKind])),
);

/** Undefined for a name that is no data file's. `a.csv.gz` is what `a.csv` is. */
export function dataFileKind(name: string): FileKind | undefined {
  const [last = "", inner = ""] = name.toLowerCase().split(".").slice(1).reverse();
  return (last === "gz" ? KINDS.get(inner) : undefined) ?? KINDS.get(last);
}

/** True for a path, and for a name that ends as a data file's does. */
export function namesDataFile(name: string): boolean {
  return /[/\\]/.test(name) || dataFileKind(name) !== undefined;
}

/** True for a file that SQL can select from, however it is packed: `FROM 'a.csv.zst'`. */
export function isFileOfRows(name: string): boolean {
  const kinds = [name, name.replace(/\.\w+$/, "")].map(dataFileKind);
  return kinds.some((kind) => kind === "delimited" || kind === "json" || kind === "columnar");
}

export const SQL_FILE =
  /\.(?:sql|ddl|dml|psql|pgsql|tsql|hql|bqsql|plsql|pls|pks|pkb|prc|fnc|trg|vw)$|\.sql\.(?:j2|jinja2?)$/i;
export const DBT_PROJECT_FILE = "dbt_project.yml";
