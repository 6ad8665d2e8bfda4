import type { GraphStream } from "../../questions/walk/extract.ts";
import { type Arrow, type DiagramNode, diagram, type Grain } from "./diagram.ts";

const SHAPES: Readonly<Record<DiagramNode["shape"], string>> = {
  table: "shape=box",
  view: "shape=box, style=rounded",
  outside: "shape=note",
  gap: "shape=hexagon, style=dashed, color=red, fontcolor=red",
};
const LINES: Readonly<Record<Arrow["style"], string>> = {
  solid: "style=solid",
  dashed: "style=dashed",
  broken: "style=dashed, color=red, arrowhead=tee",
};

/** Graphviz reads backslash escapes and entities inside quotes. */
function label(text: string): string {
  return `label="${text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")}"`;
}

export function* graphDot(data: GraphStream, grain: Grain): Generator<string> {
  const { boxes, arrows } = diagram(data, grain);
  yield 'digraph lineage {\n  rankdir=LR;\n  node [fontname="Helvetica"];\n  edge [fontname="Helvetica"];\n';
  for (const box of boxes) yield `  ${box.id} [${label(box.label)}, ${SHAPES[box.shape]}];\n`;
  for (const arrow of arrows)
    yield `  ${arrow.from} -> ${arrow.to} [${arrow.label ? `${label(arrow.label)}, ` : ""}${LINES[arrow.style]}];\n`;
  yield "}\n";
}
