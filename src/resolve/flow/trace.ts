// Flattens a flow into the columns that it starts from.

import { combineKinds, EDGE_KINDS, type EdgeKind, isRowKind, isValueKind, type Mask } from "../../model/edge.ts";
import { Flow, NOTHING } from "./flow.ts";
import type { Origin } from "./table.ts";

export interface TracedOrigin {
  readonly origin: Origin;
  kind: EdgeKind;
  certain: boolean;
  path: string | null;
  except: readonly string[] | null;
  /** The expression nearest to the origin that gives it its kind, taken whole. */
  evidence: Flow;
}

const MAX_PATH_LIST = 200;

/** Past this depth a walk goes on from a list, so that a long chain of CTEs cannot overflow the stack. */
const MAX_DEPTH = 200;
const UNCERTAIN_SHIFT = EDGE_KINDS.length + 1;

function bitOf(kind: EdgeKind): number {
  return 1 << (kind === "implied" ? EDGE_KINDS.length : EDGE_KINDS.indexOf(kind));
}

type Visit = readonly [
  flow: Flow,
  kind: EdgeKind,
  certain: boolean,
  except: readonly string[] | null,
  evidence: Flow | null,
];

interface TraceOptions {
  /** Takes whatever only chooses rows, such as a scalar subquery's WHERE. */
  readonly rows?: Flow;
  /** Leaves out the origins that this statement has given an edge. */
  readonly unusedIn?: object;
  /** Goes no further than these. */
  readonly stopsAt?: readonly Flow["mask"][];
  /** Also gives the origins that stand for unknown values. */
  readonly withUnknowns?: boolean;
  /** Also gives the origins that are only `implied`. */
  readonly withImplied?: boolean;
}

/** Each origin comes back once for each kind, and once for all the value kinds together. */
export function trace(root: Flow, kind: EdgeKind, options?: TraceOptions): TracedOrigin[] {
  const tracer = new Tracer(options);
  tracer.visit(root, kind, true, null, null, 0);
  for (const visit of tracer.deferred) tracer.visit(...visit, 0);
  for (const { origin } of tracer.traces) origin.traces = null;
  return tracer.traces;
}

class Tracer {
  readonly traces: TracedOrigin[] = [];
  readonly deferred: Visit[] = [];
  private readonly rows: Flow | null;
  private readonly unusedIn: object | undefined;
  private readonly stopsAt: readonly Flow["mask"][] | undefined;
  private readonly withUnknowns: boolean;
  private readonly withImplied: boolean;

  constructor(options: TraceOptions | undefined) {
    this.rows = options?.rows ?? null;
    this.unusedIn = options?.unusedIn;
    this.stopsAt = options?.stopsAt;
    this.withImplied = options?.withImplied ?? false;
    this.withUnknowns = options?.withUnknowns ?? false;
  }

  visit(
    flow: Flow,
    kind: EdgeKind,
    certainAbove: boolean,
    exceptAbove: readonly string[] | null,
    evidence: Flow | null,
    depth: number,
  ): void {
    const { origin, path, inputs, kinds } = flow;
    const certain = certainAbove && flow.certain;
    let except = flow.except ? [...(exceptAbove ?? []), ...flow.except] : exceptAbove;
    if (origin) {
      if (origin.usedIn === this.unusedIn || (origin.gap && !this.withUnknowns)) return;
      const ownKind = path === null ? kind : combineKinds(kind, "transformation");
      record(this.traces, { origin, kind: ownKind, certain, path, except, evidence: evidence ?? flow });
      return;
    }
    if (flow.mask !== null && this.stopsAt?.includes(flow.mask)) return;
    if (depth === MAX_DEPTH) {
      this.deferred.push([flow, kind, certainAbove, exceptAbove, evidence]);
      return;
    }
    const bit = certain ? bitOf(kind) : bitOf(kind) << UNCERTAIN_SHIFT;
    if (flow.visitedBy !== this) {
      flow.visitedBy = this;
      flow.visitedAs = 0;
    } else if (flow.visitedAs & bit) {
      // A second route matters only if it brings a column that the first left out.
      except = common(flow.visitedExcept, except);
      if (except?.length === flow.visitedExcept?.length) return;
    }
    flow.visitedAs |= bit;
    flow.visitedExcept = except;
    for (let at = 0; at < inputs.length; at++) {
      const input = inputs[at] as Flow;
      const hop = kinds[at] as EdgeKind;
      if (hop === "identity") this.visit(input, kind, certain, except, evidence, depth + 1);
      else if (this.rows && (isRowKind(hop) || hop === "table" || hop === "implied"))
        this.rows.add(sameEvidence(flow, certain).add(input, hop), "identity");
      else if (hop !== "implied" || this.withImplied) {
        const combined = combineKinds(kind, hop);
        const explains = combined !== kind || (combined === hop && flow.span !== null && !encloses(evidence, flow));
        this.visit(input, combined, certain, except, explains ? flow.span && flow : evidence, depth + 1);
      }
    }
  }
}

