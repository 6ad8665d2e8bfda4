// Holds the names in unread text against known ones. Linking does so for its gaps, and `diff` for what was removed.

import { groupBy, once } from "../../model/collections.ts";
import { type Dataset, isSystemTable, sqlNameOf } from "../../model/dataset.ts";
import type { Resource } from "../../model/input.ts";
import { lastPart, SuffixIndex, stemOf } from "../../model/names.ts";
import { isDistinctive, type UnreadText, USE, wordDigest, wordsOf, wordTest } from "../../model/unread-text.ts";
import { dataFileKind } from "../../text/file-kinds.ts";
import { holdsPlaceholder } from "../names/names.ts";

export type Mentionable = Pick<Dataset, "name" | "scope" | "kind" | "columns">;

/** All that one file says of the datasets that one name may mean. */
export interface UnreadMention<Known> {
  /** As much of their name as the file wrote. */
  readonly name: string;
  readonly datasets: readonly Known[];
  readonly line: number;
  readonly mayWrite: boolean;
  readonly mayUseAnyColumn: boolean;
  namesColumn(column: string): boolean;
  /** False where the file's SQL lists its columns, and this one is only a variable or a key elsewhere in the file. */
  usesColumn(column: string): boolean;
}

interface Spelling<Known> {
  readonly dataset: Known;
  readonly parts: readonly string[];
  readonly digests: readonly string[];
  /** It is dbt's name for the dataset, and no table's. */
  readonly isAlias: boolean;
}

interface Hit<Known> {
  readonly dataset: Known;
  readonly name: string;
  readonly line: number;
  readonly use: number;
  /** An ordinary word, which is listed. It counts only among other names. */
  readonly isPlain: boolean;
}

/** No program can name these as it names a table. */
const NAMELESS_KINDS = /^(?:file|query|test|dashboard|analysis)$/;
/** A file that lists this many names of tables is taken to mean tables by them. */
const LEAST_IN_LIST = 3;
const DEFAULT_SCHEMAS = ["public", "dbo", "main"];

export class MentionFinder<Known extends Mentionable> {
  /** By the digests of a name's last two parts, since one table's database is seldom called the same everywhere. */
  private readonly index = new SuffixIndex<Spelling<Known>>();
  private readonly schemas = new Set(DEFAULT_SCHEMAS.map(wordDigest));
  private readonly isColumn: (word: string) => boolean;
  private readonly scripts: ReadonlySet<string | undefined>;

  /** `resources` give the names by which dbt knows datasets, and `scripts` are the paths of the SQL files that were read. */
  constructor(
    datasets: readonly Known[],
    resources: readonly Resource[],
    datasetAt: (key: string) => Known | undefined,
    scripts: readonly string[],
  ) {
    const columns = once(
      () => new Set(datasets.flatMap(({ columns }) => columns.map((column) => column.toLowerCase()))),
    );
    this.isColumn = (word) => columns().has(word);
    this.scripts = new Set(scripts.map((path) => stemOf(path.toLowerCase())));
    for (const dataset of datasets) this.add(sqlNameOf(dataset).replace(/ \(.*\)$/, ""), dataset);
    // `shop/model.shop.orders.v2` is `ref('orders')`, in whichever schema a target builds it.
    for (const [key, id] of new Map(resources.map(({ key, id }) => [key, id])))
      this.add(id.replace(/^.*?\.\w+\.|\.v\d+$/g, ""), datasetAt(key), true);
  }

  mentionsIn(text: UnreadText): UnreadMention<Known>[] {
    const test = once(() => wordTest(text));
    const valueTest = once(() => wordTest({ ...text, words: text.words.slice(0, text.codeWordsAt) }));
    const found = text.names
      .flatMap(([name, line, use]) => this.hitsOf(name.split("."), line, use))
      .filter(({ name }) => wordsOf(lastPart(name)).length === 1 || test()(lastPart(name)));
    const isListOfTables =
      new Set(found.flatMap(({ name, use }) => (use & USE.listed ? name : []))).size >= LEAST_IN_LIST;
    const hits = found.filter(({ isPlain }) => isListOfTables || !isPlain);
    const merged = [...groupBy(hits, ({ dataset }) => dataset).values()].map((all): Hit<Known> => {
      const asTable = all.find(({ use }) => use & USE.table);
      // Beside `FROM geo_inputs`, the `geo_inputs.id` of its select list says nothing more.
      const telling = all.filter(({ use }) => !asTable || !(use & USE.mayBeColumn));
      const best = asTable ?? all.find(({ use }) => use & USE.alone) ?? (all[0] as Hit<Known>);
      return { ...best, use: telling.reduce((uses, { use }) => uses | use, 0) };
    });
    return [...groupBy(merged, ({ name }) => name)].map(([name, group]) => ({
      name,
      datasets: group.map(({ dataset }) => dataset),
      line: group.reduce((first, { line }) => Math.min(first, line), Number.POSITIVE_INFINITY),
      mayWrite: group.some(({ use }) => use & USE.writes),
      mayUseAnyColumn: group.some(({ use }) => use & USE.whole),
      namesColumn: (column) => test()(column),
      usesColumn: (column) => (group.some(({ use }) => use & USE.whole) ? test : valueTest)()(column),
    }));
  }

