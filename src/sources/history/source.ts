// Query history: one input for each distinct query that a replay of the imported logs finds.

import { compareText } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { type InputGap, NO_FACTS } from "../../model/input.ts";
import type { ImportedLog } from "../../model/runs.ts";
import type { PlannedInput, Source } from "../source.ts";
import { type LoggedQuery, loggedQuery, type QueryScript, queryFacts } from "./query-facts.ts";
import { replay } from "./replay/replay.ts";
import { SOME_NUMBER } from "./shapes/shape.ts";

/** An input's memo is its script, since it has no file to read again. */
export const historySource: Source<QueryScript> = {
  name: "history",
  plan({ imports, stored }) {
    const queries = imports.replay
      ? replay(imports.replay.executions).map(loggedQuery)
      : [...stored.values()].flatMap(({ path, memo, runs }) => (memo && runs ? { id: path, script: memo, runs } : []));
    // In the order that they first ran, most find the tables that they read already defined.
    queries.sort((a, b) => compareText(a.runs.first ?? "", b.runs.first ?? ""));
    const isAsOf = Number.isFinite(imports.replay?.until);
    return {
      inputs: [...queries.map((query) => planned(query, !imports.replay)), ...leftOut(imports.logs, isAsOf)],
      summary: () => ({ queries: queries.length }),
    };
  },
};

function planned({ id, script, runs }: LoggedQuery, held: boolean): PlannedInput<QueryScript> {
  return {
    path: id,
    kind: "log",
    held,
    runs,
    fingerprint: () => digest(script),
    read: (catalog) => ({
      ...queryFacts(id, script, catalog),
      dialect: script.dialect,
      // A query that the warehouse only reported has no SQL.
      sql: script.statements.flatMap(({ sql }) => sql.replaceAll(SOME_NUMBER, "?") || []).join(";\n"),
      memo: script,
    }),
  };
}

/** An input that holds the gaps for what the logs have and the replay left out. It could involve any table. */
function leftOut(logs: readonly ImportedLog[], isAsOf: boolean): PlannedInput<QueryScript>[] {
  const gaps: InputGap[] = [];
  for (const { name: file, broken, brokenAt, first } of logs) {
    const shared = { kind: "truncated", file, touches: [] } as const;
    if (broken > 0) {
      gaps.push({
        ...shared,
        cause: { type: "broken-rows", log: file },
        message: `${broken} of the rows of ${file} could not be read`,
        fix: "Correct the export, `lineage forget` this one, and import it again.",
        line: brokenAt,
      });
    }
    if (isAsOf && first === undefined) {
      gaps.push({
        ...shared,
        cause: { type: "untimed-log", log: file },
        message: `${file} has no times, so --as-of leaves it out`,
        fix: "Ask without --as-of.",
      });
    }
  }
  const read = () => ({ facts: { ...NO_FACTS, gaps }, steps: [] });
  return gaps.length === 0 ? [] : [{ path: "log:left out", kind: "log", fingerprint: () => digest(gaps), read }];
}
