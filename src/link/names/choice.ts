// Which table a file means by a name that several tables go by: that of its scope, or else of the nearest creator.

import { boundKey, type Meaning } from "../../model/bound-keys.ts";
import { compareText, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { enclosing, folderOf, wordsIn } from "../../model/folders.ts";
import { endsWithParts, lastPart, parentOf } from "../../model/names.ts";
import { holdsPlaceholder } from "./names.ts";
import { homeOf, isAbsent, type Maker, type Rival } from "./rivals.ts";

/** With no `meaning`, the table's name tells it from the others. */
export type Candidate = Rival & { readonly meaning?: Meaning | undefined };

/** Tables of one name that nothing in lineage.yaml settles. */
export interface Dispute {
  readonly name: string;
  readonly tables: readonly Candidate[];
  readonly folders: readonly string[];
  /** False where their schemas, or dbt, tell the tables apart, so that only a partial name is in doubt. */
  readonly isSplit: boolean;
}

export interface Binding {
  /** The written key again, where no table is nearer than the others. */
  readonly key: string;
  /** The keys of the other tables that the file may mean. */
  readonly others: readonly string[];
  readonly open?: Dispute | undefined;
}

/** With more, a reader gets no uncertain edges from them, since N folders would make N² of those. The gap stays. */
const MOST_OTHERS = 8;

export class Choice {
  private readonly key: string;
  private readonly all: readonly Candidate[];
  private readonly byFile = new Map<string, Candidate>();
  /** Those with a maker in a folder, and those with one in or below it. */
  private readonly inFolder = new Map<string, Set<Candidate>>();
  private readonly underFolder = new Map<string, Set<Candidate>>();
  /** The table that all files in a scope or a dbt project mean. */
  private readonly settledIn = new Map<string, Candidate>();
  private readonly dispute: Dispute;

  /** `all` are the tables that `key` fits, and `scopes` the folders that lineage.yaml lists. */
  constructor(key: string, all: readonly Candidate[], scopes: ReadonlySet<string>) {
    this.key = key;
    this.all = all;
    const isSplit = all.some(({ meaning }) => meaning && "scope" in meaning);
    for (const table of all) {
      for (const maker of table.makers) {
        if (maker.key === key) this.byFile.set(maker.path, table);
        getOrAdd(this.inFolder, homeOf(maker), () => new Set()).add(table);
        for (const folder of enclosing(homeOf(maker))) getOrAdd(this.underFolder, folder, () => new Set()).add(table);
      }
    }
    const projects = new Set(all.flatMap(({ makers, folders }) => (makers[0]?.model ? folders : [])));
    for (const [folder, [table, another]] of this.underFolder)
      if (table && !another && (scopes.has(folder) || projects.has(folder))) this.settledIn.set(folder, table);
    for (const [folder, [table, another]] of groupBy(all, ({ isDeclared, folders }) => isDeclared && folders[0]))
      if (folder && table && !another) this.settledIn.set(folder, table);
    const undeclared = all.filter(({ isDeclared }) => !isDeclared);
    if (undeclared.length === 1 && !this.settledIn.has(".")) this.settledIn.set(".", undeclared[0] as Candidate);
    const tables = undeclared.length > 1 ? undeclared : all;
    const folders = unique(tables.flatMap((table) => this.foldersOf(table))).sort(compareText);
    this.dispute = { name: lastPart(key), tables, folders, isSplit };
  }

  of(path: string): Binding | undefined {
    const { all, key, dispute } = this;
    const { isSplit } = dispute;
    if (all.length <= 1 && !isSplit) return undefined;
    const own = this.byFile.get(path);
    const settled = this.settledIn.get(enclosing(folderOf(path)).find((folder) => this.settledIn.has(folder)) ?? "");
    const open = holdsPlaceholder(key) || all.length === 1 ? undefined : dispute;
    if (own) return { key: this.keyOf(own), others: [], open: own === settled || own.isDeclared ? undefined : open };
    if (settled) return { key: this.keyOf(settled), others: [] };
    const nearest = this.nearest(path);
    // Where only their schemas tell the tables apart and none is nearer, it is a partial name like any other.
    if (!nearest && !isSplit) return undefined;
    const rivals = dispute.tables.length > MOST_OTHERS ? [] : dispute.tables;
    const others = rivals.filter((table) => table !== nearest && !isAbsent(table)).map((table) => ownKeyOf(table, key));
    return { key: nearest ? this.keyOf(nearest) : key, others, open };
  }

  private keyOf({ meaning, makers }: Candidate): string {
    return boundKey(this.key, meaning ?? { alias: makers[0]?.key ?? "" });
  }

  private foldersOf({ meaning, folders, makers }: Candidate): readonly string[] {
    const home = homeOf(makers[0] as Maker);
    return meaning ? folders : [enclosing(home).findLast((folder) => this.underFolder.get(folder)?.size === 1) ?? home];
  }

  private nearest(path: string): Candidate | undefined {
    const folder = enclosing(homeOf({ path })).find((at) => this.underFolder.has(at)) ?? ".";
    const near = this.inFolder.get(folder) ?? this.underFolder.get(folder) ?? new Set();
    if (near.size > MOST_OTHERS) return undefined;
    if (near.size === 1) return [...near][0];
    // `loads/bakery/x.sql` goes with `ddl/bakery`, and so does a log's `bakery.public.checks`.
    const words = new Set([...wordsIn(folderOf(path)), ...wordsIn(parentOf(this.key))]);
    const [best, second] = [...near]
      .map((table) => ({ table, shared: wordsIn(table.folders[0] ?? "").filter((word) => words.has(word)).length }))
      .sort((a, b) => b.shared - a.shared);
    return best && best.shared > (second?.shared ?? 0) ? best.table : undefined;
  }
}

/** The key that a table is created under. Of several, the one that `written` fits. */
function ownKeyOf({ makers, meaning }: Candidate, written: string): string {
  const fitting = makers.find(({ key }) => endsWithParts(key, written) || endsWithParts(written, key));
  const { key } = (fitting ?? makers[0]) as Maker;
  return boundKey(key, meaning ?? { alias: key });
}
