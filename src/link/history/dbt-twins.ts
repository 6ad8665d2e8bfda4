// Finding dbt's models in the logs. dbt wraps a model's SQL, pastes others into it and renders macros that we only
// stand in for, so the two are compared by the tables and columns that they read and write.

import { addTo } from "../../model/collections.ts";
import { hasDottedName } from "../../model/dataset.ts";
import type { InputFacts, Writer } from "../../model/input.ts";
import type { LinkedInput } from "../names/definitions.ts";
import type { Names } from "../names/names.ts";

interface Build {
  readonly writer: Writer;
  readonly facts: InputFacts;
}

export class Builds {
  private readonly names: Names;
  private readonly byTarget = new Map<string, Build[]>();

  constructor(inputs: readonly LinkedInput[], names: Names) {
    this.names = names;
    for (const { facts } of inputs)
      for (const writer of facts.writers)
        if (writer.builds) addTo(this.byTarget, names.nodeOf(writer.writes[0] ?? ""), { writer, facts });
  }

  /** The id of the model's step, where a logged one uses just the model's tables and no column that the model does not. */
  twinOf(logged: Writer, { datasets }: InputFacts): string | undefined {
    const tablesOf = (keys: readonly string[]): Set<string> =>
      new Set(keys.filter((key) => hasDottedName({ key })).map((key) => this.names.nodeOf(key)));
    const [target = "", ...more] = tablesOf(logged.writes);
    const [build] = more.length === 0 ? (this.byTarget.get(target) ?? []) : [];
    if (!build) return undefined;
    const parts = this.partsOf(build);
    const used = this.columnsUsed(parts);
    const tables = tablesOf([...logged.reads, ...logged.writes]);
    const isSame = tables.size === used.size && [...tables].every((table) => used.has(table));
    const isCovered = datasets.every(({ key, columns }) => {
      const known = used.get(this.names.nodeOf(key));
      return !known || columns.every((column) => known.has(column.toLowerCase()));
    });
    // A macro may add a window, and a branch may leave one out. Only one in place of another is a difference.
    const [own, ran] = [parts.flatMap(({ writer }) => writer.orderings ?? []), logged.orderings ?? []];
    const isReordered = own.some((one) => !ran.includes(one)) && ran.some((one) => !own.includes(one));
    return isSame && isCovered && !isReordered ? build.writer.step : undefined;
  }

  /** A model, and the ephemeral models that are pasted into it. */
  private partsOf(build: Build): Build[] {
    const builds = new Set([build]);
    for (const { writer, facts } of builds)
      for (const { key, kind } of facts.datasets)
        if (kind === "ephemeral" && writer.reads.includes(key))
          for (const inner of this.byTarget.get(this.names.nodeOf(key)) ?? []) builds.add(inner);
    return [...builds];
  }

  /** By table. */
  private columnsUsed(builds: readonly Build[]): Map<string, Set<string>> {
    const used = new Map<string, Set<string>>();
    for (const { writer, facts } of builds) {
      const named = facts.datasets.filter(({ key }) => writer.reads.includes(key) || writer.writes.includes(key));
      for (const { key, kind, columns } of named) {
        const table = this.names.nodeOf(key);
        const created = facts.events.flatMap((event) =>
          event.kind === "create" && event.dataset === key ? event.columns : [],
        );
        if (kind !== "ephemeral")
          used.set(
            table,
            new Set([...(used.get(table) ?? []), ...[...columns, ...created].map((column) => column.toLowerCase())]),
          );
      }
    }
    return used;
  }
}
