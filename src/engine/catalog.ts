// What the other inputs say, as one input asks for it. The answers are recorded, so that an input is read again exactly
// when one of them would now be different.

import type { Binding } from "../link/names/choice.ts";
import { anyOf, Definitions } from "../link/names/definitions.ts";
import type { Scopes } from "../link/names/scopes.ts";
import { writtenKey } from "../model/bound-keys.ts";
import { compareText, getOrAdd } from "../model/collections.ts";
import type { ColumnList } from "../model/dataset.ts";
import { digest } from "../model/digest.ts";
import { nearestTo } from "../model/folders.ts";
import { lastPart, SuffixIndex } from "../model/names.ts";
import type { Catalog, RoutineSummary } from "../resolve/resolved.ts";
import { overloaded } from "../resolve/routine/overloads.ts";
import type { Input } from "../sources/source.ts";

/** A digest of the answer to each question. A question is a letter for its sort, then a key. */
type Lookups = Input["lookups"];

const [COLUMNS, AUTOMATIC, EXISTS, ROUTINE, BINDING] = ["c", "a", "e", "r", "b"];

interface RoutinePlace {
  readonly path: string;
  readonly key: string;
}

export class InputCatalog {
  /** Which table each file means by a shared name. It does not follow `set`. */
  scopes: Scopes;
  private readonly definitions = new Definitions([]);
  private readonly routineNames = new SuffixIndex<RoutinePlace>();
  private readonly routines = new Map<string, Map<string, RoutineSummary>>();

  private readonly onAsking: ((key: string) => void) | undefined;

  /** `onAsking` may add the definition of a table or a routine before it is looked for. */
  constructor(inputs: Iterable<Input>, scopes: Scopes, onAsking?: (key: string) => void) {
    this.scopes = scopes;
    this.onAsking = onAsking;
    for (const input of inputs) this.set(input);
  }

  set(input: Input): void {
    const { path } = input;
    this.definitions.set(input);
    const own = new Map(input.routines?.map((routine) => [routine.name.key, routine]));
    for (const key of own.keys()) if (!this.routines.get(path)?.has(key)) this.routineNames.add(key, { path, key });
    this.routines.set(path, own);
  }

  /** Leaves out an input's definitions until it is set again. Its names stay. */
  withdraw(input: Input): void {
    this.set({ ...input, facts: { ...input.facts, events: [] }, routines: [] });
  }

  recording(reader: string): Catalog & { readonly lookups: Lookups; binding(key: string): Binding | undefined } {
    const routines = new Map<string, RoutineSummary | undefined>();
    const shapes = new Map<string, readonly ColumnList[]>();
    const lookups: Record<string, string> = {};
    const noted = <Answer>(question: string, answer: Answer): Answer => {
      lookups[question] ??= digestOf(answer);
      return answer;
    };
    const binding = (key: string): Binding | undefined => {
      this.onAsking?.(key);
      return noted(BINDING + key, this.binding(key, reader));
    };
    return {
      lookups,
      binding,
      bound: ({ key }) => binding(key)?.key ?? key,
      columns: ({ key }) => {
        this.onAsking?.(writtenKey(key));
        for (const ancestor of this.definitions.ancestors(key)) {
          this.onAsking?.(writtenKey(ancestor));
          noted(COLUMNS + ancestor, asAnswer(this.definitions.shapes(ancestor, reader)));
        }
        const all = this.definitions.shapes(key, reader);
        noted(COLUMNS + key, asAnswer(all));
        if (all && all.length > 1) shapes.set(key, all);
        return all && anyOf(all);
      },
      shapes: ({ key }) => shapes.get(key),
      automatic: ({ key }) => noted(AUTOMATIC + key, this.definitions.automatic(key)),
      exists: ({ key }) => noted(EXISTS + key, this.exists(key, reader)),
      routine: (key) => {
        // Every call of a built-in function asks.
        if (!routines.has(key)) {
          this.onAsking?.(key);
          routines.set(key, noted(ROUTINE + key, this.routine(key, reader)));
        }
        return routines.get(key);
      },
    };
  }

  isStale({ path, lookups }: Input): boolean {
    return Object.entries(lookups).some(([question, recorded]) => digestOf(this.answer(question, path)) !== recorded);
  }

  /** `words` are the last parts of names. */
  asksAbout({ lookups }: Input, words: ReadonlySet<string>): boolean {
    return Object.keys(lookups).some((question) => words.has(lastPart(writtenKey(question.slice(1)))));
  }

  /** A binding also follows from what fills a table and from lineage.yaml, so no list of words tells when it changes. */
  isRebound({ path, lookups }: Input): boolean {
    for (const question in lookups)
      if (question.startsWith(BINDING) && digestOf(this.answer(question, path)) !== lookups[question]) return true;
    return false;
  }

  /** The paths of the inputs whose definitions an input uses. That includes itself only through its own routines. */
  dependencies({ path, lookups }: Input): string[] {
    const questions = Object.keys(lookups).filter((question) => !question.startsWith(BINDING));
    return questions.flatMap((question) =>
      question.startsWith(ROUTINE)
        ? this.routineMatches(question.slice(1)).map((found) => found.path)
        : this.definitions.definers(question.slice(1)).filter((definer) => definer !== path),
    );
  }

  private answer(question: string, reader: string): unknown {
    const key = question.slice(1);
    if (question.startsWith(COLUMNS)) return asAnswer(this.definitions.shapes(key, reader));
    if (question.startsWith(AUTOMATIC)) return this.definitions.automatic(key);
    if (question.startsWith(BINDING)) return this.binding(key, reader);
    return question.startsWith(EXISTS) ? this.exists(key, reader) : this.routine(key, reader);
  }

  private binding(key: string, reader: string): Binding | undefined {
    const binding = this.scopes.bind(reader, key);
    return binding && { key: binding.key, others: binding.others };
  }

  private exists(key: string, reader: string): boolean {
    const { key: bound = key, others = [] } = this.scopes.bind(reader, key) ?? {};
    return [bound, ...others].some((own) => this.definitions.creates(own));
  }

  /** Of several definitions of one name, the nearest wins, and then the last file's. Several different names are no answer. */
  private routine(key: string, caller: string): RoutineSummary | undefined {
    const matches = this.routineMatches(key).sort((a, b) => compareText(a.path, b.path));
    if (matches.some((found) => found.key !== matches[0]?.key)) return undefined;
    const nearest = new Set(nearestTo(caller, matches, ({ path }) => path));
    return [...matches.filter((found) => !nearest.has(found)), ...nearest]
      .flatMap((found) => this.routines.get(found.path)?.get(found.key) ?? [])
      .reduce<RoutineSummary | undefined>((earlier, later) => overloaded(later, earlier), undefined);
  }

  private routineMatches(key: string): RoutinePlace[] {
    return this.routineNames.matches(key).filter((found) => this.routines.get(found.path)?.has(found.key));
  }
}

function asAnswer(shapes: readonly ColumnList[] | undefined): unknown {
  return shapes?.length === 1 ? shapes[0] : shapes;
}

/** Every reader of a table gets the same list. */
const digests = new WeakMap<object, string>();

function digestOf(answer: unknown): string {
  return !answer ? "" : typeof answer === "object" ? getOrAdd(digests, answer, () => digest(answer)) : digest(answer);
}
