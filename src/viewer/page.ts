// What the page was written with, ready to be asked.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { FileOwners } from "../questions/impact/owners.ts";
import type { Excerpt, LineNumber, PageContents } from "../report/page/contents.ts";
import { PageReader } from "./page-reader.ts";

/** Beyond these a whole graph is a hairball. */
const SMALL = { datasets: 30, pairs: 50 };
const NEWLINE = 10;

export interface Page extends Omit<PageContents, "graph" | "excerpts" | "fileOwners"> {
  readonly graph: PageReader;
  excerptOf(file: string): Excerpt | undefined;
  readonly ownersOfFile: FileOwners;
  /** It can be drawn whole. */
  readonly isSmall: boolean;
}

async function linesIn(base64: string): Promise<(line: LineNumber) => string> {
  const binary = atob(base64);
  const zipped = new Uint8Array(binary.length);
  for (let at = 0; at < zipped.length; at++) zipped[at] = binary.charCodeAt(at);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const starts = [0];
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) starts.push(at + 1);
  const decoder = new TextDecoder();
  return (line) => decoder.decode(bytes.subarray(starts[line], starts[line + 1]));
}

export async function unpackPage(base64: string): Promise<Page> {
  const lineAt = await linesIn(base64);
  const contents: PageContents = JSON.parse(lineAt(0));
  const graph = new PageReader(contents.graph, lineAt);
  const excerpts = new Map(contents.excerpts);
  const owners = new Map(contents.fileOwners);
  return {
    ...contents,
    graph,
    excerptOf(file) {
      const line = excerpts.get(file);
      return line === undefined ? undefined : JSON.parse(lineAt(line));
    },
    ownersOfFile: (file) => owners.get(file) ?? [],
    isSmall: contents.graph.datasets.length <= SMALL.datasets && graph.pairs().length <= SMALL.pairs,
  };
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext) as Page;
}
