// Imported documents, such as dbt's manifests. They are kept whole, so that their files need not be.

import type { StoredDocument } from "../sources/documents.ts";
import type { Connection } from "./connection.ts";
import { parseStored } from "./json.ts";

export function storedDocuments(db: Connection): StoredDocument[] {
  return db
    .prepare<[], string>("SELECT details FROM documents ORDER BY kind, subject")
    .pluck()
    .all()
    .map((json) => parseStored(json));
}

export function replaceDocuments(db: Connection, documents: readonly StoredDocument[]): void {
  db.exec("DELETE FROM documents");
  const add = db.prepare("INSERT INTO documents VALUES (?, ?, ?, ?)");
  for (const document of documents) add.run(document.kind, document.subject, document.name, JSON.stringify(document));
}
