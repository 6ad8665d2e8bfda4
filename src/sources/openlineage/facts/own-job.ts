// What a job that we exported adds to the graph: the standard facets' edges, corrected and completed by our own.

import { isDeepStrictEqual } from "node:util";
import { getOrAdd, groupBy } from "../../../model/collections.ts";
import { STAR } from "../../../model/edge.ts";
import type { Touch } from "../../../model/gap.ts";
import type { InputEdge, InputGap } from "../../../model/input.ts";
import type { OwnFacet, OwnGap } from "../events/schema.ts";
import type { Job } from "../jobs.ts";
import { type Identity, idOf, impliedMask } from "../vocabulary.ts";
import type { Directory } from "./directory.ts";
import { Draft, type JobInput } from "./draft.ts";

/** A gap is exported in pieces, one with each job that it touches. They are joined again by its id. */
export type RestoredGaps = Map<string, InputGap & { touches: Touch<string>[] }>;

export function ownInput(job: Job, own: OwnFacet, directory: Directory, gaps: RestoredGaps): JobInput {
  const draft = new Draft(job);
  const keys = new Map<string, string>();
  for (const dataset of own.datasets) {
    const use = draft.use(directory.ownRef(dataset));
    keys.set(dataset.id, use.key);
    if (dataset.read) draft.reads.add(use.key);
    if (dataset.written) draft.writes.add(use.key);
    if (dataset.filled) use.filled = true;
    if (dataset.standsAlone) for (const other of directory.fullerOwnKeys(use.key)) draft.apart.push([use.key, other]);
    for (const column of dataset.someColumns ?? []) use.columns.add(column);
  }
  const keyOf = (id: string): string =>
    getOrAdd(keys, id, () => draft.use({ name: id, key: id.toLowerCase(), kind: "table" }).key);
  const byIdentity = groupBy(own.datasets, idOf);
  const keyAt = (identity: Identity, role: "read" | "written" | "described"): string =>
    keyOf(byIdentity.get(idOf(identity))?.find((one) => role === "described" || one[role])?.id ?? identity.name);

  for (const { columns, role, ...identity } of job.datasets) {
    // We send a schema only when it is whole.
    if (columns)
      draft.schemas.set(
        keyAt(identity, role),
        columns.filter((column) => column !== STAR),
      );
  }
  const detailed = own.edges.flatMap(({ from, to, columns, ...facts }) =>
    columns.map(
      ([start, end]): InputEdge => ({
        from: { dataset: keyOf(from), column: start },
        to: { dataset: keyOf(to), column: end },
        ...facts,
      }),
    ),
  );
  const places = new Map(own.datasets.map((dataset) => [keyOf(dataset.id), idOf(dataset)]));
  const outline = ({ from, to, kind }: InputEdge): string =>
    JSON.stringify([places.get(from.dataset), from.column, places.get(to.dataset), to.column, kind]);
  const covered = new Set(detailed.map(outline));
  for (const { from, to, kind, masking } of job.links) {
    const edge: InputEdge = {
      from: { dataset: keyAt(from, "read"), column: from.column },
      to: { dataset: keyAt(to, "written"), column: to.column },
      kind,
      certain: true,
      masked: masking && impliedMask(kind),
    };
    if (!covered.has(outline(edge))) draft.addEdge(edge);
  }
  for (const edge of detailed) draft.addEdge(edge);
  if (own.excerpt) {
    const sources = new Set(draft.edges.map(({ from }) => from.dataset));
    for (const from of draft.reads)
      if (!sources.has(from)) for (const to of draft.writes) draft.addOpaqueEdge(from, to, true);
  }
  for (const gap of own.gaps) if (!gap.derived) restore(gap, keyOf, draft, gaps);
  return draft.toInput();
}

function restore(gap: OwnGap, keyOf: (id: string) => string, draft: Draft, gaps: RestoredGaps): void {
  const { id, kind, message, fix, projectWide } = gap;
  const touches = gap.touches.map((touch) => ({ ...touch, dataset: keyOf(touch.dataset) }));
  const cause = { type: "exported-gap", id } as const;
  const whole = getOrAdd(gaps, `${id}\0${message}`, () => {
    const first = { kind, cause, message, fix, projectWide: projectWide ?? false, touches: [] };
    draft.gaps.push(first);
    return first;
  });
  for (const touch of touches)
    if (!whole.touches.some((other) => isDeepStrictEqual(other, touch))) whole.touches.push(touch);
}
