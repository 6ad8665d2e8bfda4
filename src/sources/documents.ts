// What `import` takes besides query history. Each is stored whole, as a document, and its source makes inputs of it.

import { compareText } from "../model/collections.ts";
import type { InputFacts, InputStep } from "../model/input.ts";
import type { ImportedDocument, Runs } from "../model/runs.ts";
import type { ManifestPart } from "./dbt/manifest/read-manifest.ts";
import type { ImportedFile } from "./imported-file.ts";
import type { EventLog } from "./openlineage/events/event-log.ts";

/** How a source knows its documents, and reads them. */
export interface DocumentReader {
  recognises(file: ImportedFile): boolean;
  /** Where a folder holds a document of this name, nothing else in that folder is imported. */
  readonly standsForFolder?: string;
  read(file: ImportedFile, options: DocumentOptions): Promise<DocumentContents>;
}

export interface DocumentOptions {
  readonly root: string;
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
export interface DocumentContents extends Omit<ImportedDocument, "kind" | "name"> {
  readonly parts: readonly Part[];
  /** These become parts only together with every other document's. */
  readonly events?: EventLog | undefined;
}

export type StoredDocument = DocumentContents & ImportedDocument;

/** Oldest first, so that nothing depends on the order of the imports. */
export function inOrderMade(documents: readonly StoredDocument[]): StoredDocument[] {
  return documents.toSorted((a, b) => compareText(a.madeAt ?? "", b.madeAt ?? "") || compareText(a.name, b.name));
}
