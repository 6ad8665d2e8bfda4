import type { GraphStream } from "../../questions/walk/extract.ts";
import { type Arrow, type DiagramNode, diagram, type Grain } from "./diagram.ts";

const SHAPES: Readonly<Record<DiagramNode["shape"], readonly [string, string]>> = {
  table: ["[", "]"],
  view: ["(", ")"],
  outside: ["[/", "/]"],
  gap: ["{{", "}}:::gap"],
};
const LINES: Readonly<Record<Arrow["style"], string>> = { solid: "-->", dashed: "-.->", broken: "-.-x" };

/** Mermaid reads markup, Markdown and its own syntax inside labels, so all punctuation but the plainest is an entity. */
function label(text: string): string {
  return `"${text.replace(/[^\p{L}\p{N} _.,/?-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

export function* graphMermaid(data: GraphStream, grain: Grain): Generator<string> {
  const { boxes, arrows } = diagram(data, grain);
  yield "flowchart LR\n";
  for (const box of boxes) yield `  ${box.id}${SHAPES[box.shape][0]}${label(box.label)}${SHAPES[box.shape][1]}\n`;
  for (const arrow of arrows)
    yield `  ${arrow.from} ${LINES[arrow.style]}${arrow.label ? `|${label(arrow.label)}|` : ""} ${arrow.to}\n`;
  yield "  classDef gap fill:#fee,stroke:#c00,color:#c00,stroke-dasharray:4\n";
}
