// Matching what lineage.yaml says to the scanned graph.

import { getOrAdd, unique } from "../model/collections.ts";
import { hasDottedName, isComplete, spelling } from "../model/dataset.ts";
import type { Direction } from "../model/gap.ts";
import { endsWithParts } from "../model/names.ts";
import { redact } from "../model/secrets.ts";
import { closest } from "../model/spelling.ts";
import type { Config } from "../sources/manual/config.ts";
import type { GapList } from "./gap-list.ts";
import type { Node, Nodes, Place } from "./nodes.ts";

export class Declarations {
  readonly nodes: Nodes;
  readonly gaps: GapList;
  private readonly configs: readonly Config[];

  constructor(configs: readonly Config[], nodes: Nodes, gaps: GapList) {
    this.configs = configs;
    this.nodes = nodes;
    this.gaps = gaps;
  }

  /** The datasets that a written name could be. A step that reads a file means the one that was exported. */
  find(written: string, use: "read" | "write" | "note"): Node[] {
    const name = redact(written);
    const dotted = this.nodes.index.matches(name.toLowerCase());
    const exact = dotted.filter((node) => endsWithParts(node.name, name));
    if (dotted.length > 0) return dotted.length > 1 && exact.length === 1 ? exact : dotted;
    const others = this.nodes.all.filter(
      (node) => !hasDottedName(node) && isPathSuffix(node.key.slice(node.key.indexOf(":") + 1), name),
    );
    const preferred = others.filter(({ key }) => !key.startsWith(use === "read" ? "import:" : "export:"));
    return use !== "note" && preferred.length > 0 ? preferred : others;
  }

  /** The one dataset that a name means. Failing that a new one, which stays apart. */
  findOrAdd(written: string, use: "read" | "write", kind: string, place: Place): Node {
    const found = this.find(written, use);
    if (found.length === 1) return found[0] as Node;
    const name = redact(written);
    const node = this.nodes.add({ name, key: name.toLowerCase(), kind });
    if (found.length > 1) noteAmbiguousName(this.gaps, node, found, place);
    return node;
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

  applyNotes(): void {
    for (const config of this.configs) {
      for (const [name, { kind, owner, description, tags, columns }] of Object.entries(config.datasets)) {
        const place = { file: config.path, line: config.lineOf("datasets", name) };
        const found = name.includes("*")
          ? this.nodes.all.filter((node) => matchesPattern(node, name))
          : this.find(name, "note");
        if (found.length === 0) this.noteUnknownDataset(name, place, []);
        for (const node of found) {
          Object.assign(node, {
            kind: kind ?? node.kind,
            owner: owner ?? node.owner,
            description: description ?? node.description,
            tags: tags ?? node.tags,
          });
          for (const [column, notes] of Object.entries(columns)) {
            const spelled = this.columnOf(node, column, {
              ...place,
              line: config.lineOf("datasets", name, "columns", column),
            });
            node.columnNotes = { ...node.columnNotes, [spelled]: notes };
          }
        }
      }
    }
    for (const node of this.nodes.all) if (this.isSource(node)) node.source = true;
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
    this.gaps.add([name], {
      kind: "stale-declaration",
      message: `Nothing that was scanned or declared is called ${redact(name)}`,
      fix: `${didYouMean(name, others)}Correct the name or, if it is outside the scanned SQL, list it under \`sources\` or give it a \`kind\` under \`datasets\`.`,
      ...place,
      touches: affected.map(([dataset, hides]) => ({ dataset, hides })),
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

function isPathSuffix(path: string, suffix: string): boolean {
  return `/${path}`.toLowerCase().endsWith(`/${suffix.toLowerCase()}`);
}

/** `raw.*` fits `DW.RAW.ORDERS`, and `exports/*.csv` fits `/data/exports/a.csv`. */
function matchesPattern(node: Pick<Node, "name" | "key">, pattern: string): boolean {
  const matcher = getOrAdd(
    matchers,
    pattern,
    () =>
      new RegExp(
        `(?:^|[./])${redact(pattern)
          .replace(/[^\w*]/g, "\\$&")
          .replace(/\*+/g, ".*")}$`,
        "i",
      ),
  );
  return (
    matcher.test(hasDottedName(node) ? node.name : node.key.slice(node.key.indexOf(":") + 1)) ||
    (!pattern.includes("*") && endsWithParts(pattern.toLowerCase(), node.name.toLowerCase()))
  );
}

const matchers = new Map<string, RegExp>();
