// Whether `finance.adjustments` in a row is a schema's table or a table's column.

import { addTo, getOrAdd } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import { endsWithParts, lastPart, parentOf, SuffixIndex } from "../../model/names.ts";
import { dataFileKind } from "../../text/file-kinds.ts";
import type { DeclaredRow, RowEnd } from "./rows.ts";
import { slipFinder } from "./slips.ts";

export type NameGrain = "dataset" | "column";

export interface KnownDataset {
  readonly name: string;
  readonly columns: readonly string[];
  /** A file's or a query's name is a path, and its dots do not separate parts. */
  readonly isPath: boolean;
}

const DOCUMENT_ENDING = /\.(?:xml|sql|pbix|twbx?|pptx|pdf)$/i;

/** `servers.db` is more often a table's column than a file. */
export function hasFileEnding(name: string): boolean {
  const kind = dataFileKind(name);
  return kind === undefined ? DOCUMENT_ENDING.test(name) : kind !== "database";
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** What the scanned and the declared datasets say of a name in lower case. */
export class Known {
  private readonly tables: SuffixIndex<KnownDataset>;
  private readonly files: ReadonlySet<string>;
  private readonly schemas: ReadonlySet<string>;
  private readonly slippedParents = new Map<string, boolean>();
  private readonly slipFor: (typed: string) => KnownDataset | undefined;

  constructor(datasets: readonly KnownDataset[]) {
    const all = datasets.map((dataset) => ({ ...dataset, name: dataset.name.toLowerCase() }));
    const isFile = ({ name, isPath }: KnownDataset): boolean => isPath || name.includes("/") || hasFileEnding(name);
    const tables = all.filter((dataset) => !isFile(dataset));
    this.tables = new SuffixIndex(tables.map((table) => [table.name, table]));
    this.files = new Set(all.filter(isFile).map(({ name }) => baseName(name)));
    this.schemas = new Set(tables.map(({ name }) => lastPart(parentOf(name))).filter((schema) => schema !== ""));
    this.slipFor = slipFinder(all, ({ name }) => name);
  }

  /** The same for every way to write one dataset's name. */
  identity(name: string): string {
    return this.tables.only(name)?.name ?? name;
  }

  /** By the dataset that it is, or is in. */
  byName(name: string): NameGrain | undefined {
    const [parent, last] = [parentOf(name), lastPart(name)];
    if (parent === "" || /^\s|^$|\//.test(last) || this.files.has(baseName(name))) return "dataset";
    if (this.tables.matches(name).some((table) => endsWithParts(table.name, name))) return "dataset";
    const holders = this.tables.matches(parent);
    if (last === STAR || holders.some(({ columns }) => spelling(columns, last) !== undefined)) return "column";
    if (hasFileEnding(name)) return "dataset";
    if (hasFileEnding(parent) || this.files.has(baseName(parent))) return "column";
    // A schema and a table may share a name.
    return holders.length > 0 && !this.schemas.has(parent) ? "column" : undefined;
  }

  /** By the schema that it is in, or the dataset that it misspells. */
  byLikeness(name: string): NameGrain | undefined {
    const parent = parentOf(name);
    if (this.tables.matches(parent).length > 0) return undefined;
    if (this.schemas.has(lastPart(parent))) return "dataset";
    if (this.schemas.has(lastPart(parentOf(parent)))) return "column";
    if (name.includes("/")) return "dataset";
    if (getOrAdd(this.slippedParents, parent, () => this.slipFor(parent) !== undefined)) return "column";
    return this.slipFor(name)?.name.includes(".") ? "dataset" : undefined;
  }
}

/** Gives undefined for a name that nothing settles. */
export function settleGrains(rows: readonly DeclaredRow[], known: Known): (end: RowEnd) => NameGrain | undefined {
  const keyOf = ({ name }: RowEnd): string => name.toLowerCase();
  const partners = new Map<string, RowEnd[]>();
  for (const { from, to } of rows) {
    for (const [ends, others] of [
      [from, to],
      [to, from],
    ] as const) {
      for (const end of ends.filter(({ column }) => column === undefined)) {
        if (!partners.has(keyOf(end))) partners.set(keyOf(end), []);
        for (const other of others) addTo(partners, keyOf(end), other);
      }
    }
  }
  const grains = new Map<string, NameGrain>();
  /** The grain of what has been found under each parent. */
  const siblings = new Map<string, NameGrain>();
  const grainOf = (end: RowEnd): NameGrain | undefined =>
    end.column === undefined ? grains.get(keyOf(end)) : end.column === null ? "dataset" : "column";
  const apply = (rule: (name: string) => NameGrain | undefined): boolean => {
    const found = [...partners.keys()].flatMap((name) => {
      const grain = grains.has(name) ? undefined : rule(name);
      return grain ? [[name, grain] as const] : [];
    });
    for (const [name, grain] of found) {
      grains.set(name, grain);
      if (siblings.get(parentOf(name)) !== "column") siblings.set(parentOf(name), grain);
    }
    return found.length > 0;
  };
  const parents = new Set([...partners.keys()].map(parentOf));
  const likeItsPartners = (grain: NameGrain) => (name: string) => {
    const theirs = new Set(partners.get(name)?.map(grainOf));
    return theirs.has(grain) && !theirs.has(grain === "column" ? "dataset" : "column") ? grain : undefined;
  };
  apply((name) => known.byName(name));
  apply((name) => (parents.has(name) ? "dataset" : partners.has(parentOf(name)) ? "column" : undefined));
  apply((name) => known.byLikeness(name));
  // Strongest first, and from the top again after each finding. A whole table often feeds one column, so a partner
  // that is a dataset says the least.
  const rules = [(name: string) => siblings.get(parentOf(name)), likeItsPartners("column"), likeItsPartners("dataset")];
  while (rules.some(apply));
  return (end) => grainOf(end) ?? (end.likelyColumn ? "column" : undefined);
}
