// Matching what the files of declarations say to the scanned graph.

import { unique } from "../../model/collections.ts";
import { hasDottedName, isComplete, spelling } from "../../model/dataset.ts";
import type { Touch } from "../../model/gap.ts";
import { roleOf } from "../../model/keys.ts";
import { listed } from "../../model/listed.ts";
import { endsWithParts, SuffixIndex } from "../../model/names.ts";
import { closest } from "../../model/spelling.ts";
import type { Config } from "../../project/declarations/config.ts";
import { hasFileEnding } from "../../project/declarations/grain.ts";
import { tidied } from "../../project/declarations/rows.ts";
import { mentionsIn, type WrittenStep, writtenSteps } from "../../project/declarations/steps.ts";
import { redact } from "../../text/secrets/redact.ts";
import type { GapList } from "../gaps/gap-list.ts";
import { columnsOf, type Node, type Nodes, type Place } from "../names/nodes.ts";
import { hasPathSuffix, matchesPattern } from "./patterns.ts";

/** Each search for a near name goes through every dataset, so in a large graph only the first wrong names get one. */
const MOST_SEARCHES = 10;
const FEW_DATASETS = 300;
const MOST_NAMED = 4;

export class Declarations {
  readonly nodes: Nodes;
  readonly gaps: GapList;
  readonly steps: readonly WrittenStep[];
  private readonly configs: readonly Config[];
  /** Every dataset name that the configs write, in lower case. */
  private readonly written: SuffixIndex<string>;
  /** The nodes that no SQL names. */
  private readonly added = new Set<Node>();
  /** Those of them that stand for a name which is wrong, or fits several. */
  private readonly misspelt = new Set<Node>();
  private readonly ambiguous = new Set<Node>();

  private searches = 0;

  constructor(configs: readonly Config[], nodes: Nodes, gaps: GapList) {
    this.configs = configs;
    this.nodes = nodes;
    this.gaps = gaps;
    this.steps = writtenSteps(configs, () =>
      nodes.all.map((node) => ({ name: node.name, columns: columnsOf(node), isPath: !hasDottedName(node) })),
    );
    const names = [
      ...configs.flatMap(({ datasets }) => Object.keys(datasets).filter((name) => !name.includes("*"))),
      ...this.steps.flatMap((step) => mentionsIn(step).map(({ dataset }) => dataset)),
    ];
    this.written = new SuffixIndex(unique(names.map((name) => name.toLowerCase())).map((name) => [name, name]));
  }

  /** The datasets that a written name could be. A step that reads a file means the one that was exported. */
  find(written: string, use: "read" | "write" | "note"): Node[] {
    const name = tidied(redact(written));
    const dotted = this.nodes.index.matches(name.toLowerCase()).filter((node) => !this.isContested(node, name));
    const exact = dotted.filter((node) => endsWithParts(node.name, name));
    if (dotted.length > 0) return dotted.length > 1 && exact.length === 1 ? exact : dotted;
    const others = this.nodes.all.filter((node) => hasPathSuffix(node, name));
    const preferred = others.filter(({ key }) => roleOf(key) !== (use === "read" ? "import" : "export"));
    const fitting = use !== "note" && preferred.length > 0 ? preferred : others;
    // `a.csv` has no fuller spelling that would tell it from `old/a.csv`.
    const whole = fitting.filter(({ key }) => key.slice(key.indexOf(":") + 1) === name);
    return whole.length > 0 ? whole : fitting;
  }

  /** The one dataset that a name means. Failing that a new one, which stays apart. */
  findOrAdd(written: string, use: "read" | "write", kind: string, place: Place): Node {
    const found = this.find(written, use);
    if (found.length === 1) return found[0] as Node;
    const name = tidied(redact(written));
    const node = this.nodes.add({ name, key: name.toLowerCase(), kind });
    this.added.add(node);
    if (found.length > 1 && !this.ambiguous.has(node)) {
      this.ambiguous.add(node);
      noteAmbiguousName(this.gaps, node, found, place);
    }
    return node;
  }

