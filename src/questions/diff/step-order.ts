// Which statements are done with by the time that a migration makes its change.

import { comparePositions, RunOrder } from "../../link/order/run-order.ts";
import { getOrAdd, once, wordSet } from "../../model/collections.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { runsBefore } from "../../model/migrations.ts";
import type { Change } from "./changes.ts";

/** These engines keep a view as a tree, and not as text. */
const VIEWS_FOLLOW_RENAMES = wordSet("postgres sqlite");
/** These record each column that a view depends on. */
const VIEWS_PIN_COLUMNS = wordSet("postgres redshift");

export class StepOrder {
  private readonly graph: ComparedGraph;
  private readonly order = new RunOrder();
  private readonly known = new Map<string, boolean>();

  constructor(graph: ComparedGraph) {
    this.graph = graph;
    for (const { file, facts } of graph.scripts()) this.order.set({ path: file, kind: "sql", facts });
  }

  runsBefore(earlier: string, later: string): boolean {
    return getOrAdd(this.known, `${earlier}\0${later}`, () => {
      const [first, second] = [this.order.turnOf(earlier), this.order.turnOf(later)];
      const isRunner = first.series === second.series && first.sort === "script" && !first.floats && !second.floats;
      return isRunner ? comparePositions(first.position, second.position) < 0 : runsBefore(earlier, later);
    });
  }

  hasRunBy(
    place: { readonly file: string; readonly line: number },
    { file = "", line = 0, migrated }: Change,
  ): boolean {
    return migrated === true && (place.file === file ? place.line <= line : this.runsBefore(place.file, file));
  }

  /** Whether the views that exist go on working after the change. */
  updatesViews({ change, migrated, file }: Change): boolean {
    return change === "renamed" && migrated === true && VIEWS_FOLLOW_RENAMES.has(this.dialects().get(file) ?? "");
  }

  /** Whether the engine refuses to drop a column that a view's star covered. */
  pinsStarredColumns({ file }: Change): boolean {
    return VIEWS_PIN_COLUMNS.has(this.dialects().get(file) ?? "");
  }

  private readonly dialects = once(
    () => new Map<string | undefined, string>(this.graph.files().map(({ path, dialect }) => [path, dialect])),
  );
}
