// What one event says about a job's datasets, in one form whichever facets it used.

import type { ColumnList } from "../../../model/dataset.ts";
import { EDGE_KINDS, type EdgeKind, isRowKind, STAR } from "../../../model/edge.ts";
import { holdsFiles, type Identity, OWN_FACET } from "../vocabulary.ts";
import type { EventDataset, EventSource, ExplicitLineage, OwnFacet, ParsedEvent } from "./schema.ts";

export interface ClaimedDataset extends Identity {
  /** A dataset event's subject is neither read nor written. */
  readonly role: "read" | "written" | "described";
  readonly columns?: ColumnList | undefined;
  readonly isView?: true | undefined;
  /** Its symlinks. */
  readonly tables: readonly Identity[];
  readonly paths: readonly Identity[];
}

export interface LinkEnd extends Identity {
  readonly column: string | null;
}

export interface ClaimedEdge {
  readonly from: LinkEnd;
  readonly to: LinkEnd;
  readonly kind: EdgeKind;
  readonly masking?: true | undefined;
}

export interface EventClaim {
  readonly datasets: readonly ClaimedDataset[];
  readonly links: readonly ClaimedEdge[];
  readonly integration?: string | undefined;
  readonly jobType?: string | undefined;
  readonly owner?: string | undefined;
  /** The producer says that it could not work out all of the lineage. */
  readonly extractionFailed?: true | undefined;
  readonly own?: OwnFacet | undefined;
}

export function claimOf({ run, job, inputs, outputs, dataset }: ParsedEvent): EventClaim {
  const described = dataset && !job ? [dataset] : [];
  const standing = outputs.filter(({ facets }) => facets?.lifecycleStateChange?.lifecycleStateChange !== "DROP");
  const { jobType, ownership, lineage } = job?.facets ?? {};
  return {
    datasets: [
      ...inputs.map((input) => claimed(input, "read")),
      ...standing.map((output) => claimed(output, "written")),
      ...described.map((subject) => claimed(subject, "described")),
    ],
    links: [
      ...[...standing, ...described].flatMap(linksInto),
      ...(lineage?.entries ?? []).flatMap((entry) => explicitLinks(entry, entry)),
    ],
    integration: jobType?.integration?.toLowerCase(),
    jobType: jobType?.jobType?.toLowerCase(),
    owner: ownership?.owners[0]?.name,
    extractionFailed: run?.facets?.extractionError?.failedTasks ? true : undefined,
    own: (job ?? dataset)?.facets?.[OWN_FACET],
  };
}

function claimed({ namespace, name, facets }: EventDataset, role: ClaimedDataset["role"]): ClaimedDataset {
  const fields = facets?.schema?.fields ?? [];
  // With no catalog, dbt lists only the columns that someone documented, and they have no types.
  const more = fields.some(({ type }) => !type) ? [STAR] : [];
  const links = (isTable: boolean): Identity[] =>
    (facets?.symlinks?.identifiers ?? [])
      .filter((link) => (link.type?.toUpperCase() === "TABLE" || !holdsFiles(link.namespace)) === isTable)
      .map((link) => ({ namespace: link.namespace, name: link.name }));
  return {
    namespace,
    name,
    role,
    columns: fields.length > 0 ? [...fields.map((field) => field.name), ...more] : undefined,
    isView: facets?.datasetType?.datasetType?.toUpperCase() === "VIEW" || undefined,
    tables: links(true),
    paths: links(false),
  };
}

function linksInto(target: EventDataset): ClaimedEdge[] {
  const { columnLineage, lineage, lifecycleStateChange } = target.facets ?? {};
  const renamed = lifecycleStateChange?.previousIdentifier;
  return [
    ...(columnLineage?.fields ?? []).flatMap(([column, { inputFields, transformationType }]) =>
      inputFields.flatMap((source) => linksFrom(source, end(target, column), transformationType)),
    ),
    ...(columnLineage?.dataset ?? []).flatMap((source) => linksFrom(source, end(target, null))),
    ...(lineage ? explicitLinks(target, lineage) : []),
    ...(renamed ? [{ from: end(renamed, STAR), to: end(target, STAR), kind: "identity" } as const] : []),
  ];
}

function explicitLinks(target: Identity, { inputs, fields }: ExplicitLineage): ClaimedEdge[] {
  return [
    ...inputs.flatMap((source) => linksFrom(source, end(target, null))),
    ...fields.flatMap(([column, field]) => field.inputs.flatMap((source) => linksFrom(source, end(target, column)))),
  ];
}

function linksFrom(source: EventSource, to: LinkEnd, columnType?: string): ClaimedEdge[] {
  const from = end(source, source.field ?? null);
  if (from.column === null) return [{ from, to: end(to, null), kind: "table" }];
  const olderType = (source.transformationType ?? columnType)?.toUpperCase();
  const older = { type: "DIRECT", subtype: olderType, masking: olderType === "MASKED" };
  return (source.transformations.length > 0 ? source.transformations : [older]).map(({ type, subtype, masking }) => {
    const named = EDGE_KINDS.find(
      (kind) => kind === subtype?.toLowerCase() && kind !== "table" && kind !== "reference",
    );
    // Some producers repeat a filter or join under every column.
    if (named && isRowKind(named)) return { from, to: end(to, null), kind: named };
    if (to.column === null) return { from, to, kind: "filter" };
    const kind = named ?? (type?.toUpperCase() === "INDIRECT" ? "conditional" : "transformation");
    return { from, to, kind, masking: masking || undefined };
  });
}

function end({ namespace, name }: Identity, column: string | null): LinkEnd {
  return { namespace, name, column };
}
