// What a picture shows, before anything has a size or a place.

import { groupBy, unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, isValueKind } from "../../model/edge.ts";
import type { Direction, GraphGap } from "../../model/gap.ts";
import { keyOf } from "../../questions/walk/walk.ts";
import { showsBetweenDatasets } from "../../report/formats/diagram.ts";
import { isCut } from "../../report/page/contents.ts";
import { endpointName, few } from "../../report/text.ts";
import { DIRECTIONS, type LitRoute } from "../lit-route.ts";
import type { PageReader } from "../page-reader.ts";
import { doneBy, plain } from "../words.ts";
import { type Handle, handlesAround } from "./neighbourhood.ts";

const ROUTE_COLUMNS_AT_FIRST = 8;

/** `lit` is on the selection's route and `dim` is off it. With no selection, all is `plain`. */
export type Light = "plain" | "lit" | "dim";
export type WireStyle = "value" | "rows" | "manual" | "uncertain";

export interface DatasetCard {
  readonly dataset: Dataset;
  readonly light: Light;
  readonly rows: readonly { readonly column: string; readonly light: Light }[];
  readonly hiddenColumns: number;
  /** How many of those are on the route. Their wires end at the footer. */
  readonly hiddenOnRoute: number;
  readonly handles: readonly Handle[];
  readonly readsItself: boolean;
  /** Names the hand-written steps and recorded runs that fill it. */
  readonly madeBy: string;
}

export interface Wire {
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly style: WireStyle;
  readonly light: Light;
  readonly title: string;
}

/** The gaps on one side of a dataset. */
export interface GapMark {
  readonly at: Endpoint;
  readonly side: Direction;
  readonly gaps: readonly [GraphGap, ...GraphGap[]];
  readonly light: Light;
}

export interface Scene {
  readonly cards: readonly DatasetCard[];
  readonly wires: readonly Wire[];
  readonly breaks: readonly GapMark[];
}

export interface View {
  readonly shown: ReadonlySet<string>;
  /** How many columns each dataset has been opened to. */
  readonly opened: ReadonlyMap<string, number>;
  readonly trace: LitRoute | undefined;
  readonly gap: GraphGap | undefined;
}

export function sceneOf(graph: PageReader, view: View): Scene {
  const names = [...view.shown];
  const handlesOf = handlesAround(graph, view.shown, view.trace);
  return {
    cards: names.map((name) => ({ ...cardOf(graph, name, view), handles: handlesOf(name) })),
    wires: wiresOf(graph, view),
    breaks: names.flatMap((name) => breaksAt(graph, name, view)),
  };
}

function lightOf(trace: LitRoute | undefined, isOnRoute: boolean): Light {
  return !trace ? "plain" : isOnRoute ? "lit" : "dim";
}

function cardOf(graph: PageReader, name: string, { opened, trace }: View): Omit<DatasetCard, "handles"> {
  const dataset = graph.dataset(name) as Dataset;
  const onRoute = [...(trace?.route.get(name) ?? [])];
  const all = unique([...dataset.columns, ...onRoute]);
  const count = opened.get(name) ?? 0;
  const listed = new Set([
    ...onRoute.slice(0, ROUTE_COLUMNS_AT_FIRST + count),
    ...all.slice(0, Math.max(0, count - Math.max(0, onRoute.length - ROUTE_COLUMNS_AT_FIRST))),
  ]);
  const columnTrace = trace?.subject.column === null ? undefined : trace;
  return {
    dataset,
    light: lightOf(trace, trace?.route.has(name) ?? false),
    rows: all
      .filter((column) => listed.has(column))
      .map((column) => ({ column, light: lightOf(columnTrace, onRoute.includes(column)) })),
    hiddenColumns: all.length - listed.size,
    hiddenOnRoute: onRoute.filter((column) => !listed.has(column)).length,
    readsItself: graph.edgesBetween(name, name).some(({ kind }) => kind !== "reference"),
    madeBy: [
      ...groupBy(
        graph.stepsInto(name).filter(({ origin }) => origin === "declared"),
        doneBy,
      ),
    ]
      .map(([who, steps]) => `${who}: ${few(steps.map((step) => step.name ?? step.kind))}`)
      .join(". "),
  };
}

