// Which imported documents the store keeps, as they come and go.

import { digest } from "../model/digest.ts";
import type { ImportedDocument } from "../model/runs.ts";
import type { StoredDocument } from "../sources/documents.ts";
import { repeatsAll } from "../sources/openlineage/document.ts";

export interface DocumentReport extends ImportedDocument {
  /** `older` is a document that was left out, since a later one of its subject is in the store. */
  readonly outcome: "added" | "replaced" | "repeated" | "older";
  /** The name of the one that it replaced, or that is later. */
  readonly other?: string | undefined;
}

export function described({ parts: _, events: __, ...document }: StoredDocument): ImportedDocument {
  return document;
}

/** A document replaces an earlier one of its subject, and the one that came from its file unless that has other events. */
export function withDocument(
  documents: readonly StoredDocument[],
  added: StoredDocument,
): { documents: readonly StoredDocument[]; report: DocumentReport } {
  const report = (outcome: DocumentReport["outcome"], other?: string): DocumentReport => ({
    ...described(added),
    outcome,
    other,
  });
  const rival = documents.find(({ kind, subject }) => kind === added.kind && subject === added.subject);
  if (rival && (added.events || digest(rival) === digest(added))) return { documents, report: report("repeated") };
  if (rival && rival.name !== added.name && (rival.madeAt ?? "") > (added.madeAt ?? ""))
    return { documents, report: report("older", rival.name) };
  const isReplaced = ({ name, events }: StoredDocument): boolean =>
    name === added.name && (!events || (added.events !== undefined && repeatsAll(added.events, events)));
  const kept = documents.filter((other) => other !== rival && !isReplaced(other));
  return {
    documents: [...kept, added],
    report: report(kept.length < documents.length ? "replaced" : "added", rival?.name ?? added.name),
  };
}
