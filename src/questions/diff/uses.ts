// The statements of the new version that still depend on a changed table or column.

import { ACTIONS } from "../../model/action.ts";
import { addTo, groupBy, once, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import { lastPart, stemOf } from "../../model/names.ts";
import type { Step } from "../../model/step.ts";
import { type Break, isStarred } from "../impact/breaks.ts";
import { keyOf, walk } from "../walk/walk.ts";
import type { Change } from "./changes.ts";
import { Insertions } from "./insertions.ts";
import { StepOrder } from "./step-order.ts";
import { Ties } from "./ties.ts";

export class Uses {
  readonly insertions: Insertions;
  readonly ties: Ties;
  /** The new version's steps, by what they write. */
  readonly writers = new Map<string, Step[]>();
  private readonly before: GraphReader;
  private readonly after: ComparedGraph;
  private readonly sequence: StepOrder;
  private readonly oldFiles: ReadonlySet<string>;
  /** The ids of logged steps that no file of the old version had. */
  private readonly uncommitted: ReadonlySet<string>;
  /** Those of the statements of each version. */
  private readonly digests: readonly ReadonlySet<string | undefined>[];

  constructor(before: ComparedGraph, after: ComparedGraph) {
    const [old, current] = [before.steps(), after.steps()];
    this.before = before;
    this.after = after;
    this.sequence = new StepOrder(after);
    this.insertions = new Insertions(old, current, (name) =>
      [before, after].map((graph) => graph.dataset(name)?.columns ?? []),
    );
    this.ties = new Ties(before, after, this.sequence);
    this.oldFiles = new Set(before.scripts().map(({ file }) => file));
    this.uncommitted = new Set(old.filter(({ origin }) => origin === "log").map(({ id }) => id));
    this.digests = [old, current].map((steps) => new Set(steps.map(({ facts }) => facts?.digest)));
    for (const step of current) for (const name of step.writes) addTo(this.writers, name, step);
  }

  /**
   * What is written by the unedited statements that use a column without naming it, other than to copy it: under
   * `DISTINCT *`, in a NATURAL JOIN or as part of a whole row.
   */
  swayedBy(change: Change, ends: readonly Endpoint[], graph: GraphReader): string[] {
    const isUnedited = ({ facts, ...step }: Step): boolean =>
      facts !== undefined && this.digests.every((all) => all.has(facts.digest)) && !this.isDone(step, change);
    return ends.flatMap(({ dataset, column }) => {
      // The table that a partition is part of loses its rows.
      if (column === null)
        return (
          this.parents()
            .get(dataset)
            ?.map(({ parent }) => parent) ?? []
        );
      const edges = graph.edgesAt(dataset, "downstream").filter((edge) => {
        if (edge.kind === "identity" || edge.kind === "reference") return false;
        if (change.change !== "added") return edge.from.column === column && isStarred(edge);
        // An earlier migration's view or routine has no edge from the new column, and still takes the row whole.
        return (
          edge.from.column === column ||
          (edge.starred === true && this.sequence.runsBefore(edge.file, change.file ?? ""))
        );
      });
      const steps = new Set(
        graph
          .stepsNamed(unique(edges.map(({ step }) => step)))
          .filter(isUnedited)
          .map(({ id }) => id),
      );
      const steered = (change.change === "renamed" ? [] : (graph.dataset(dataset)?.steers ?? []))
        .filter((steer) => steer.column === STAR || steer.column?.toLowerCase() === column.toLowerCase())
        .map((steer) => steer.dataset)
        .filter((name) => this.writers.get(name)?.some((step) => step.reads.includes(dataset) && isUnedited(step)));
      return [...edges.filter(({ step }) => steps.has(step)).map(({ to }) => to.dataset), ...steered];
    });
  }

  omitting({ dataset, column, required, file = "" }: Change): Break[] {
    return (required && column !== null ? this.insertions.omitting(dataset, column) : [])
      .filter(({ step }) => step.name !== undefined || !this.sequence.runsBefore(step.file, file))
      .map(({ step }) => ({ step, names: { dataset, column }, through: [], how: "omits", line: step.line }));
  }

  /** The statements that no longer line up, and that fill the changed table or take it in through stars. */
  shiftedBy({ dataset, column }: Change): Break[] {
    const { shifted } = this.insertions;
    if (shifted.length === 0) return [];
    const { links } = walk(this.after, { dataset, column: null }, "downstream", { follows: isStarred });
    const starring = new Set(links.flatMap(({ edges }) => edges.map(({ step }) => step)));
    return shifted
      .filter((insertion) => insertion.dataset === dataset || starring.has(insertion.step.id))
      .map(({ step }) => ({ step, names: { dataset, column }, through: [], how: "shifts", line: step.line }));
  }

  /** dbt's `ref` names a model by its file, so once that is gone the reader has a gap in place of an edge. */
  stillRefers({ file, writes: [written = ""] }: Step, { column, dataset }: Change): boolean {
    const made = column === null ? this.before.edgesAt(dataset, "upstream") : [];
    const names = [lastPart(dataset), ...made.map((edge) => stemOf(edge.file))];
    const refersToIt = ({ cause }: GraphGap): boolean =>
      (cause.type === "missing-ref" || cause.type === "unavailable-ref") &&
      names.some((name) => name?.toLowerCase() === lastPart(cause.name).toLowerCase());
    return column === null && this.after.gapsAt(written).some((gap) => gap.file === file && refersToIt(gap));
  }

  /** An edit above a statement moves it to another line. */
  stillRuns({ file, action, writes: [written = ""] }: Step): boolean {
    const ids = unique(this.after.edgesAt(written, "upstream").map(({ step }) => step));
    return this.after.stepsNamed(ids).some((step) => step.file === file && step.action === action);
  }

  /** An earlier migration is done with by then, unless it made a routine, or a view that is still there. */
  isDone(step: Step, change: Change): boolean {
    const { file = "", migrated } = change;
    if (
      !this.sequence.hasRunBy(step, change) &&
      (migrated || this.oldFiles.has(file) || !this.sequence.runsBefore(step.file, file))
    )
      return false;
    const stays = step.action === "create view" ? !this.sequence.updatesViews(change) : step.name !== undefined;
    return !stays || (step.action === "create view" && this.isDropped(step.writes[0] ?? ""));
  }

  private readonly parents = once(() => {
    const nameOf = (key: string): string => this.after.nameOf(key) ?? key;
    const events = this.after.scripts().flatMap(({ facts }) => facts.events);
    const pairs = events.flatMap((event) =>
      event.kind === "inherit" ? { heir: nameOf(event.dataset), parent: nameOf(event.parent) } : [],
    );
    return groupBy(pairs, ({ heir }) => heir);
  });

  private isDropped(dataset: string): boolean {
    return this.after.dataset(dataset)?.removals?.some(({ column }) => column === null) ?? false;
  }

  /** A view's star was expanded when it was made, and a generated column is computed anew, so both need a dropped column. */
  dependents(change: Change, lost: readonly Endpoint[]): Break[] {
    if (!change.migrated || change.change !== "removed") return [];
    const pins = this.sequence.pinsStarredColumns(change);
    return lost.flatMap((names) => {
      const edges = this.after
        .edgesAt(names.dataset, "downstream")
        .filter(({ from }) => pins || from.column === names.column);
      const steps = new Map(
        this.after.stepsNamed(unique(edges.map(({ step }) => step))).map((step) => [step.id, step]),
      );
      return edges.flatMap(({ step: id, from, to, line }): Break[] => {
        const step = steps.get(id);
        if (from.column !== names.column && !step?.facts?.starred?.includes(names.dataset)) return [];
        if (!step || names.column === null || !this.sequence.hasRunBy(step, change) || this.isDropped(to.dataset))
          return [];
        const isGenerated =
          step.action === "create table" &&
          to.dataset === names.dataset &&
          to.column !== names.column &&
          this.stillHas(to);
        const isNeeded = step.action === "create view" || (isGenerated && !this.ties.mayBeReleased(step, change));
        return isNeeded ? [{ step, names, through: [], how: "reads", line: line ?? step.line }] : [];
      });
    });
  }

  /** A dataset further down may now make the column itself, as `new_name AS old_name` does. */
  stillHas({ dataset, column }: Endpoint): boolean {
    const now = this.after.dataset(dataset);
    if (!now || column === null) return false;
    if (now.columnsKnown) return spelling(now.columns, column) !== undefined;
    return this.after.edgesAt(dataset, "upstream").some((edge) => edge.to.column === column && !isStarred(edge));
  }

  /** A script that may run before or after an ALTER has the columns of both. Those that only a star brings go in the end. */
  losesAfter(change: Change, { dataset, column }: Endpoint, gone: ReadonlySet<string>): boolean {
    const edges = change.migrated
      ? this.after.edgesAt(dataset, "upstream").filter(({ to }) => to.column === column)
      : [];
    const isLost = (edge: GraphEdge): boolean =>
      isStarred(edge) &&
      gone.has(keyOf(edge.from)) &&
      !this.sequence.hasRunBy({ file: edge.file, line: edge.line ?? 0 }, change);
    return edges.length > 0 && edges.every(isLost);
  }

  stillNaming(names: Endpoint, through: readonly string[]): Break[] {
    const { dataset, column } = names;
    const isIt = (end: Endpoint): boolean => column === null || end.column?.toLowerCase() === column.toLowerCase();
    const reading = this.after
      .edgesAt(dataset, "downstream")
      .filter((edge) => isIt(edge.from) && (column === null || !isStarred(edge)));
    const writing = this.after
      .edgesAt(dataset, "upstream")
      .filter((edge) => isIt(edge.to) && !edge.assumed && !isStarred(edge));
    const edges = new Map<string, GraphEdge>([...writing, ...reading].reverse().map((edge) => [edge.step, edge]));
    // A TRUNCATE or an ALTER has no edge.
    const others = column === null ? (this.writers.get(dataset) ?? []).filter(({ id }) => !edges.has(id)) : [];
    const defines = ({ action, writes }: Step): boolean =>
      column === null
        ? writes[0] === dataset && ACTIONS[action].creates === true
        : writes[0] === dataset && ACTIONS[action].defines === true;
    return [...this.after.stepsNamed([...edges.keys()]), ...others]
      .filter((step) => (step.origin !== "log" || this.uncommitted.has(step.id)) && !defines(step))
      .map((step) => {
        const edge = edges.get(step.id);
        return {
          step,
          names: { dataset, column },
          through,
          how: edge && reading.includes(edge) ? "reads" : "writes",
          line: edge?.line ?? step.line,
          uncertain: edge?.certain === false || undefined,
        };
      });
  }
}