/**
 * Tells how the value of each of a flow's traces is masked on its way. Where one route is masked and another is not,
 * the trace is given the open route as its evidence.
 */
export function masksIn(flow: Flow, masks: ReadonlySet<Mask>): (found: TracedOrigin) => Mask | undefined {
  const reached = (stopsAt: readonly Mask[]): Map<Origin, Flow> => {
    const origins = new Map<Origin, Flow>();
    for (const { origin, kind, evidence } of trace(flow, "identity", { stopsAt }))
      if (isValueKind(kind)) origins.set(origin, evidence);
    return origins;
  };
  const bare = reached(["hash", "summary"]);
  const unsummed = masks.has("hash") ? reached(["summary"]) : bare;
  return (found) => {
    const open = bare.get(found.origin);
    if (!open) return unsummed.has(found.origin) ? "hash" : "summary";
    if (!encloses(found.evidence, open)) found.evidence = open;
    return undefined;
  };
}

/** The origins that steer a value in such a way that they can be read back from it. */
export function recodedIn(flow: Flow): Set<Origin> {
  const traces = trace(flow, "identity", { stopsAt: ["hash", "summary", "steering"] });
  return new Set(traces.flatMap(({ origin, kind }) => (kind === "conditional" ? origin : [])));
}

export function encloses(outer: Flow | null, inner: Flow): boolean {
  if (!outer?.span || !inner.span || outer.source !== inner.source) return false;
  return outer.span.start <= inner.span.start && inner.span.end <= outer.span.end;
}

function sameEvidence(flow: Flow, certain: boolean): Flow {
  const copy = new Flow(flow.source, flow.span);
  copy.certain = certain;
  return copy;
}

function record(traces: TracedOrigin[], found: TracedOrigin): void {
  const { origin, kind } = found;
  const earlier = origin.traces?.find((other) => other.kind === kind || (isValueKind(kind) && isValueKind(other.kind)));
  if (!earlier) {
    traces.push(found);
    if (origin.traces) origin.traces.push(found);
    else origin.traces = [found];
    return;
  }
  if (found.certain !== earlier.certain ? found.certain : combineKinds(earlier.kind, kind) !== earlier.kind) {
    earlier.kind = kind;
    earlier.evidence = found.evidence;
  }
  earlier.certain ||= found.certain;
  earlier.path = joinPaths(earlier.path, found.path);
  earlier.except = common(earlier.except, found.except);
}

/** Null, the whole column, where either is null or the list grows too long to read. */
function joinPaths(a: string | null, b: string | null): string | null {
  if (a === null || b === null || a.length > MAX_PATH_LIST) return null;
  return a.split(", ").includes(b) ? a : `${a}, ${b}`;
}

function common(a: readonly string[] | null, b: readonly string[] | null): readonly string[] | null {
  if (!a || !b) return null;
  const shared = a.filter((key) => b.includes(key));
  return shared.length > 0 ? shared : null;
}

/** The same flow, one hop deep. A variable holds this, so that a long script does not build an ever deeper graph. */
export function flatten(flow: Flow): Flow {
  const flat = new Flow();

  for (const { origin, kind, certain, path, except, evidence } of trace(flow, "identity", {
    withUnknowns: true,
    withImplied: true,
  })) {
    flat.add(Object.assign(new Flow(evidence.source, evidence.span, origin), { certain, path, except }), kind);
  }
  // A copy of one column, or of a star, still has its fields.
  flat.transparent = flat.kinds.every((kind) => kind === "identity" || !isValueKind(kind));
  return flat.inputs.length > 0 ? flat : NOTHING;
}
