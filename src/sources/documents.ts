// What `import` takes besides query history. Each kind that is read whole is one row of DOCUMENT_KINDS. OpenLineage's
// events are a stream, and come in as a log does.

import { open } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { compareText } from "../model/collections.ts";
import type { InputFacts, InputStep } from "../model/input.ts";
import type { ImportedDocument, Runs } from "../model/runs.ts";
import type { ProjectFiles } from "../project/files.ts";
import { readFailure } from "../text/read-file.ts";
import type { ManifestPart } from "./dbt/manifest/read-manifest.ts";
import type { EventLog } from "./openlineage/events/event-log.ts";

export interface DocumentFile {
  /** Absolute. */
  readonly path: string;
  /** From the project root. */
  readonly name: string;
  readonly root: string;
  readonly files: ProjectFiles;
  /** What --dialect said. */
  readonly dialect: string | undefined;
}

/** An input that needs no more reading. Its evidence shows its path, or the place in `runs`. */
export interface ReadyPart {
  readonly path: string;
  readonly facts: InputFacts;
  readonly steps: readonly InputStep[];
  readonly runs?: Runs | undefined;
}

export type Part = ReadyPart | ManifestPart;

/** It is stored whole, so it must hold no credentials. Of two parts with one path, the later document's counts. */
export interface Document extends Omit<ImportedDocument, "kind" | "name"> {
  readonly parts: readonly Part[];
  /** These become parts only together with every other document's. */
  readonly events?: EventLog | undefined;
}

export type StoredDocument = Document & ImportedDocument;

/** Oldest first, so that nothing depends on the order of the imports. */
export function inOrderMade(documents: readonly StoredDocument[]): StoredDocument[] {
  return documents.toSorted((a, b) => compareText(a.madeAt ?? "", b.madeAt ?? "") || compareText(a.name, b.name));
}

interface DocumentKind {
  readonly kind: string;
  /** Found in the first or the last bytes of such a file. */
  readonly sign: RegExp;
  /** Where a folder holds a file of this name and kind, nothing else in that file's folder is imported. */
  readonly standsForFolder?: string;
  /** Its reader loads only when there is such a file. */
  read(file: DocumentFile): Promise<Document>;
}

export const DOCUMENT_KINDS: readonly DocumentKind[] = [
  {
    kind: "dbt",
    sign: /(?<!\\)"dbt_schema_version"\s*:\s*"[^"]*getdbt\.com/,
    standsForFolder: "manifest.json",
    read: async (file) => (await import("./dbt/manifest/read-manifest.ts")).readManifest(file),
  },
];

const SAMPLE_BYTES = 1 << 16;

/** Undefined for any other file, which may be a log. */
export async function documentKindOf(path: string, name: string): Promise<DocumentKind | undefined> {
  const [head = "", tail = ""] = await endsOf(path).catch((error) => Promise.reject(readFailure(error, name)));
  return /^\s*[{[]/.test(head) ? DOCUMENT_KINDS.find(({ sign }) => sign.test(head) || sign.test(tail)) : undefined;
}

async function endsOf(path: string): Promise<string[]> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const reads = [0, Math.max(0, size - SAMPLE_BYTES)].map((at) =>
      file.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, at),
    );
    return (await Promise.all(reads)).map(({ buffer, bytesRead }) => legacyHookDecode(buffer.subarray(0, bytesRead)));
  } finally {
    await file.close();
  }
}
