// Where a value comes from, as a graph that is shared between its uses. A CTE that is used twice is not copied, so
// the cost stays linear; `trace.ts` flattens the graph once for each column that is written.

import { type EdgeKind, isValueKind, type Mask, STAR } from "../../model/edge.ts";
import type { InputGap } from "../../model/input.ts";
import type { Identifier, Span } from "../../sql/ast.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import type { Relation } from "./relation.ts";
import { Origin, Table, UNKNOWN } from "./table.ts";

const NO_INPUTS: never[] = [];

export class Flow {
  /** Set on a leaf. */
  readonly origin: Origin | null;
  inputs: Flow[] = NO_INPUTS;
  /** How each input takes part. */
  kinds: EdgeKind[] = NO_INPUTS;
  /** The SQL that is its evidence. */
  source: SqlText | null;
  span: Span | null;
  certain = true;
  /** A leaf's field inside its column. */
  path: string | null = null;
  /** Columns, in lower case, that a star below does not bring. */
  except: readonly string[] | null = null;
  /** The fields of a struct or a whole row. */
  shape: Relation | null = null;
  /** Its value is one of its inputs', or a list of them, so a field of it is that field of theirs. */
  transparent = false;
  /** Its inputs' values cannot be read back from it. Under `steering` they only choose among other values. */
  mask: Mask | "steering" | null = null;
  fields: Map<string, readonly [Identifier, Flow]> | null = null;

  /** Marks of the running trace. */
  visitedBy: object | null = null;
  visitedAs = 0;
  visitedExcept: readonly string[] | null = null;

  constructor(source: SqlText | null = null, span: Span | null = null, origin: Origin | null = null) {
    this.source = source;
    this.span = span;
    this.origin = origin;
  }

  add(input: Flow, kind: EdgeKind): this {
    if (input === NOTHING) return this;
    if (this.inputs === NO_INPUTS) {
      this.inputs = [input];
      this.kinds = [kind];
    } else {
      this.inputs.push(input);
      this.kinds.push(kind);
    }
    return this;
  }
}

/** A constant. */
export const NOTHING = new Flow();

const UNKNOWN_TABLE = new Table(UNKNOWN, UNKNOWN, "stand-in");

/** A value that could not be worked out. The gap touches every column that it reaches. */
export function unknownFlow(gap: InputGap, countsOnlyAlone = false): Flow {
  return new Flow(null, null, Object.assign(new Origin(UNKNOWN_TABLE, ""), { gap, countsOnlyAlone }));
}

/** A value that passes on its inputs' fields. */
export function carrier(source: SqlText | null = null, span: Span | null = null): Flow {
  const flow = new Flow(source, span);
  flow.transparent = true;
  return flow;
}

export function either(flows: readonly Flow[]): Flow {
  if (flows.length <= 1) return flows[0] ?? NOTHING;
  const merged = carrier();
  for (const flow of flows) merged.add(flow, "identity");
  return merged;
}

export function uncertain(flow: Flow): Flow {
  const doubted = carrier().add(flow, "identity");
  doubted.certain = false;
  return doubted;
}

export function excluding(flow: Flow, keys: readonly string[]): Flow {
  if (keys.length === 0) return flow;
  const narrowed = carrier().add(flow, "identity");
  narrowed.except = keys;
  return narrowed;
}

/** Adds an arm to a union that may already have been read from, as a recursive CTE has. */
export function addArm(union: Flow, arm: Flow): void {
  union.add(arm, "identity");
  for (const [name, known] of [...(union.fields?.values() ?? [])]) known.add(field(arm, name, null, null), "identity");
}

/** A field of a value. The column `name` of a star is its field too. */
export function field(of: Flow, name: Identifier, source: SqlText | null, span: Span | null): Flow {
  // A work list, because a chain of unions can be thousands long.
  const unfilled: [Flow, Flow][] = [];
  const step = (flow: Flow): Flow => {
    if (flow === NOTHING || flow.except?.includes(name.key)) return NOTHING;
    if (flow.origin) return leafField(flow, flow.origin, name, source, span);
    if (flow.shape) {
      const { wildcards } = flow.shape;
      const named = flow.shape.named(name, source, span);
      // A cast or a declared type may have renamed the fields, so the value could be any of them.
      return (
        named ??
        (wildcards.length > 0
          ? either(wildcards.map((star) => step(star.flow)))
          : uncertain(new Flow().add(flow, "identity")))
      );
    }
    if (!flow.transparent) return new Flow(source, span).add(flow, "transformation");
    const known = flow.fields?.get(name.key);
    if (known) return known[1];
    const found = carrier(flow.source, flow.span);
    found.certain = flow.certain;
    flow.fields ??= new Map();
    flow.fields.set(name.key, [name, found]);
    unfilled.push([flow, found]);
    return found;
  };
  const result = step(of);
  for (const [flow, found] of unfilled) {
    flow.inputs.forEach((input, at) => {
      const kind = flow.kinds[at] as EdgeKind;
      found.add(isValueKind(kind) ? step(input) : input, kind);
    });
  }
  return result;
}

function leafField(leaf: Flow, origin: Origin, name: Identifier, source: SqlText | null, span: Span | null): Flow {
  if (origin.column === null) return leaf;
  const isStar = origin.column === STAR;
  const found = new Flow(
    source ?? leaf.source,
    span ?? leaf.span,
    isStar ? origin.table.origin(name.name, name.key) : origin,
  );
  if (!isStar) found.path = leaf.path === null ? name.name : `${leaf.path}.${name.name}`;
  found.certain = leaf.certain;
  return found;
}

/** The fields that a value is known to have, looking through whatever only passes it on. */
export function shapeOf(flow: Flow): Relation | null {
  const seen = new Set<Flow>([flow]);
  for (const current of seen) {
    if (current.shape) return current.shape;
    if (!current.transparent) continue;
    current.inputs.forEach((input, at) => {
      if (isValueKind(current.kinds[at] as EdgeKind)) seen.add(input);
    });
  }
  return null;
}
