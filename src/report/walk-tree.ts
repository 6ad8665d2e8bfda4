// A walk as a tree, each hop with its kind, expression and place.

import { groupBy, unique } from "../model/collections.ts";
import type { Dataset } from "../model/dataset.ts";
import type { GraphEdge } from "../model/edge.ts";
import type { Activity } from "../model/runs.ts";
import { columnUsage } from "../questions/walk/usage.ts";
import type { Walk, WalkLink, WalkNode } from "../questions/walk/walk.ts";
import { gapCounts, kindLabel } from "./gaps.ts";
import { receiptText } from "./receipts.ts";
import { activityText, counted, endpointName, location, type Paint, printable, shortened } from "./text.ts";

const MAX_EXPRESSION = 70;
const MAX_PLACES = 2;
const MAX_GAPS_AT_NODE = 3;
/** Deeper branches stop indenting, so that a long chain's output grows with its length and not its square. */
const MAX_INDENT = 120;

type DatasetLookup = (name: string) => Dataset | undefined;

export function formatWalk(walk: Walk, datasetOf: DatasetLookup, paint: Paint): string {
  const linksFrom = groupBy(walk.links, ({ from }) => from);
  // A node's branch is drawn under the link that first reached it, which is on a shortest route.
  const firstLinks = new Map(walk.links.toReversed().map((link) => [link.to, link]));
  const gapsAt = groupBy(
    walk.gaps.flatMap((gap) => gap.at.map((node) => ({ gap, node }))),
    ({ node }) => node,
  );
  const said = new Set<string>();
  const lines: string[] = [];
  const stack: (readonly [link: WalkLink | null, lead: string, indent: string])[] = [[null, "", ""]];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [link, lead, indent] = top;
    const node = link?.to ?? walk.start;
    const isFirst = !link || (firstLinks.get(node) === link && node !== walk.start);
    const children = linksFrom.get(node) ?? [];
    const repeat =
      isFirst || children.length === 0 ? "" : leadsTo(node, link.from, firstLinks) ? "(cycle)" : "(expanded elsewhere)";
    lines.push(
      [lead + nodeLabel(node, datasetOf, paint), link ? hopLabel(link, paint) : "", repeat].filter(Boolean).join("  "),
    );
    if (!isFirst) continue;
    const noteIndent = indent + (children.length > 0 ? "│  " : "   ");
    const selects = walk.direction === "downstream" ? usageOf(node, datasetOf(node.dataset)) : undefined;
    if (selects) lines.push(`${noteIndent}• selected ${activityText(selects)}`);
    const receipt = walk.direction === "upstream" ? datasetOf(node.dataset)?.receipt : undefined;
    if (receipt && !said.has(receipt.id) && said.add(receipt.id))
      lines.push(`${noteIndent}✓ receipt: ${printable(receiptText(receipt))}`);
    const gaps = (gapsAt.get(node) ?? []).map(({ gap }) => gap).filter(({ id }) => !said.has(id) && said.add(id));
    for (const gap of gaps.slice(0, MAX_GAPS_AT_NODE))
      lines.push(
        `${noteIndent}✗ ${kindLabel(gap, paint)}: ${printable(gap.accepted === undefined ? gap.message : `${gap.message} (accepted: ${gap.accepted})`)}  ${paint("dim", location(gap))}`,
      );
    if (gaps.length > MAX_GAPS_AT_NODE)
      lines.push(`${noteIndent}✗ and ${counted(gaps.length - MAX_GAPS_AT_NODE, "more gap")}`);
    children.toReversed().forEach((child, fromEnd) => {
      stack.push([
        child,
        indent + (fromEnd === 0 ? "└─ " : "├─ "),
        indent.length < MAX_INDENT ? indent + (fromEnd === 0 ? "   " : "│  ") : indent,
      ]);
    });
  }
  const hasNote =
    walk.direction === "upstream"
      ? datasetOf(walk.start.dataset)?.receipt
      : usageOf(walk.start, datasetOf(walk.start.dataset));
  if (walk.links.length === 0 && !walk.truncated && !hasNote)
    lines.push(`   Nothing known is ${walk.direction} of it.`);
  return `${lines.join("\n")}\n\n${verdict(walk, paint)}\n`;
}

function usageOf({ column }: WalkNode, dataset: Dataset | undefined): Activity | undefined {
  const usage = dataset?.usage;
  return column === null || !usage ? usage : columnUsage(usage, column);
}

function leadsTo(ancestor: WalkNode, node: WalkNode, firstLinks: ReadonlyMap<WalkNode, WalkLink>): boolean {
  let current: WalkNode | undefined = node;
  while (current && current.depth > ancestor.depth) current = firstLinks.get(current)?.from;
  return current === ancestor;
}

function nodeLabel(node: WalkNode, datasetOf: DatasetLookup, paint: Paint): string {
  const { kind = "table", source, owner, columnNotes } = datasetOf(node.dataset) ?? {};
  const tags =
    node.column !== null && columnNotes && Object.hasOwn(columnNotes, node.column)
      ? columnNotes[node.column]?.tags
      : undefined;
  const notes = [
    kind === "table" ? "" : kind,
    source ? "source" : "",
    owner ? `owner: ${owner}` : "",
    ...(tags ?? []),
  ].filter(Boolean);
  return paint("bold", printable(endpointName(node))) + (notes.length > 0 ? ` (${printable(notes.join(", "))})` : "");
}

function hopLabel({ from, edges }: WalkLink, paint: Paint): string {
  const [first] = edges as [GraphEdge];
  const kinds = unique(edges.map(({ kind }) => kind)).join(", ");
  const doubts = [
    edges.some(({ certain }) => certain) ? "" : "uncertain",
    from.column !== null && edges.every(({ assumed }) => assumed) ? "name assumed" : "",
  ].filter(Boolean);
  // Between whole datasets, one of many expressions would mislead. A hand-written step's is its name.
  const expressions = unique(edges.map(({ expression }) => expression));
  const expression =
    from.column !== null || expressions.length === 1
      ? (expressions.find(Boolean) ?? (first.path && `.${first.path}`))
      : undefined;
  const places = [...groupBy(edges, ({ step }) => step).values()].map(([edge]) => location(edge as GraphEdge));
  const where =
    places.slice(0, MAX_PLACES).join(", ") +
    (places.length > MAX_PLACES ? ` and ${places.length - MAX_PLACES} more` : "");
  const parts = [
    paint("cyan", kinds) + (doubts.length > 0 ? paint("yellow", ` (${doubts.join(", ")})`) : ""),
    shortened(printable(expression ?? ""), MAX_EXPRESSION),
    paint("dim", where),
  ];
  return parts.filter(Boolean).join("  ");
}

function verdict({ complete, truncated, gaps, caveats }: Walk, paint: Paint): string {
  const reasons = [
    gaps.length > 0 ? `${counted(gaps.length, "gap")} could hide more (${gapCounts(gaps, paint)})` : "",
    truncated ? "--depth cut the walk short" : "",
  ];
  const caveat =
    caveats.length > 0
      ? `Caveat: ${counted(caveats.length, "gap")} elsewhere may involve any table (lineage gaps).\n`
      : "";
  return (
    caveat +
    (complete
      ? `${paint("green", "Complete")}: no known gap touches this walk.`
      : `${paint("yellow", "Incomplete")}: ${reasons.filter(Boolean).join(", and ")}.`)
  );
}
