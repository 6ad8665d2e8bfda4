// An edge inside a link's JSON: a run of numbers, since there are millions and their names would outweigh them.

import { groupBy } from "../model/collections.ts";
import { EDGE_KINDS, type EdgeFacts, type EdgeKind, type Every } from "../model/edge.ts";
import type { InputEdge, InputStep } from "../model/input.ts";
import { renamedFacts, type StepFacts } from "../model/step.ts";
import { damage, parseStored } from "./json.ts";

export interface PackedStep {
  readonly id: string;
  readonly details: string;
  /** Apart from `details`, since they are many times as long and few questions need them. */
  readonly facts: string | undefined;
  readonly links: readonly (readonly [source: string, target: string, edges: string])[];
}

/** The fields that few edges have: all that have no place in a row. */
type Extra = Omit<
  EdgeFacts,
  "kind" | "certain" | "assumed" | "opaque" | "starred" | "masked" | "recodes" | "expression" | "digest" | "line"
>;

/**
 * Each distinct column, expression and extra is stored once, and referred to by its place. Place 0 is null.
 * Format 2 adds a list with each row's digest, where any has one.
 */
type PackedEdges = [values: (string | null | Extra)[], rows: number[], digests?: number[]];

/** From, to, kind with flags, line, expression, extra. The order of EDGE_KINDS is part of the store's format. */
const ROW_LENGTH = 6;
const KIND_MASK = 15;
const [UNCERTAIN, ASSUMED, OPAQUE, STARRED, HASHED, SUMMED, RECODES] = [16, 32, 64, 128, 256, 512, 1024];

export function packStep({ id, edges, facts, ...details }: InputStep): PackedStep {
  const links = [...groupBy(edges, ({ from }) => from.dataset)].flatMap(([source, leaving]) =>
    Array.from(
      groupBy(leaving, ({ to }) => to.dataset),
      ([target, between]) => [source, target, packEdges(between)] as const,
    ),
  );
  // Facts name the same few datasets many times, so each is stored as its place among the step's reads.
  const places = new Map(details.reads.map((key, at) => [key, `(${at})`]));
  const placed = facts && renamedFacts(facts, (key) => places.get(key) ?? key);
  return { id, details: JSON.stringify(details), facts: JSON.stringify(placed), links };
}

/** `nameOf` gives the dataset that a key stands for. */
export function unpackFacts(packed: string, reads: readonly string[], nameOf: (key: string) => string): StepFacts {
  const keys = new Map(reads.map((key, at) => [`(${at})`, key]));
  return renamedFacts(parseStored(packed), (place) => nameOf(keys.get(place) ?? place));
}

export function packEdges(edges: readonly InputEdge[]): string {
  const [values, rows]: PackedEdges = [[null], []];
  const places = new Map<string, number>();
  const placeOf = (text: string | null | undefined): number => {
    if (text === null || text === undefined) return 0;
    if (!places.has(text)) places.set(text, values.push(text) - 1);
    return places.get(text) as number;
  };
  for (const edge of edges) {
    const { from, to, line = 0, expression, path, except, scaling } = edge;
    const extra =
      path !== undefined || except || scaling ? values.push({ path, except, scaling } satisfies Every<Extra>) - 1 : 0;
    rows.push(placeOf(from.column), placeOf(to.column), flagsOf(edge), line, placeOf(expression), extra);
  }
  const digests = edges.map(({ digest = 0 }) => digest);
  return JSON.stringify(digests.some(Boolean) ? [values, rows, digests] : [values, rows]);
}

function flagsOf({ kind, certain, assumed, opaque, starred, masked, recodes }: EdgeFacts): number {
  return (
    EDGE_KINDS.indexOf(kind) |
    (certain ? 0 : UNCERTAIN) |
    (assumed ? ASSUMED : 0) |
    (opaque ? OPAQUE : 0) |
    (starred ? STARRED : 0) |
    (recodes ? RECODES : 0) |
    (masked === undefined ? 0 : masked === "hash" ? HASHED : SUMMED)
  );
}

export function unpackEdges(packed: string, source: string, target: string): InputEdge[] {
  const [values, rows, digests] = parseStored<PackedEdges>(packed);
  const valueAt = (at: number): string | null => {
    const value = values[rows[at] as number];
    if (value === undefined) throw damage("A stored edge refers to nothing");
    return value as string | null;
  };
  const edges: InputEdge[] = [];
  for (let at = 0; at < rows.length; at += ROW_LENGTH) {
    const flags = rows[at + 2] as number;
    const extra = valueAt(at + 5) as Extra | null;
    edges.push({
      from: { dataset: source, column: valueAt(at) },
      to: { dataset: target, column: valueAt(at + 1) },
      kind: EDGE_KINDS[flags & KIND_MASK] as EdgeKind,
      expression: valueAt(at + 4) ?? undefined,
      digest: digests?.[edges.length] || undefined,
      line: rows[at + 3] || undefined,
      certain: !(flags & UNCERTAIN),
      assumed: flags & ASSUMED ? true : undefined,
      opaque: flags & OPAQUE ? true : undefined,
      starred: flags & STARRED ? true : undefined,
      masked: flags & HASHED ? "hash" : flags & SUMMED ? "summary" : undefined,
      recodes: flags & RECODES ? true : undefined,
      path: extra?.path,
      except: extra?.except,
      scaling: extra?.scaling,
    } satisfies Every<InputEdge>);
  }
  return edges;
}
