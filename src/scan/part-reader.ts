// Reading the parts of imported documents into inputs.

import { compareText } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { factsOf } from "../sources/dbt/facts.ts";
import type { ManifestPart } from "../sources/dbt/manifest/read-manifest.ts";
import type { Part, ReadyPart, StoredDocument } from "../sources/documents.ts";
import { eventParts } from "../sources/openlineage/document.ts";
import { findDialect } from "../sql/dialects.ts";
import { VERSION } from "../version.ts";
import type { ScanCatalog } from "./catalog.ts";
import type { FreshInput } from "./file-reader.ts";

export function isManifestPart(part: Part): part is ManifestPart {
  return "dbt" in part;
}

/** One for each path, whatever the order of the imports. */
export function partsOf(documents: readonly StoredDocument[]): Part[] {
  const inOrder = documents.toSorted(
    (a, b) => compareText(a.madeAt ?? "", b.madeAt ?? "") || compareText(a.name, b.name),
  );
  const all = [...inOrder.flatMap(({ parts }) => parts), ...eventParts(inOrder.flatMap(({ events }) => events ?? []))];
  return [...new Map(all.map((part) => [part.path, part])).values()];
}

export function partFingerprint(part: Part): string {
  return digest([VERSION, part]);
}

export function readPart(part: Part, scanCatalog: ScanCatalog): FreshInput {
  const { path } = part;
  const catalog = scanCatalog.recording(path);
  const dialect = findDialect(isManifestPart(part) ? part.dbt.dialect : undefined);
  const { facts, steps, runs }: Omit<ReadyPart, "path"> = isManifestPart(part)
    ? factsOf(part.dbt.nodes, path, { dialect, defaults: {}, catalog })
    : part;
  const reading = {
    fingerprint: partFingerprint(part),
    dialect: dialect.name,
    lookups: catalog.lookups,
    routines: [],
    includes: [],
    statements: 0,
    unread: 0,
  };
  return { path, kind: "imported", sha256: "", stamp: "", facts, steps, reading, runs };
}
