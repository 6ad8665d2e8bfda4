// The shapes of logs, and the script that is stored with each logged query.

import { isAction } from "../../model/action.ts";
import { maskedAgain } from "../../sources/history/shapes/quoted-values.ts";
import type { Connection } from "../connection.ts";
import { parseStored } from "../json.ts";
import { reportSpelledAs } from "./invented-sql.ts";
import { rewrite } from "./rewrite.ts";

/** The stored number of the outcome `reported`, which only ACCESS_HISTORY gave. */
const REPORTED = 7;

interface OldText {
  readonly sql: string;
  readonly unread?: string;
}

type OldStatement = (OldText & { kind: "data"; action: string }) | { kind: "savepoint"; name?: string };

interface OldReading {
  readonly script: { readonly dialect: string; readonly statements: readonly OldText[] };
}

export function upgradeHistory(db: Connection): void {
  const fromAccessHistory = new Set<string>();
  const upgradedText = ({ sql, unread }: OldText, dialect: string): object => {
    const report = reportSpelledAs(sql, dialect, fromAccessHistory.has(sql));
    if (report) return { sql: "", report, unread: undefined };
    return unread === undefined ? maskedAgain(sql, dialect) : {};
  };

  const shapes = db.prepare<[], [id: number, details: string, dialect: string, isReported: number]>(
    `SELECT shapes.id, shapes.details, actors.details ->> 'dialect', reported
    FROM (SELECT shape, min(actor) AS actor, max(outcome = ${REPORTED}) AS reported FROM runs GROUP BY shape)
    JOIN shapes ON shapes.id = shape JOIN actors ON actors.id = actor`,
  );
  const saveShape = db.prepare("UPDATE shapes SET details = ? WHERE id = ?");
  for (const [id, details, dialect, isReported] of shapes.raw().all()) {
    const statements = parseStored<OldStatement[]>(details).map((old) => {
      if (old.kind !== "data") return { ...old, name: old.name?.replace(/["`]/g, "") };
      if (isReported) fromAccessHistory.add(old.sql);
      const dropsOnCommit = /\bon\s+commit\s+drop\b/i.test(old.sql) || undefined;
      return { ...old, action: isAction(old.action) ? old.action : "", dropsOnCommit, ...upgradedText(old, dialect) };
    });
    saveShape.run(JSON.stringify(statements), id);
  }

  rewrite<OldReading>(
    db,
    "inputs",
    "reading",
    ({ script, ...reading }) => {
      const statements = script.statements.map((old) => ({ ...old, ...upgradedText(old, script.dialect) }));
      return { ...reading, script: { ...script, statements } };
    },
    "kind = 'log'",
  );
}
