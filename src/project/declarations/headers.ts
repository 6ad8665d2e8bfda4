// Which column of a sheet holds what.

import { distance } from "fastest-levenshtein";

export type Side = "from" | "to";
/** `name` is a column headed by the side alone, which may hold `table` or `table.column`. */
type NamePart = "name" | "database" | "schema" | "table" | "column" | "kind";
export type HeaderRole = `${Side} ${NamePart}` | "step" | "kind" | "owner" | "description";
export type SheetLayout = ReadonlyMap<HeaderRole, number>;

const SIDES: Readonly<Record<Side, string>> = {
  from: "from source src input upstream read",
  to: "to target tgt destination dest output downstream write",
};
const PARTS: Readonly<Record<NamePart, string>> = {
  name: "",
  database: "database db catalog",
  schema: "schema",
  table: "table dataset object",
  column: "column col field attribute",
  kind: "kind type datasetkind datasettype objecttype",
};
const OTHERS = {
  step: "step name process job",
  kind: "kind type stepkind steptype",
  owner: "owner stepowner",
  description: "description note comment",
} as const;

/** Every spelling, as `plain` leaves it. */
const ROLES = new Map<string, HeaderRole>([
  ...Object.entries(OTHERS).flatMap(([role, words]) =>
    spellings(words).map((word) => [word, role as HeaderRole] as const),
  ),
  ...Object.entries(SIDES).flatMap(([side, sideWords]) =>
    Object.entries(PARTS).flatMap(([part, partWords]) =>
      sideWords
        .split(" ")
        .flatMap((first) =>
          spellings(partWords).map((last) => [first + last, `${side} ${part}` as HeaderRole] as const),
        ),
    ),
  ),
]);

function spellings(words: string): string[] {
  return words.split(" ").flatMap((word) => [word, `${word}s`, `${word}name`, `${word}names`]);
}

/** Only the letters count, and a remark in brackets does not. */
function plain(header: string): string {
  return header.toLowerCase().replace(/\([^()]*\)|\P{L}/gu, "");
}

export function roleOf(header: string): HeaderRole | undefined {
  return ROLES.get(header.toLowerCase().replace(/\P{L}/gu, "")) ?? ROLES.get(plain(header));
}

export function isHeader(cells: readonly string[]): boolean {
  const roles = cells.map(roleOf);
  return [/^from (?:name|table|column)/, /^to (?:name|table|column)/].every((side) =>
    roles.some((role) => role !== undefined && side.test(role)),
  );
}

/** "Source" and "Target", each over its own "Table" and "Column", as one row. Undefined if `lower` is not such a row. */
export function stacked(upper: readonly string[], lower: readonly string[]): string[] | undefined {
  const isPart = (cell: string): boolean => /^from (?!name)/.test(roleOf(`from ${cell}`) ?? "");
  let side = "";
  const joined = lower.map((cell, at) => {
    side = upper[at] || side;
    return isPart(cell) && roleOf(side)?.endsWith(" name") ? `${side} ${cell}` : upper[at] || cell;
  });
  const partsOnly = joined.filter((cell) => !roleOf(cell)?.endsWith(" name"));
  return lower.filter(isPart).length > 2 && isHeader(partsOnly) ? joined : undefined;
}

/** Other columns are ignored, so one that was surely meant to count is refused. */
export function layoutOf(header: readonly string[], fail: (message: string) => never): SheetLayout {
  const layout = new Map<HeaderRole, number>();
  for (const [at, cell] of header.entries()) {
    const role = roleOf(cell);
    if (role === undefined) continue;
    const earlier = layout.get(role);
    if (earlier === undefined) layout.set(role, at);
    else if (role.includes(" "))
      fail(`"${header[earlier]}" and "${cell}" head the same thing. Keep one column: a cell may hold several names.`);
  }
  for (const cell of header.filter((other) => !roleOf(other) && plain(other).length > 6)) {
    const [, meant] = [...ROLES].find(([word, role]) => !layout.has(role) && distance(word, plain(cell)) === 1) ?? [];
    if (meant && /(?:schema|table|column)$/.test(meant)) fail(`Unknown header "${cell}". Did you mean "${meant}"?`);
  }
  return layout;
}
