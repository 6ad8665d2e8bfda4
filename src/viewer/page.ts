// What the page was written with, ready to be asked.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { FileOwners } from "../graph/owners.ts";
import type { Excerpt, PageContents } from "../report/page/contents.ts";
import { PageReader } from "./page-reader.ts";

/** Beyond these a whole graph is a hairball. */
const SMALL = { datasets: 30, pairs: 50 };

export interface Page extends Omit<PageContents, "graph" | "excerpts" | "fileOwners"> {
  readonly graph: PageReader;
  readonly excerpts: ReadonlyMap<string, Excerpt>;
  readonly ownersOfFile: FileOwners;
  /** It can be drawn whole. */
  readonly isSmall: boolean;
}

export async function unpackPage(base64: string): Promise<Page> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const contents: PageContents = await new Response(unzipped).json();
  const graph = new PageReader(contents.graph);
  const owners = new Map(contents.fileOwners);
  return {
    ...contents,
    graph,
    excerpts: new Map(contents.excerpts),
    ownersOfFile: (file) => owners.get(file) ?? [],
    isSmall: contents.graph.datasets.length <= SMALL.datasets && graph.pairs().length <= SMALL.pairs,
  };
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext) as Page;
}
