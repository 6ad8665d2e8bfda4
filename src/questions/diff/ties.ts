// The constraints, and the statements that move no data, which still name what a change takes away.

import { groupBy, once } from "../../model/collections.ts";
import { type Constraint, spelling } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { isConstraintKind } from "../../model/input.ts";
import { endsWithParts, lastPart } from "../../model/names.ts";
import { isPartOfTable, type Tie } from "../impact/breaks.ts";
import type { Change } from "./changes.ts";
import type { StepOrder } from "./step-order.ts";

type ConstraintPlace = Pick<Constraint, "file" | "line">;

/** Once these exist, an engine refuses to drop what they name. The others go along with it. */
const BLOCKING: Readonly<Record<"table" | "column", readonly Constraint["kind"][]>> = {
  table: ["foreign key", "child table"],
  column: ["foreign key", "policy", "trigger", "partition key"],
};

export class Ties {
  private readonly before: ComparedGraph;
  private readonly after: ComparedGraph;
  private readonly sequence: StepOrder;

  constructor(before: ComparedGraph, after: ComparedGraph, sequence: StepOrder) {
    this.sequence = sequence;
    this.before = before;
    this.after = after;
  }

  /** `lost` are the changed table or column, and its copies. */
  brokenBy(change: Change, lost: readonly Endpoint[]): Tie[] {
    const isDrop = change.change === "removed";
    return lost.flatMap((names) =>
      this.on(names, isDrop).flatMap(({ kind, file, line }): Tie | [] => {
        const tie = { kind, file, line, names };
        // A routine's body is bound anew each time that it runs.
        if (!this.sequence.hasRunBy(tie, change) || (kind === "type" && (isDrop || names.column !== null))) return tie;
        if (!isDrop || !BLOCKING[names.column === null ? "table" : "column"].includes(kind)) return [];
        return this.mayBeReleased(tie, change) ? { ...tie, uncertain: true } : tie;
      }),
    );
  }

  /** Whether something since the constraint was made has dropped it, or the table that it is part of. */
  mayBeReleased(made: ConstraintPlace, change: Change): boolean {
    const isSince = ({ file, line }: ConstraintPlace): boolean =>
      file === made.file ? line >= made.line : !this.sequence.runsBefore(file, made.file);
    return this.releases().some(
      (release) => isSince(release) && this.sequence.hasRunBy(release, change) && release.dataset !== change.dataset,
    );
  }

  private on({ dataset, column }: Endpoint, isDrop: boolean): Constraint[] {
    // A table that is gone is no dataset any more, so the scripts are asked.
    if (column === null)
      return (this.byLastPart().get(lastPart(dataset.toLowerCase())) ?? []).filter(({ kind, key, file }) => {
        // A script that makes the table and drops it again has its own.
        if (this.after.scripts().some((script) => script.file === file && script.facts.scratch?.includes(dataset)))
          return false;
        const known = this.before.nameOf(key) ?? this.after.nameOf(key);
        const isIt = known === undefined ? endsWithParts(dataset.toLowerCase(), key.toLowerCase()) : known === dataset;
        return isIt && !isPartOfTable(kind) && kind !== "primary key";
      });
    const naming = (graph: ComparedGraph): Constraint[] =>
      graph.dataset(dataset)?.constraints?.filter(({ words }) => spelling(words, column) !== undefined) ?? [];
    // A foreign key to the primary key now refers to nothing, where that has gone with the column.
    const orphans = (this.after.dataset(dataset)?.constraints ?? []).filter(
      ({ isImplicit, words, file }) =>
        isDrop &&
        isImplicit &&
        words.length === 0 &&
        naming(this.before).some((old) => old.isImplicit && old.file === file),
    );
    return [...naming(this.after).filter(({ isImplicit }) => isDrop || !isImplicit), ...orphans];
  }

  private readonly byLastPart = once(() =>
    groupBy(
      this.after
        .scripts()
        .flatMap(
          ({ file, facts }) =>
            facts.constraints?.flatMap(({ dataset: key, kind, ...own }) =>
              isConstraintKind(kind) ? { ...own, kind, key, file } : [],
            ) ?? [],
        ),
      ({ key }) => lastPart(key.toLowerCase()),
    ),
  );

  private readonly releases = once((): (ConstraintPlace & { readonly dataset?: string | undefined })[] =>
    this.after
      .scripts()
      .flatMap(({ file, facts: { constraints = [], removals = [] } }) => [
        ...constraints.filter(({ kind }) => kind === "release").map(({ line }) => ({ file, line })),
        ...removals.map(({ dataset, line }) => ({ file, line, dataset: this.after.nameOf(dataset) })),
      ]),
  );
}