  isAmbiguous(node: Node): boolean {
    return this.ambiguous.has(node);
  }

  /** Call it once every declared dataset has been added. */
  noteContestedNames(): void {
    if (this.added.size === 0) return;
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
      this.gaps.add({
        kind: "stale-declaration",
        cause: { type: "no-such-column", dataset: node.key, column },
        message: `${node.name} has no column ${column}`,
        fix: `${columnHint(column, node.defined)}Correct the declaration, or remove it.`,
        ...place,
        touches: [{ dataset: node, column }],
      });
    }
    const spelled = known ?? spelling(node.used, column) ?? column;
    node.used.push(spelled);
    return spelled;
  }

  /** The valid dataset whose name is nearest, however fully either is written. */
  nearest(name: string, among: readonly Node[] = this.nodes.all): Node | undefined {
    if (among.length > FEW_DATASETS && ++this.searches > MOST_SEARCHES) return undefined;
    const depth = (text: string): number => text.split(/[./]/).length;
    const tail = (text: string, parts: number): string => text.split(/[./]/).slice(-parts).join(".");
    const valid = among.filter((node) => !this.misspelt.has(node));
    // A file's ending alone says nothing.
    for (let parts = depth(name); parts >= (hasFileEnding(name) ? 2 : 1); parts--) {
      const byTail = new Map(valid.map((node) => [tail(node.name, parts), node]));
      const [near] = closest(tail(name, parts), byTail.keys(), 1);
      if (near !== undefined) return byTail.get(near);
    }
    return undefined;
  }

  /** `node` stands for a wrong name in a step. The dataset that was meant would otherwise look unused, or unfilled. */
  noteMisspelt(node: Node, meant: Node | undefined, use: "read" | "write", place: Place): void {
    this.misspelt.add(node);
    const [own, other] = use === "read" ? (["upstream", "downstream"] as const) : (["downstream", "upstream"] as const);
    const touches = [{ dataset: node, hides: own }, ...(meant ? [{ dataset: meant, hides: other }] : [])];
    this.noteUnknownDataset(node.name, meant?.name, place, touches);
  }

  noteUnknownDataset(
    name: string,
    meant: string | undefined,
    place: Place,
    touches: readonly Touch<Node>[] = [],
  ): void {
    this.gaps.add({
      kind: "stale-declaration",
      cause: { type: "no-such-dataset", name: redact(name) },
      message: `Nothing that was scanned or declared is called ${redact(name)}`,
      fix: `${didYouMean(meant)}Correct the name or, if it is outside the scanned SQL, list it under \`sources\` or give it a \`kind\` under \`datasets\`.`,
      ...place,
      touches,
    });
  }
}

export function noteAmbiguousName(
  gaps: GapList,
  node: Node,
  candidates: readonly Node[],
  place: Place | undefined,
): void {
  const names = listed(unique(candidates.map(({ name }) => name)).sort(), "or", MOST_NAMED);
  gaps.add({
    kind: "ambiguous-name",
    cause: { type: "partial-name", dataset: node.key },
    message:
      node.defined.length > 0
        ? `${node.name} is created under a partial name, so it may be the same table as ${names}`
        : `${node.name} could be ${names}`,
    fix: "Write the name in full, or set `defaults` (database, schema) in lineage.yaml.",
    ...place,
    touches: [
      { dataset: node },
      ...candidates.map((dataset) => ({ dataset, hides: node.filled ? undefined : ("downstream" as const) })),
    ],
  });
}

export function didYouMean(nearest: string | undefined): string {
  return nearest === undefined ? "" : `Did you mean ${nearest}? `;
}

function columnHint(typed: string, columns: readonly string[]): string {
  const listed = `${columns.slice(0, 12).join(", ")}${columns.length > 12 ? ", …" : ""}`;
  return didYouMean(closest(typed, columns, 1)[0]) || `It has: ${listed}. `;
}
