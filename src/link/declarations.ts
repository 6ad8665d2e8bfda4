// Matching what lineage.yaml says to the scanned graph.

import { unique } from "../model/collections.ts";
import { isComplete, spelling } from "../model/dataset.ts";
import type { Direction } from "../model/gap.ts";
import { endsWithParts, SuffixIndex } from "../model/names.ts";
import { redact } from "../model/secrets.ts";
import { closest } from "../model/spelling.ts";
import type { Config } from "../sources/manual/config.ts";
import type { GapList } from "./gap-list.ts";
import type { Node, Nodes, Place } from "./nodes.ts";
import { hasPathSuffix, matchesPattern } from "./patterns.ts";

export class Declarations {
  readonly nodes: Nodes;
  readonly gaps: GapList;
  private readonly configs: readonly Config[];
  /** Every dataset name that the configs write, in lower case. */
  private readonly written: SuffixIndex<string>;
  /** The nodes that no SQL names. */
  private readonly added = new Set<Node>();

  constructor(configs: readonly Config[], nodes: Nodes, gaps: GapList) {
    this.configs = configs;
    this.nodes = nodes;
    this.gaps = gaps;
    const names = configs.flatMap(({ datasets, steps }) => [
      ...Object.keys(datasets).filter((name) => !name.includes("*")),
      ...steps.flatMap(({ reads, writes }) => [...reads, ...writes]),
    ]);
    this.written = new SuffixIndex(unique(names.map((name) => name.toLowerCase())).map((name) => [name, name]));
  }

  /** The datasets that a written name could be. A step that reads a file means the one that was exported. */
  find(written: string, use: "read" | "write" | "note"): Node[] {
    const name = redact(written);
    const dotted = this.nodes.index.matches(name.toLowerCase()).filter((node) => !this.isContested(node, name));
    const exact = dotted.filter((node) => endsWithParts(node.name, name));
    if (dotted.length > 0) return dotted.length > 1 && exact.length === 1 ? exact : dotted;
    const others = this.nodes.all.filter((node) => hasPathSuffix(node, name));
    const preferred = others.filter(({ key }) => !key.startsWith(use === "read" ? "import:" : "export:"));
    return use !== "note" && preferred.length > 0 ? preferred : others;
  }

  /** The one dataset that a name means. Failing that a new one, which stays apart. */
  findOrAdd(written: string, use: "read" | "write", kind: string, place: Place): Node {
    const found = this.find(written, use);
    if (found.length === 1) return found[0] as Node;
    const name = redact(written);
    const node = this.nodes.add({ name, key: name.toLowerCase(), kind });
    this.added.add(node);
    if (found.length > 1) noteAmbiguousName(this.gaps, node, found, place);
    return node;
  }

  /** Call it once every declared dataset has been added. */
  noteContestedNames(): void {
    for (const node of this.nodes.all) {
      const claims = this.claimsOn(node).flatMap((name) => this.nodes.byKey.get(name) ?? []);
      const declaredOnly = claims.filter((claim) => this.added.has(claim));
      if (claims.length > 1 && declaredOnly.length > 0) noteAmbiguousName(this.gaps, node, claims, node.readAt);
    }
  }

  /** `crm.orders` and `dw.orders` are two tables, so neither can be taken for the SQL's plain `orders`. */
  private isContested(node: Node, name: string): boolean {
    return name.length > node.name.length && this.claimsOn(node).length > 1;
  }

  /** The fullest written names that end in a node's. */
  private claimsOn(node: Node): string[] {
    const own = node.name.toLowerCase();
    const fuller = this.written.related(own).filter((name) => name.length > own.length);
    return fuller.filter((name) => !fuller.some((other) => other !== name && endsWithParts(other, name)));
  }

  /** Datasets that only lineage.yaml knows: those given a kind. */
  addDeclaredDatasets(): void {
    for (const config of this.configs) {
      for (const [name, { kind }] of Object.entries(config.datasets)) {
        if (kind && !name.includes("*"))
          this.findOrAdd(name, "write", kind, { file: config.path, line: config.lineOf("datasets", name) });
      }
    }
  }

  isSource(node: Pick<Node, "name" | "key">): boolean {
    return this.configs.some(({ sources }) => sources.some((pattern) => matchesPattern(node, pattern)));
  }

  /** The column as its dataset spells it. One that the dataset is known not to have is a gap. */
  columnOf(node: Node, column: string, place: Place): string {
    const known = spelling(node.defined, column);
    if (known === undefined && isComplete(node.defined)) {
      this.gaps.add([node.key, column], {
        kind: "stale-declaration",
        message: `${node.name} has no column ${column}`,
        fix: `${didYouMean(column, node.defined)}Correct the declaration, or remove it.`,
        ...place,
        touches: [{ dataset: node, column }],
      });
    }
    const spelled = known ?? spelling(node.used, column) ?? column;
    node.used.push(spelled);
    return spelled;
  }

  noteUnknownDataset(name: string, place: Place, affected: readonly (readonly [Node, Direction])[]): void {
    const others = this.nodes.all.map((node) => node.name).filter((other) => other !== name);
    // Where a step misspells what it reads, the table that it meant would otherwise look unused.
    const [nearest] = affected.length > 0 ? closest(name, others, 1) : [];
    const meant = this.nodes.all.filter((node) => node.name === nearest).map((node) => [node, "downstream"] as const);
    this.gaps.add([name], {
      kind: "stale-declaration",
      message: `Nothing that was scanned or declared is called ${redact(name)}`,
      fix: `${didYouMean(name, others)}Correct the name or, if it is outside the scanned SQL, list it under \`sources\` or give it a \`kind\` under \`datasets\`.`,
      ...place,
      touches: [...affected, ...meant].map(([dataset, hides]) => ({ dataset, hides })),
    });
  }
}

export function noteAmbiguousName(
  gaps: GapList,
  node: Node,
  candidates: readonly Node[],
  place: Place | undefined,
): void {
  gaps.add([node.key], {
    kind: "ambiguous-name",
    message: `${node.name} could be ${unique(candidates.map(({ name }) => name))
      .sort()
      .join(" or ")}`,
    fix: "Write the name in full, or set `defaults` (database, schema) in lineage.yaml.",
    ...place,
    touches: [
      { dataset: node },
      ...candidates.map((dataset) => ({ dataset, hides: node.filled ? undefined : ("downstream" as const) })),
    ],
  });
}

function didYouMean(typed: string, names: readonly string[]): string {
  const [nearest] = closest(typed, names, 1);
  return nearest === undefined ? "" : `Did you mean ${nearest}? `;
}
