// Places a scene from left to right. dagre orders the boxes, and the wires run only through the lanes that it leaves.

import { Graph, layout } from "@dagrejs/dagre";
import { getOrAdd, unique } from "../../model/collections.ts";
import type { Endpoint } from "../../model/edge.ts";
import { FOOTER_HEIGHT, HANDLE_HEIGHT, type SizedBreak, type SizedCard, sizeBreak, sizeCard } from "./measure.ts";
import type { Scene, Wire } from "./scene.ts";

const SPACING = { rankdir: "LR", ranksep: 46, nodesep: 20, edgesep: 10, marginx: 24, marginy: 24 } as const;
/** Keeps the wire that closes a cycle off the one that opens it. */
const RETURN_OFFSET = 7;
/** A point on the first bend, short of its middle, which is where wires cross. */
const BADGE_AT = { x: 0.37, y: 0.26 };
/** The level stretch of wire beside a gap's mark, where the break is drawn clear of other wires. */
const STUB = 26;
/** A tall picture gets more room between its ranks, up to a window's shape, so that steep wires stay apart. */
const SPREAD = { aspect: 1.35, most: 110 };

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Course {
  readonly path: string;
  /** Where its badge or its break goes. */
  readonly badge: Point;
}

export type PlacedCard = SizedCard & Point;
export type PlacedBreak = SizedBreak & Point & Course;

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly cards: readonly PlacedCard[];
  readonly wires: readonly (Wire & Course)[];
  readonly breaks: readonly PlacedBreak[];
}

export function layOut(scene: Scene): Layout {
  const [cards, breaks] = [scene.cards.map(sizeCard), scene.breaks.map(sizeBreak)];
  const boxes = [...cards, ...breaks];
  // dagre keeps nodes in plain objects, so a user's name, such as `__proto__`, is never an id.
  const ids = new Map(cards.map(({ dataset }, at) => [dataset.name, at]));
  const idOf = ({ dataset }: Endpoint): number => ids.get(dataset) as number;
  const graph = new Graph().setGraph({ ...SPACING });
  for (const [id, box] of [...boxes.entries()].reverse()) {
    const hanging = "handles" in box && box.handles.length > 0 ? HANDLE_HEIGHT - 3 : 0;
    graph.setNode(`n${id}`, { width: box.width + ("gaps" in box ? STUB : 0), height: box.height + hanging });
  }
  // In one order whatever is selected, so that a click does not shuffle the cards.
  const pairs = scene.wires.map(({ from, to }) => [idOf(from), idOf(to)] as const);
  for (const [source, target] of pairs.sort((a, b) => a[1] - b[1] || a[0] - b[0]))
    graph.setEdge(`n${source}`, `n${target}`, {});
  for (const [at, mark] of breaks.entries()) {
    const [own, card] = [`n${cards.length + at}`, `n${idOf(mark.at)}`];
    graph.setEdge(mark.side === "upstream" ? own : card, mark.side === "upstream" ? card : own, { weight: 8 });
  }
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const ranks = unique(boxes.map((_, id): number => graph.node(`n${id}`).x)).sort((a, b) => a - b);
  const spread = Math.round(Math.max(0, Math.min(SPREAD.most, (height * SPREAD.aspect - width) / ranks.length)));
  const spreadOut = <At extends Point>(at: At): At => ({ ...at, x: at.x + ranks.indexOf(at.x) * spread });
  const nodeAt = (id: number): Box => spreadOut(graph.node(`n${id}`));
  const halfWidths = new Map<number, number>();
  for (const { x, width } of boxes.map((_, id) => nodeAt(id)))
    halfWidths.set(x, Math.max(halfWidths.get(x) ?? 0, width / 2));
  // Every card of a rank takes the widest one's width, so their edges line up.
  const placed = cards.map((card, id): PlacedCard => {
    const { x, y, height } = nodeAt(id);
    const half = halfWidths.get(x) as number;
    return { ...card, x: x - half, y: y - height / 2, width: 2 * half };
  });
  const portOf = (end: Endpoint): Point => ({ x: nodeAt(idOf(end)).x, y: portY(placed[idOf(end)] as PlacedCard, end) });

  const lanes = new Map<string, Point[]>();
  const wires = scene.wires.map((wire) => {
    const [source, target] = [`n${idOf(wire.from)}`, `n${idOf(wire.to)}`];
    const between = getOrAdd(lanes, source + target, () =>
      (graph.edge(source, target).points as Point[])
        .slice(1, -1)
        .filter(({ x }) => ranks.includes(x))
        .map(spreadOut),
    );
    return { ...wire, ...course([portOf(wire.from), ...between, portOf(wire.to)], halfWidths) };
  });
  const marks = breaks.map((mark, at): PlacedBreak => {
    const { x, y } = nodeAt(cards.length + at);
    const [half, port] = [halfWidths.get(x) as number, portOf(mark.at)];
    const isLeft = mark.side === "upstream";
    const [edge, inward] = isLeft ? [x + half, -1] : [x - half, 1];
    const { path } = course(isLeft ? [{ x, y }, port] : [port, { x, y }], halfWidths);
    return {
      ...mark,
      x: edge + inward * STUB - (isLeft ? mark.width : 0),
      y: y - mark.height / 2,
      path: `${path}M${edge} ${y}h${inward * STUB}`,
      badge: { x: edge + inward * STUB * 0.3, y },
    };
  });
  return { width: width + spread * (ranks.length - 1), height, cards: placed, wires, breaks: marks };
}

function portY(card: PlacedCard, { column }: Endpoint): number {
  if (column === null) return card.y + card.headerHeight / 2;
  const row = card.rows.find((each) => each.column === column);
  return card.y + (row ? row.top + row.height / 2 : card.height - FOOTER_HEIGHT / 2);
}

/** Each stop is at the centre of a rank. The wire is level through ranks, and bends only between them. */
function course(stops: readonly Point[], halfWidths: ReadonlyMap<number, number>): Course {
  const heading = Math.sign((stops.at(-1) as Point).x - (stops[0] as Point).x);
  const side = ({ x, y }: Point, sign: number): Point => ({
    x: x + sign * heading * (halfWidths.get(x) as number),
    y: y + (heading < 0 ? RETURN_OFFSET : 0),
  });
  const bends = stops.slice(1).map((stop, at) => {
    const [start, end] = [side(stops[at] as Point, 1), side(stop, -1)];
    // The last bend ends early, so that the arrowhead sits on a level stretch.
    const level = end.x - (at === stops.length - 2 ? heading * 7 : 0);
    const bend = (start.x + level) / 2;
    const badge = { x: start.x + (level - start.x) * BADGE_AT.x, y: start.y + (end.y - start.y) * BADGE_AT.y };
    const curve = `C${bend} ${start.y} ${bend} ${end.y} ${level} ${end.y}H${end.x}`;
    return { path: `${at === 0 ? "M" : "L"}${start.x} ${start.y}${curve}`, badge };
  });
  return { path: bends.map(({ path }) => path).join(""), badge: (bends[0] as Course).badge };
}