/** The route's own links, and one wire for each other pair of datasets. */
function wiresOf(graph: PageReader, { shown, trace }: View): Wire[] {
  const wires = new Map<string, Wire>();
  const joined = new Set<string>();
  const add = (from: Endpoint, to: Endpoint, edges: readonly GraphEdge[], light: Light): void => {
    const names = unique(
      edges.map(({ step }) => graph.step(step)).map((step) => step?.origin === "declared" && step.name),
    );
    const how = [...unique(edges.map(({ kind }) => kind)), ...names.filter(Boolean)].join(", ");
    const title = plain(`${endpointName(from)} → ${endpointName(to)}: ${how}`);
    const isColumnRoute = light === "lit" && trace?.subject.column !== null;
    const style = styleOf(graph, edges, isColumnRoute ? to : undefined);
    wires.set(JSON.stringify([keyOf(from), keyOf(to)]), { from, to, style, light, title });
    joined.add(JSON.stringify([from.dataset, to.dataset]));
  };
  for (const direction of DIRECTIONS) {
    for (const { from, to, edges } of trace?.walks[direction].links ?? []) {
      if (!shown.has(from.dataset) || !shown.has(to.dataset) || from.dataset === to.dataset) continue;
      if (direction === "upstream") add(to, from, edges, "lit");
      else add(from, to, edges, "lit");
    }
  }
  for (const target of shown) {
    for (const source of graph.neighbours(target, "upstream")) {
      if (!shown.has(source) || joined.has(JSON.stringify([source, target]))) continue;
      const edges = graph.edgesBetween(source, target);
      add({ dataset: source, column: null }, { dataset: target, column: null }, edges, lightOf(trace, false));
    }
  }
  return [...wires.values()];
}

/** `onColumnRoute` is the wire's end, where it is part of a column's route. */
function styleOf(graph: PageReader, edges: readonly GraphEdge[], onColumnRoute: Endpoint | undefined): WireStyle {
  // A step that does not say which columns it passes on may or may not pass this one.
  const firm = edges.filter(({ certain, opaque }) => certain && !(opaque && onColumnRoute));
  if (edges.some(({ step }) => graph.step(step)?.origin === "declared")) return "manual";
  if (firm.length === 0) return "uncertain";
  const carries = firm.some(({ kind }) => isValueKind(kind) || kind === "table");
  return carries && onColumnRoute?.column !== null ? "value" : "rows";
}

function breaksAt(graph: PageReader, dataset: string, { trace, gap: selected }: View): GapMark[] {
  const marks = graph.gapsAt(dataset).flatMap((gap) => {
    const met = DIRECTIONS.flatMap((side) => {
      const at = trace?.walks[side].gaps.find(({ id }) => id === gap.id)?.at.find((node) => node.dataset === dataset);
      return at ? { gap, side, column: at.column, isMet: true } : [];
    });
    if (met.length > 0) return met;
    if (gap !== selected && !(showsBetweenDatasets(gap.kind) && (isCut(gap) || !gap.onlyInWalks))) return [];
    const sides = gap.touches.flatMap((touch) => (touch.dataset === dataset ? (touch.hides ?? "downstream") : []));
    return unique(sides).map((side) => ({ gap, side, column: null, isMet: gap === selected }));
  });
  // A cut is no fault, so it never shares a mark with one.
  return [...groupBy(marks, ({ gap, side }) => `${side} ${isCut(gap)}`).values()].map((own) => {
    const sorted = own.toSorted((a, b) => Number(b.isMet) - Number(a.isMet));
    const { side, column, isMet } = sorted[0] as (typeof own)[number];
    const gaps = sorted.map(({ gap }) => gap) as [GraphGap, ...GraphGap[]];
    return { at: { dataset, column }, side, gaps, light: lightOf(trace, isMet) };
  });
}
