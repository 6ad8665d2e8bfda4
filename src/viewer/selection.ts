// What is selected. It lives in the URL's fragment, so links, bookmarks and the back button need no code of ours.

import { useEffect, useMemo, useState } from "preact/hooks";
import type { Endpoint } from "../model/edge.ts";
import { InputError } from "../model/errors.ts";
import type { GraphGap } from "../model/gap.ts";
import { findEndpoint } from "../questions/walk/find-name.ts";
import { endpointName } from "../report/text.ts";
import type { PageReader } from "./page-reader.ts";

export interface PageSelection {
  readonly subject?: Endpoint | undefined;
  readonly gap?: GraphGap | undefined;
  /** Why the fragment selects nothing. */
  readonly problem?: string;
}

/** Not empty, since a page with no fragment opens on the name that it was written for. */
export const OVERVIEW = "#overview";

export function linkTo(subject: Endpoint | string | undefined, gap?: GraphGap): string {
  const { dataset, column } = typeof subject === "object" ? subject : { dataset: subject, column: null };
  const fields = Object.entries({ dataset, column, gap: gap?.id });
  return `#${new URLSearchParams(fields.filter((field): field is [string, string] => typeof field[1] === "string"))}`;
}

export function linkToName(typed: string): string {
  return `#${new URLSearchParams({ name: typed })}`;
}

export function useSelection(graph: PageReader): PageSelection {
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setFragment(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return useMemo(() => selectionIn(new URLSearchParams(fragment.slice(1)), graph), [fragment, graph]);
}

function selectionIn(fields: URLSearchParams, graph: PageReader): PageSelection {
  const [name, dataset, column, id] = ["name", "dataset", "column", "gap"].map((field) => fields.get(field));
  try {
    const gap = id ? graph.gap(id) : undefined;
    if (id && !gap) return { problem: `This page has no gap ${id}. It may have been closed.` };
    if (name) return { subject: findEndpoint(graph, name), gap };
    if (dataset) return { subject: checked({ dataset, column: column ?? null }, graph), gap };
    const touched = gap?.touches.find((touch) => graph.dataset(touch.dataset));
    return { subject: touched && { dataset: touched.dataset, column: null }, gap };
  } catch (error) {
    if (error instanceof InputError) return { problem: error.message };
    throw error;
  }
}

/** An old link may name a column that is gone, whose empty walk would look complete. */
function checked(end: Endpoint, graph: PageReader): Endpoint {
  const dataset = graph.dataset(end.dataset);
  const isListed = dataset && (end.column === null || dataset.columns.includes(end.column));
  return isListed ? end : findEndpoint(graph, endpointName(end));
}
