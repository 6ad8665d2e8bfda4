// The names that several tables go by, as when two folders each create `stg`.

import { posix } from "node:path";
import { writtenKey } from "../../model/bound-keys.ts";
import { compareText, getOrAdd, groupBy, once, unique } from "../../model/collections.ts";
import { hasDottedName } from "../../model/dataset.ts";
import { enclosing, folderOf } from "../../model/folders.ts";
import { isResourceKey } from "../../model/input.ts";
import { seriesOf } from "../../model/migrations.ts";
import { lastPart, SuffixIndex, suffixesOf } from "../../model/names.ts";
import type { Config } from "../../project/declarations/config.ts";
import { configsIn, type Declared } from "../../sources/declared.ts";
import { type Binding, type Candidate, Choice } from "./choice.ts";
import type { LinkedInput } from "./definitions.ts";
import { holdsPlaceholder } from "./names.ts";
import { areOneTable, hasFullName, homeOf, inferredRivals, type Maker, type Rival } from "./rivals.ts";

/** `public.t` says no more than `t` does. */
const UNQUALIFIED = /^(?:(?:public|dbo|main)\.)?[^.]*$/i;

export function isUnqualified(name: string): boolean {
  return UNQUALIFIED.test(name);
}

/** While inputs are added, a family's tables are worked out again only once it has grown by this much, which keeps that linear. */
const GROWTH = 1.1;

/** The files that make or fill a table whose name has one last part. */
interface Family {
  readonly makers: Maker[];
  readonly fillers: Maker[];
  found?: {
    /** How many makers and fillers there were. */
    readonly makers: number;
    readonly fillers: number;
    readonly tables: SuffixIndex<Candidate>;
    readonly choices: Map<string, Choice>;
  };
}

export class Scopes {
  private readonly declared: ReadonlySet<string>;
  private readonly families = new Map<string, Family>();
  private readonly apart = new Set<string>();

  constructor(inputs: Iterable<LinkedInput>, declared: readonly Declared[]) {
    this.declared = declaredScopes(configsIn(declared));
    for (const input of inputs) this.add(input);
  }

  /** Answers are exact only if all inputs were added before the first question. Otherwise they may lag behind. */
  add({ path, kind, facts }: LinkedInput): void {
    // A log, a manifest or a schema file speaks of tables, and never makes a second one.
    if (kind !== "sql" && facts.absentFrom === undefined) return;
    const file = { path: facts.absentFrom ?? path, kind, facts };
    const familyFor = ({ key }: Maker): Family =>
      getOrAdd(this.families, familyOf(key), () => ({ makers: [], fillers: [] }));
    for (const maker of makersIn(file)) familyFor(maker).makers.push(maker);
    for (const filler of fillersIn(file)) familyFor(filler).fillers.push(filler);
    for (const pair of facts.apart) this.apart.add(pair.map(writtenKey).sort().join("\0"));
  }

  /** Undefined where the key means the same wherever it is written. */
  bind(path: string, key: string): Binding | undefined {
    const name = familyOf(key);
    const family = this.families.get(name);
    if (!family || family.makers.length < 2) return undefined;
    const { makers, fillers, found } = family;
    if (
      !family.found ||
      makers.length > (found?.makers ?? 0) * GROWTH ||
      fillers.length > (found?.fillers ?? 0) * GROWTH
    ) {
      const named = this.tablesOf(name, family).flatMap((table) =>
        unique(table.makers.map((maker) => maker.key)).map((made) => [made, table] as const),
      );
      family.found = {
        makers: makers.length,
        fillers: fillers.length,
        tables: new SuffixIndex(named),
        choices: new Map(),
      };
    }
    const { tables, choices } = family.found;
    return getOrAdd(choices, key, () => new Choice(key, this.candidates(key, tables), this.declared)).of(path);
  }

  private candidates(key: string, tables: SuffixIndex<Candidate>): Candidate[] {
    const isApart = (maker: Maker): boolean => this.apart.has([key, maker.key].sort().join("\0"));
    const fitting = unique(tables.related(key)).filter(
      ({ makers }) => makers.some((maker) => maker.key === key) || !makers.some(isApart),
    );
    // `staging.t` means the table that is created under that name, however near a plain `t` is.
    const named = fitting.filter(({ makers }) => makers.some((maker) => sharesSchema(maker.key, key)));
    return named.length > 0 ? named : fitting;
  }

  private tablesOf(name: string, family: Family): Candidate[] {
    const makers = family.makers.toSorted((a, b) => compareText(a.path + a.key, b.path + b.key));
    if (holdsPlaceholder(name)) return placeholderTables(makers);
    // `a.t` and `b.t` are two tables by their names, unless a plain `t` could be either.
    const made = new Set(makers.map(({ key }) => key));
    const rootOf = ({ key }: Maker): string => suffixesOf(key).findLast((suffix) => made.has(suffix)) ?? key;
    const fillers = once(() => new SuffixIndex(family.fillers.map(({ key, path }) => [key, path])));
    return [...groupBy(makers, rootOf)].flatMap(([root, own]) =>
      this.rivalsAmong(own, own.length > 1 ? fillers().related(root) : []),
    );
  }