  private add(name: string, dataset: Known | undefined, isAlias = false): void {
    if (!dataset || NAMELESS_KINDS.test(dataset.kind) || isSystemTable(name) || holdsPlaceholder(lastPart(name)))
      return;
    const parts = name.split(".");
    // The search meets `[Order Lines]` by its first word, and `order-lines` by its last.
    const words = wordsOf(parts.at(-1) ?? "");
    for (const word of new Set([...words.slice(0, 1), ...words.slice(-1)])) {
      const digests = [...parts.slice(0, -1), word].map(wordDigest);
      this.index.add(digests.slice(-2).join("."), { dataset, parts, digests, isAlias });
    }
    if (parts.length > 1) this.schemas.add(wordDigest(parts.at(-2) as string));
  }

  private hitsOf(written: readonly string[], line: number, use: number): Hit<Known>[] {
    const whole = this.fitting(written).flatMap(({ spelling, shared, name }) => {
      const strength = this.strengthOf(spelling, shared, written, use);
      return strength === "none" ? [] : { dataset: spelling.dataset, name, line, use, isPlain: strength === "plain" };
    });
    if (whole.length > 0 || written.length === 1 || use & (USE.table | USE.call)) return whole;
    // `sales.orders.total` or `geo_inputs.total`
    return this.fitting(written.slice(0, -1))
      .filter(({ spelling, shared }) => shared > 1 || isDistinctive(spelling.parts.at(-1) ?? ""))
      .filter(({ spelling }) => spelling.dataset.columns.some((column) => wordDigest(column) === written.at(-1)))
      .map(({ spelling, name }) => ({ dataset: spelling.dataset, name, line, use, isPlain: false }));
  }

  /** Those that share the most parts with what is written, and those whose whole name it ends in. */
  private fitting(written: readonly string[]): { spelling: Spelling<Known>; shared: number; name: string }[] {
    const found = this.index.related(written.slice(-2).join(".")).map((spelling) => {
      let shared = 1;
      while (shared < written.length && written.at(-1 - shared) === spelling.digests.at(-1 - shared)) shared++;
      return { spelling, shared };
    });
    const [best] = found.sort((a, b) => b.shared - a.shared);
    const name = best?.spelling.parts.slice(-best.shared).join(".").toLowerCase() ?? "";
    return found
      .filter(
        ({ spelling: { parts, isAlias }, shared }) => shared === best?.shared || (shared === parts.length && !isAlias),
      )
      .map((fit) => ({ ...fit, name }));
  }

  private strengthOf(
    { dataset, parts }: Spelling<Known>,
    shared: number,
    written: readonly string[],
    use: number,
  ): "clear" | "plain" | "none" {
    const last = parts.at(-1) ?? "";
    const word = last.toLowerCase();
    if (use & USE.call) return dataset.kind === "routine" ? "clear" : "none";
    if ((use & USE.mayBeScript && this.scripts.has(word)) || (use & USE.mayBeColumn && this.isColumn(word)))
      return "none";
    if (use & (USE.table | USE.tableObject)) return "clear";
    if (wordsOf(word).length > 1) return "none";
    // Some engines call a table `orders.csv`, but such a string is a file.
    if (dataFileKind(dataset.name)) return "none";
    const isQualified = shared > 1 || this.schemas.has(written.at(-2) ?? "");
    if (isQualified || (use & USE.distinctive && isDistinctive(last))) return "clear";
    return use & USE.listed && written.length === 1 && !this.isColumn(word) ? "plain" : "none";
  }
}
