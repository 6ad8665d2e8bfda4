// The standard facets. They hold only what they can state as plain fact.

import { groupBy } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { type GraphEdge, isRowKind, isValueKind, STAR } from "../../model/edge.ts";
import { idOf } from "../../sources/openlineage/vocabulary.ts";
import { VERSION } from "../../version.ts";
import type { Naming } from "./naming.ts";

export const PRODUCER = `pkg:npm/sql-lineage-extractor@${VERSION}`;

const VERSIONS = {
  ColumnLineageDatasetFacet: "1-2-0",
  DatasetTypeDatasetFacet: "1-0-1",
  DocumentationDatasetFacet: "1-1-0",
  DocumentationJobFacet: "1-1-0",
  JobTypeJobFacet: "2-0-4",
  OwnershipDatasetFacet: "1-0-1",
  OwnershipJobFacet: "1-0-1",
  SchemaDatasetFacet: "1-2-0",
  SQLJobFacet: "1-1-0",
  TagsDatasetFacet: "1-0-0",
};

export function facet(type: keyof typeof VERSIONS, fields: object): object {
  const _schemaURL = `https://openlineage.io/spec/facets/${VERSIONS[type]}/${type}.json#/$defs/${type}`;
  return { _producer: PRODUCER, _schemaURL, ...fields };
}

export function datasetFacets(dataset: Dataset): Record<string, object> {
  const { kind, columns, columnsKnown, columnNotes = {}, owner, description } = dataset;
  const notes = new Map(Object.entries(columnNotes));
  const fields = columns.map((name) => ({ name, description: notes.get(name)?.description }));
  const tags = [[undefined, dataset] as const, ...notes].flatMap(([field, noted]) =>
    (noted.tags ?? []).map((key) => ({ key, value: "true", source: "USER", field })),
  );
  return {
    datasetType: facet("DatasetTypeDatasetFacet", { datasetType: kind.toUpperCase() }),
    // A catalog would take some of the columns for all of them.
    ...(columnsKnown && { schema: facet("SchemaDatasetFacet", { fields }) }),
    ...(owner && { ownership: facet("OwnershipDatasetFacet", { owners: [{ name: owner }] }) }),
    ...(description && { documentation: facet("DocumentationDatasetFacet", { description }) }),
    ...(tags.length > 0 && { tags: facet("TagsDatasetFacet", { tags }) }),
  };
}

/** A sure edge from a named column, to a named column or to the rows. */
export function isExpressible({ from, to, kind, certain, assumed }: GraphEdge): boolean {
  if (!certain || assumed || kind === "table" || kind === "reference") return false;
  return from.column !== null && from.column !== STAR && to.column !== STAR && isRowKind(kind) === (to.column === null);
}

/** `edges` are expressible, and all lead into one dataset. */
export function columnLineage(edges: readonly GraphEdge[], naming: Naming): object {
  const inputFields = (into: readonly GraphEdge[]): object[] =>
    [...groupBy(into, ({ from }) => `${idOf(naming.identity(from.dataset))}\0${from.column}`).values()].map((same) => {
      const { from } = same[0] as GraphEdge;
      return { ...naming.identity(from.dataset), field: from.column, transformations: transformations(same) };
    });
  const byColumn = groupBy(edges, ({ to }) => to.column);
  const rows = byColumn.get(null) ?? [];
  byColumn.delete(null);
  const fields = Object.fromEntries(
    [...byColumn].map(([column, into]) => [column, { inputFields: inputFields(into) }]),
  );
  return facet("ColumnLineageDatasetFacet", { fields, dataset: inputFields(rows) });
}

function transformations(edges: readonly GraphEdge[]): object[] {
  return [...groupBy(edges, ({ kind }) => kind)].map(([kind, same]) => ({
    type: isValueKind(kind) ? "DIRECT" : "INDIRECT",
    subtype: kind.toUpperCase(),
    description: same[0]?.expression,
    // One route in the clear is enough to show the value.
    masking: same.every(({ masked }) => masked),
  }));
}
