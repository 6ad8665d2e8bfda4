// The header of a catalog's list of columns, such as an export of information_schema.columns.

/** Headers, with only their letters kept: the standard's, then other catalogs'. */
const HEADERS = {
  catalog: ["tablecatalog", "catalog", "databasename"],
  schema: ["tableschema", "schema", "schemaname", "owner", "database"],
  table: ["tablename", "table"],
  column: ["columnname", "column", "name"],
  position: ["ordinalposition", "position", "columnid"],
  deleted: ["deleted"],
} as const;

type CatalogPositions = Record<keyof typeof HEADERS, number>;

export function headerPositions(row: readonly string[]): CatalogPositions {
  const names = row.map((cell) => cell.toLowerCase().replace(/[^a-z]/g, ""));
  const find = (spellings: readonly string[]): number =>
    spellings.map((name) => names.indexOf(name)).find((at) => at >= 0) ?? -1;
  return Object.fromEntries(
    Object.entries(HEADERS).map(([role, spellings]) => [role, find(spellings)]),
  ) as CatalogPositions;
}

/** True for the header of a catalog's list of columns. */
export function listsColumns(row: readonly string[]): boolean {
  const { table, column } = headerPositions(row);
  return table >= 0 && column >= 0;
}
