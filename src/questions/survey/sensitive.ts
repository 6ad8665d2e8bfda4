// Where the values of tagged columns have travelled, and in what form.

import { groupBy, unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, isValueKind } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import type { GraphReader, SurveyReader } from "../../model/graph-reader.ts";
import type { Activity } from "../../model/runs.ts";
import { closest } from "../../model/spelling.ts";
import { Clock, type Time } from "../walk/clock.ts";
import { type Grounds, groundsOf } from "../walk/evidence.ts";
import { columnUsage } from "../walk/usage.ts";
import { keyOf, type Walk, type WalkNode, walk } from "../walk/walk.ts";
import { withMatchedValues } from "./matched-values.ts";

/** Most exposed first. `unknown` is past a step that does not say which columns it passes on. */
export const FORMS = ["copy", "transformed", "unknown", "hashed", "aggregated"] as const;
export type Form = (typeof FORMS)[number];

export interface Sighting extends Endpoint {
  /** By its most exposed route. */
  readonly form: Form;
  /** That route, from the tagged column to here. */
  readonly path: readonly Endpoint[];
  /** Of the last hop. */
  readonly file: string;
  readonly line?: number | undefined;
  readonly expression?: string | undefined;
  readonly certain: boolean;
  /** The kind of dataset, where it is outside the warehouse: a file, a spreadsheet, a dashboard. */
  readonly leaves?: string | undefined;
  /** Logged SELECTs that read it. */
  readonly selected?: Activity | undefined;
}

export interface Trail extends Endpoint {
  readonly tags: readonly string[];
  readonly selected?: Activity | undefined;
  readonly sightings: readonly Sighting[];
}

export interface Sensitive extends Grounds {
  readonly trails: readonly Trail[];
}

const INSIDE = /^(?:table|view|ephemeral|routine)$/;

/** With no tags named, every tagged column. A dataset's own tag counts for all its columns only when it is named. */
export function sensitive(graph: SurveyReader, tags: readonly string[] = []): Sensitive {
  const datasets = graph.datasetsWith("tags");
  requireTags(datasets, tags);
  const wanted = (given: readonly string[] = []): string[] =>
    given.filter((tag) => tags.some((name) => name.toLowerCase() === tag.toLowerCase()));
  const matched = withMatchedValues(graph);
  const walks: Walk[] = [];
  const trails = datasets.flatMap(({ name, columns, columnNotes = {}, tags: own, usage }) =>
    unique([...Object.keys(columnNotes), ...(wanted(own).length > 0 ? columns : [])]).flatMap((column): Trail[] => {
      const noted = (Object.hasOwn(columnNotes, column) && columnNotes[column]?.tags) || [];
      const found = tags.length === 0 ? noted : unique(wanted([...noted, ...(own ?? [])]));
      if (found.length === 0) return [];
      const followed = walk(matched, { dataset: name, column }, "downstream", { follows: carriesValue });
      walks.push(followed);
      return [
        {
          dataset: name,
          column,
          tags: found,
          selected: columnUsage(usage, column),
          sightings: sightingsIn(followed, graph),
        },
      ];
    }),
  );
  return {
    trails,
    ...groundsOf(
      graph,
      walks.flatMap(({ gaps }) => gaps),
    ),
  };
}

function requireTags(datasets: readonly Dataset[], tags: readonly string[]): void {
  const known = unique(
    datasets.flatMap((dataset) =>
      [dataset, ...Object.values(dataset.columnNotes ?? {})].flatMap((noted) => noted.tags ?? []),
    ),
  );
  const wrong = tags.find((tag) => !known.some((name) => name.toLowerCase() === tag.toLowerCase()));
  if (wrong === undefined) return;
  const [nearest] = closest(wrong, known, 1);
  throw new InputError(
    `Nothing is tagged ${wrong}. ${nearest ? `Did you mean ${nearest}?` : "Tag columns under `datasets` in lineage.yaml."}`,
  );
}

/** Past a step that names no columns, the value may be in any, so the walk goes on with whole datasets. */
function carriesValue({ kind, opaque, recodes, from }: GraphEdge): boolean {
  return opaque === true || ((isValueKind(kind) || recodes === true) && from.column !== null);
}

function formOf({ opaque, masked, kind }: GraphEdge, from: WalkNode): Form {
  if (masked) return masked === "hash" ? "hashed" : "aggregated";
  return opaque || from.column === null ? "unknown" : kind === "identity" ? "copy" : "transformed";
}

/** One way in which the value reaches a node. `rank` is its form's place in `FORMS`. */
interface Arrival {
  readonly node: WalkNode;
  readonly time: Time;
  readonly rank: number;
  readonly certain: boolean;
  readonly before?: Arrival;
}

function sightingsIn({ start, nodes, links }: Walk, graph: GraphReader): Sighting[] {
  const linksFrom = groupBy(links, ({ from }) => from);
  const clock = new Clock(graph, "downstream");
  const arrivals: Arrival[] = [{ node: start, time: null, rank: 0, certain: true }];
  const routes = new Map<WalkNode, Arrival & { readonly edge: GraphEdge }>();
  clock.visit(keyOf(start), start.dataset, null);
  // One pass for each form, so that a node is first reached by its most exposed route.
  for (let rank = 0; rank < FORMS.length; rank++) {
    for (const before of arrivals) {
      for (const { from, to, edges } of linksFrom.get(before.node) ?? []) {
        for (const edge of edges.filter((candidate) => FORMS.indexOf(formOf(candidate, from)) <= rank)) {
          const then = clock.across(edge, before.time);
          const time = then === undefined ? then : clock.visit(keyOf(to), to.dataset, then);
          if (time === undefined) continue;
          const arrival = { node: to, time, rank, before, edge, certain: edge.certain && before.certain };
          arrivals.push(arrival);
          if (!routes.has(to)) routes.set(to, arrival);
        }
      }
    }
  }
  return nodes.flatMap((node): Sighting[] => {
    const route = routes.get(node);
    if (!route) return [];
    const path: Endpoint[] = [];
    for (let at: Arrival | undefined = route; at; at = at.before)
      path.unshift({ dataset: at.node.dataset, column: at.node.column });
    const { dataset, column } = node;
    const { kind = "table", usage } = graph.dataset(dataset) ?? {};
    const { file, line, expression } = route.edge;
    const selected = column === null ? undefined : columnUsage(usage, column);
    return [
      {
        dataset,
        column,
        form: FORMS[route.rank] as Form,
        path,
        file,
        line,
        expression,
        certain: route.certain,
        leaves: INSIDE.test(kind) ? undefined : kind,
        selected,
      },
    ];
  });
}