  private rivalsAmong(makers: readonly Maker[], fillers: readonly string[]): Candidate[] {
    const models = makers.flatMap((maker): Candidate[] => {
      const { key: alias, folder = "." } = maker.model ?? {};
      return alias ? [{ makers: [maker], folders: [folder || "."], isFilled: true, meaning: { alias } }] : [];
    });
    const scripts = makers.filter(({ model }) => !model);
    const scopeOf = (maker: Maker): string | undefined => enclosing(homeOf(maker)).find((at) => this.declared.has(at));
    const rivals = [...groupBy(scripts, makers.every(hasFullName) ? () => undefined : scopeOf)].flatMap(
      ([scope, own]): Rival[] =>
        scope === undefined
          ? inferredRivals(
              own,
              fillers,
              new Set(makers.filter(({ model }) => model).flatMap((maker) => enclosing(homeOf(maker)))),
            )
          : [{ makers: own, folders: [scope], isFilled: true, isDeclared: true }],
    );
    // A script in a dbt project, or in its scope, makes the model's own table.
    const isModels = (model: Candidate): boolean => {
      const folder = scopeOf(model.makers[0] as Maker) ?? (model.folders[0] as string);
      return (
        scripts.every((script) => enclosing(homeOf(script)).includes(folder)) || areOneTable(model, rivals[0] as Rival)
      );
    };
    if (rivals.length === 1 && models.some(isModels)) return models;
    if (rivals.length === 1 && models.length === 0) return rivals;
    return [...models, ...rivals.map((own) => ({ ...own, meaning: { scope: own.folders[0] as string } }))];
  }
}

/** A folder whose lineage.yaml gives it a database of its own is one too. */
function declaredScopes(configs: readonly Config[]): Set<string> {
  const listed = configs.flatMap(({ path, scopes }) => scopes.map((scope) => posix.join(folderOf(path), scope, ".")));
  const databases = groupBy(configs, ({ defaults }) => defaults?.database?.toLowerCase());
  const own = [...databases].flatMap(([database, [only, another]]) =>
    database && only && !another ? folderOf(only.path) : [],
  );
  return new Set([...listed, ...own.filter((folder) => folder !== ".")]);
}

/** Only names with one last part can mean the same table. A name with a placeholder joins no other. */
function familyOf(key: string): string {
  return holdsPlaceholder(key) ? key : lastPart(key);
}

function sharesSchema(made: string, written: string): boolean {
  return !isUnqualified(made) && !isUnqualified(written) && made.split(".").at(-2) === written.split(".").at(-2);
}

function makersIn({ path, facts }: LinkedInput): Maker[] {
  const made = new Set(
    facts.events.flatMap((event) => (event.kind === "create" && !event.temporary ? event.dataset : [])),
  );
  const models = (facts.resources ?? []).filter(({ key, built }) => built && made.has(key));
  // A placeholder for a whole name may have another value in every file.
  for (const { key, filled } of facts.datasets)
    if (holdsPlaceholder(writtenKey(key)) && (filled || holdsPlaceholder(lastPart(writtenKey(key))))) made.add(key);
  return [
    ...[...new Map(models.map((model) => [model.key, model])).values()].flatMap((model) =>
      model.home ? { path, key: model.home.key, facts, model } : [],
    ),
    ...[...made]
      .filter((key) => hasDottedName({ key }) && !isResourceKey(key))
      .map((key) => ({ path, key: writtenKey(key), facts })),
  ];
}

function fillersIn({ path, facts }: LinkedInput): Maker[] {
  return facts.datasets.filter(({ filled }) => filled).map(({ key }) => ({ path, key: writtenKey(key), facts }));
}

/** Each file has its own. Where some create `${schema}.t`, those that only insert into it mean the nearest of these. */
function placeholderTables(makers: readonly Maker[]): Candidate[] {
  const creating = makers.filter(
    ({ key, facts }) =>
      !holdsPlaceholder(lastPart(key)) &&
      facts.events.some((event) => event.kind === "create" && writtenKey(event.dataset) === key),
  );
  const owners = groupBy(creating.length > 0 ? creating : makers, (maker) =>
    seriesOf(maker.path) === undefined || creating.length === 0 ? maker.path : homeOf(maker),
  );
  return [...owners].map(([scope, own]) => ({
    makers: own,
    folders: [scope],
    isFilled: true,
    meaning: owners.size > 1 ? { scope } : undefined,
  }));
}
