// Upserts whose unique key the new version has taken away.

import { groupBy } from "../../model/collections.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import type { InputConstraint } from "../../model/input.ts";
import { asError } from "./misfits.ts";
import { StepOrder } from "./step-order.ts";

interface PlacedKey extends InputConstraint {
  readonly file: string;
  /** Among its script's constraints. */
  readonly place: number;
}

export function lostKeyErrors(before: ComparedGraph, after: ComparedGraph): GraphGap[] {
  const current = new Keys(after);
  const upserts = current.ofKind("upsert");
  if (upserts.length === 0) return [];
  const old = new Keys(before);
  const lacking = upserts.filter((upsert) => old.serve(upsert) && !current.serve(upsert));
  return [...groupBy(lacking, ({ file, dataset, words }) => [file, dataset, words].join()).values()].map((same) => {
    const { file, line, dataset, words, name } = same[0] as PlacedKey;
    const key = name ?? (words.length > 0 ? `a unique key on (${words.join(", ")})` : "a unique key");
    return asError(file, {
      kind: "missing-column",
      cause: { type: "refused", reason: "no-key", names: [dataset, ...words] },
      message: `An upsert needs ${key}, which ${dataset} no longer has`,
      fix: "Keep the unique index or constraint, or change the statement.",
      line,
    });
  });
}

/** One version's. Tables go by their names in the graph. */
class Keys {
  private readonly order: StepOrder;
  private readonly byKind: ReadonlyMap<string, PlacedKey[]>;
  private readonly byTable: ReadonlyMap<string, PlacedKey[]>;
  private readonly drops: ReadonlyMap<string | undefined, PlacedKey[]>;

  constructor(graph: ComparedGraph) {
    this.order = new StepOrder(graph);
    const all = graph
      .scripts()
      .flatMap(({ file, facts: { constraints = [] } }) =>
        constraints.flatMap((own, place) =>
          own.kind === "upsert" || own.kind === "unique" || own.kind === "dropped key"
            ? { ...own, dataset: graph.nameOf(own.dataset) ?? own.dataset, file, place }
            : [],
        ),
      );
    this.byKind = groupBy(all, ({ kind }) => kind);
    this.byTable = groupBy(this.ofKind("unique"), ({ dataset }) => dataset);
    this.drops = groupBy(this.ofKind("dropped key"), ({ name }) => name);
  }

  ofKind(kind: InputConstraint["kind"]): PlacedKey[] {
    return this.byKind.get(kind) ?? [];
  }

  /** A key that is dropped only after the upsert has run still serves it, unless a routine can run it again. */
  serve(upsert: PlacedKey): boolean {
    const { dataset, words, name, inRoutine } = upsert;
    const fits = (key: PlacedKey): boolean =>
      name === undefined ? words.length === 0 || key.words.join() === words.join() : key.name === name;
    const ends = (key: PlacedKey, drop: PlacedKey): boolean =>
      (drop.dataset === "" || drop.dataset === dataset) &&
      this.precedes(key, drop) &&
      (inRoutine || !this.precedes(upsert, drop));
    return (this.byTable.get(dataset) ?? []).some(
      (key) => fits(key) && !this.drops.get(key.name)?.some((drop) => ends(key, drop)),
    );
  }

  private precedes(first: PlacedKey, second: PlacedKey): boolean {
    return first.file === second.file ? first.place < second.place : this.order.runsBefore(first.file, second.file);
  }
}
