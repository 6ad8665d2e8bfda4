// The shapes of logs, and the script that is stored with each logged query.

import { isAction } from "../../model/action.ts";
import { getOrAdd } from "../../model/collections.ts";
import { CoveredDays } from "../../sources/history/covered-days.ts";
import { maskedAgain } from "../../sources/history/shapes/quoted-values.ts";
import { type ShapeSummary, summaryOf } from "../../sources/history/shapes/summary.ts";
import type { Connection } from "../connection.ts";
import { parseStored } from "../json.ts";
import { reportSpelledAs } from "./invented-sql.ts";
import { rewrite } from "./rewrite.ts";

/** The stored number of the outcome `reported`, which only ACCESS_HISTORY gave. */
const REPORTED = 7;
const DONE = 0;
/** Those of `failed`, `error` and `defined`. */
const DID_NOT_RUN = "2, 3, 8";
/** These formats give a statement the outcome `done` only where they log it with its duration. */
const TIMED_FORMAT = /^(?:PostgreSQL \w*log|MySQL slow log)$/;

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
  addStretches(db);
}

/** Format 1 kept no durations, so a statement that was logged with one counts as slow. */
function addStretches(db: Connection): void {
  const logs = db.prepare<[], [number, string]>("SELECT id, details FROM imports").raw().all();
  const found = new Map(
    logs.map(([id, details]) => [id, { log: parseStored<{ format: string }>(details), days: new CoveredDays() }]),
  );
  const shapeOf = db.prepare<[number], string>("SELECT details FROM shapes WHERE id = ?").pluck();
  const summaries = new Map<number, ShapeSummary>();
  const runs = db.prepare<[], [number, number, number, number, number]>(
    `SELECT import, time, time + duration, shape, outcome FROM runs WHERE outcome NOT IN (${DID_NOT_RUN})`,
  );
  for (const [id, time, lastTime, shape, outcome] of runs.raw().iterate()) {
    const { selects, isIdle } = getOrAdd(summaries, shape, () => summaryOf(parseStored(shapeOf.get(shape) ?? "[]")));
    const own = found.get(id);
    const duration = outcome === DONE && TIMED_FORMAT.test(own?.log.format ?? "") ? Number.MAX_VALUE : undefined;
    if (!isIdle) own?.days.add({ time, lastTime, selects, duration });
  }
  const save = db.prepare("UPDATE imports SET details = ? WHERE id = ?");
  for (const [id, { log, days }] of found) {
    const stretches = days.stretches(log.format === "SQL Server Query Store");
    save.run(JSON.stringify({ ...log, stretches, databases: [] }), id);
  }
}
