import type { GraphStream } from "../../questions/walk/extract.ts";
import { graphCsv } from "./csv.ts";
import type { Grain } from "./diagram.ts";
import { graphDot } from "./dot.ts";
import { graphJson } from "./json.ts";
import { graphMarkdown } from "./markdown.ts";
import { graphMermaid } from "./mermaid.ts";

const FORMATS = { json: graphJson, csv: graphCsv, markdown: graphMarkdown, mermaid: graphMermaid, dot: graphDot };

export type ExportFormat = keyof typeof FORMATS;
export const EXPORT_FORMATS = Object.keys(FORMATS) as ExportFormat[];

/** The text in pieces, since a large graph's would not fit in one string. `grain` is what a diagram's boxes are. */
export function formatGraph(data: GraphStream, format: ExportFormat, grain: Grain = "dataset"): Iterable<string> {
  return FORMATS[format](data, grain);
}
