// The graph's nodes, gathered from every input's uses of them.

import { meaningOf } from "../../model/bound-keys.ts";
import { getOrAdd, groupBy } from "../../model/collections.ts";
import {
  type ColumnNotes,
  type Constraint,
  type DataFacts,
  type Dataset,
  type DatasetRef,
  distinct,
  hasDottedName,
  isComplete,
  type Removal,
  type Steer,
} from "../../model/dataset.ts";
import { obscured } from "../../model/digest.ts";
import { STAR } from "../../model/edge.ts";
import { isResourceKey } from "../../model/input.ts";
import { roleOf } from "../../model/keys.ts";
import { SuffixIndex } from "../../model/names.ts";
import type { Usage } from "../../model/runs.ts";
import type { DatasetOrder } from "../../model/timeline.ts";
import { type Definitions, type LinkedInput, placeIn } from "./definitions.ts";
import { isUnqualified } from "./scopes.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Node extends DataFacts {
  readonly key: string;
  name: string;
  readonly scope?: string | undefined;
  kind: string;
  defined: readonly string[];
  /** Columns that steps name. */
  readonly used: string[];
  readAt?: Place | undefined;
  filled: boolean;
  /** Where a one-off INSERT of constants gave it rows. */
  typedInAt?: Place;
  usage?: Usage;
  constraints?: Constraint[];
  removals?: Removal[];
  steers?: Steer[];
  partitions?: string[];
  order?: DatasetOrder;
  source?: true;
  owner?: string | undefined;
  description?: string | undefined;
  tags?: readonly string[] | undefined;
  columnNotes?: Record<string, ColumnNotes>;
}

export class Nodes {
  /** Every key, partial ones too. */
  readonly byKey = new Map<string, Node>();
  readonly all: Node[] = [];
  /** Dotted names, in lower case. */
  readonly index = new SuffixIndex<Node>();
  private readonly dottedNames: [string, Node][] = [];
  private obscuredIndex: SuffixIndex<Node> | undefined;
  private readonly shownNames = new Set<string>();
  private readonly definitions: Definitions;

  /** `inputs` are in the order of their paths, so that the result does not depend on the order of scans. */
  constructor(inputs: readonly LinkedInput[], definitions: Definitions) {
    this.definitions = definitions;
    const refs = new Map<string, DatasetRef>();
    for (const { facts } of inputs) {
      // The spelling where a table is created is the one to show.
      const created = new Set(facts.events.map(({ dataset }) => dataset));
      for (const use of facts.datasets) if (!refs.has(use.key) || created.has(use.key)) refs.set(use.key, use);
    }
    const { resources } = definitions.names;
    for (const key of [...refs.keys()]) {
      const claim = resources.claimOf(key);
      const ref = claim && (resources.homeOf(claim) ?? claim.resource);
      if (ref) refs.set(ref.key, ref);
    }
    // Of two datasets with one name, the table keeps it.
    const rank = (key: string): number => (!hasDottedName({ key }) ? 2 : Number(isResourceKey(key)));
    const ranked = groupBy([...refs.keys()].sort().reverse(), rank);
    const keys = [0, 1, 2].flatMap((place) => ranked.get(place) ?? []);
    const owners = new Map(keys.map((key) => [key, definitions.names.nodeOf(key)]));
    const own = keys.filter((key) => owners.get(key) === key).map((key) => refs.get(key) as DatasetRef);
    const namesakes = groupBy(own, ({ name }) => name.toLowerCase());
    for (const ref of own) {
      const needsScope = isUnqualified(ref.name) || (namesakes.get(ref.name.toLowerCase())?.length ?? 0) > 1;
      this.add(ref, needsScope ? meaningOf(ref.key)?.scope : undefined);
    }
    // A file that is held, and gone, may still be bound to a table that has left the graph.
    for (const [key, owner] of owners) this.byKey.set(key, this.add({ ...(refs.get(key) as DatasetRef), key: owner }));
    for (const input of inputs) {
      for (const use of input.facts.datasets) {
        const node = this.byKey.get(use.key) as Node;
        if (use.kind === "view" || use.kind === "ephemeral") node.kind = use.kind;
        if (use.readAt !== undefined) node.readAt ??= placeIn(input, use.readAt);
        node.filled ||= use.filled ?? false;
        for (const column of use.columns) node.used.push(column);
      }
    }
  }

  /** Every node that an `obscured` name could be. */
  mentionedAs(name: string): Node[] {
    this.obscuredIndex ??= new SuffixIndex(this.dottedNames.map(([dotted, node]) => [obscured(dotted), node]));
    return this.obscuredIndex.related(name);
  }

  add({ name, key, kind }: DatasetRef, scope?: string): Node {
    return getOrAdd(this.byKey, key, () => {
      const scoped = scope === undefined ? name : `${scope}/${name}`;
      let shown = scoped;
      for (let tries = 1; this.shownNames.has(shown); tries++)
        shown = `${scoped} (${tries > 1 ? tries : roleOf(key) === "export" ? "exported" : kind})`;
      const node: Node = {
        key,
        name: shown,
        scope,
        kind,
        defined: this.definitions.columns(key) ?? [],
        used: [],
        filled: false,
      };
      this.shownNames.add(shown);
      this.all.push(node);
      if (hasDottedName(node)) {
        this.index.add(name.toLowerCase(), node);
        if (scope !== undefined) this.index.addWhole(scoped.toLowerCase(), node);
        this.dottedNames.push([name.toLowerCase(), node]);
        this.obscuredIndex = undefined;
      }
      return node;
    });
  }
}

export function columnsOf({ defined, used }: Node): string[] {
  if (isComplete(defined)) return [...defined];
  return distinct([...defined, ...used]).filter((column) => column !== STAR);
}

export function toDataset(node: Node): Dataset {
  const { name, kind, source, owner, description, tags, columnNotes, usage } = node;
  return {
    name,
    kind,
    scope: node.scope,
    columns: columnsOf(node),
    columnsKnown: isComplete(node.defined),
    source,
    owner,
    description,
    tags,
    columnNotes,
    usage,
    data: node.data,
    rules: node.rules,
    receipt: node.receipt,
    recordedAs: node.recordedAs,
    constraints: node.constraints,
    removals: node.removals,
    steers: node.steers,
    partitions: node.partitions,
    order: node.order,
  };
}
