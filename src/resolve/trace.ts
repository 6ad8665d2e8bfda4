// Flattens a flow into the columns that it starts from.

import { combineKinds, type EdgeKind, isRowKind, isValueKind } from "../model/edge.ts";
import { Flow } from "./flow.ts";
import type { Origin } from "./table.ts";

export interface Trace {
  readonly origin: Origin;
  kind: EdgeKind;
  certain: boolean;
  path: string | null;
  except: readonly string[] | null;
  /** The expression nearest to the origin that gives it its kind, taken whole. */
  evidence: Flow;
}

const MAX_PATH_LIST = 200;

const BITS: Readonly<Record<EdgeKind, number>> = {
  identity: 1,
  transformation: 2,
  aggregation: 4,
  conditional: 8,
  window: 16,
  filter: 32,
  join: 64,
  group_by: 128,
  sort: 256,
  table: 512,
  reference: 1024,
};
const UNCERTAIN_SHIFT = 11;

interface Visit {
  readonly flow: Flow;
  readonly kind: EdgeKind;
  readonly certain: boolean;
  readonly except: readonly string[] | null;
  readonly evidence: Flow | null;
}

/**
 * Each origin comes back once for each kind, and once for all the value kinds together.
 * With `rows`, whatever only chooses rows (a scalar subquery's WHERE) is added to it instead.
 */
export function trace(root: Flow, rootKind: EdgeKind, rows: Flow | null = null): Trace[] {
  const traces: Trace[] = [];
  const stack: Visit[] = [{ flow: root, kind: rootKind, certain: true, except: null, evidence: null }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    const { flow, kind, evidence } = visit;
    const certain = visit.certain && flow.certain;
    let except = flow.except ? [...(visit.except ?? []), ...flow.except] : visit.except;
    if (flow.origin) {
      const ownKind = flow.path === null ? kind : combineKinds(kind, "transformation");
      record(traces, {
        origin: flow.origin,
        kind: ownKind,
        certain,
        path: flow.path,
        except,
        evidence: evidence ?? flow,
      });
      continue;
    }
    const bit = certain ? BITS[kind] : BITS[kind] << UNCERTAIN_SHIFT;
    if (flow.visitedBy !== traces) {
      flow.visitedBy = traces;
      flow.visitedAs = 0;
    } else if (flow.visitedAs & bit) {
      // A second route matters only if it brings a column that the first left out.
      except = common(flow.visitedExcept, except);
      if (except?.length === flow.visitedExcept?.length) continue;
    }
    flow.visitedAs |= bit;
    flow.visitedExcept = except;
    for (let at = flow.inputs.length - 1; at >= 0; at--) {
      const input = flow.inputs[at] as Flow;
      const hop = flow.kinds[at] as EdgeKind;
      const combined = combineKinds(kind, hop);
      if (rows && (isRowKind(hop) || hop === "table"))
        rows.add(sameEvidence(flow, certain).add(input, hop), "identity");
      else {
        const explains =
          combined === hop &&
          hop !== "identity" &&
          flow.span !== null &&
          !(combined === kind && encloses(evidence, flow));
        stack.push({ flow: input, kind: combined, certain, except, evidence: explains ? flow : evidence });
      }
    }
  }
  for (const { origin } of traces) origin.traces = null;
  return traces;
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

function record(traces: Trace[], found: Trace): void {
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
export function joinPaths(a: string | null, b: string | null): string | null {
  if (a === null || b === null || a.length > MAX_PATH_LIST) return null;
  return a.split(", ").includes(b) ? a : `${a}, ${b}`;
}

function common(a: readonly string[] | null, b: readonly string[] | null): readonly string[] | null {
  const shared = a && b ? a.filter((key) => b.includes(key)) : [];
  return shared.length > 0 ? shared : null;
}

/** The same flow, one hop deep. A variable holds this, so that a long script does not build an ever deeper graph. */
export function flatten(flow: Flow): Flow {
  const flat = new Flow();
  flat.transparent = flow.origin !== null;
  for (const { origin, kind, certain, path, except, evidence } of trace(flow, "identity")) {
    flat.add(Object.assign(new Flow(evidence.source, evidence.span, origin), { certain, path, except }), kind);
  }
  return flat;
}
