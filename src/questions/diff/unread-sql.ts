// SQL that was not read, and that still spells out what a change takes away: the body of a JavaScript procedure, a
// scheduler's command, or a string that is put together as it runs.

import { type Acceptance, reasonToAccept } from "../../link/gaps/accepted-gaps.ts";
import type { GapCause } from "../../model/causes/index.ts";
import { groupBy, once, uniqueValues, wordSet } from "../../model/collections.ts";
import { sqlNameOf } from "../../model/dataset.ts";
import { obscured } from "../../model/digest.ts";
import type { Endpoint } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import type { InputGap } from "../../model/input.ts";
import { runsBefore } from "../../model/migrations.ts";
import { prefixesOf, SuffixIndex } from "../../model/names.ts";
import type { Findings } from "./verdict.ts";

/** The causes whose `mentions` are the words of SQL, or of a call's arguments. */
const OF_SQL = wordSet("unread-sql dynamic-sql unknown-routine partly-read-routine");
/** `cron.schedule` and `add_job` keep the SQL that they are given. */
const SCHEDULER = /sched|job/i;

interface UnreadPiece {
  readonly file: string;
  readonly gap: InputGap;
}

export class UnreadSql {
  private readonly before: ComparedGraph;
  private readonly after: ComparedGraph;
  private readonly acceptances: readonly Acceptance[];

  /** `acceptances` are the new version's. */
  constructor(before: ComparedGraph, after: ComparedGraph, acceptances: readonly Acceptance[]) {
    this.before = before;
    this.after = after;
    this.acceptances = acceptances;
  }

  addTo(found: Findings): Findings {
    const { dataset, column, change, impact, routine, file = "" } = found;
    if (!impact || routine || (change !== "removed" && change !== "renamed")) return found;
    // A star passes the loss on to other tables.
    const lost = [{ dataset, column }, ...(column === null ? [] : impact.values)];
    const gaps = lost
      .flatMap((end) => this.naming(end))
      .filter((piece) => outlivesItsScript(piece.gap.cause) || !runsBefore(piece.file, file))
      .flatMap((piece) => this.gapOf(piece));
    return gaps.length === 0 ? found : { ...found, mentions: uniqueValues([...(found.mentions ?? []), ...gaps]) };
  }

  private naming({ dataset, column }: Endpoint): UnreadPiece[] {
    const table = obscured(sqlNameOf(this.before.dataset(dataset) ?? { name: dataset }).toLowerCase());
    const pieces = [...new Set(this.byMention().related(table))];
    if (column === null) return pieces;
    const word = obscured(column.toLowerCase());
    const hasWord = ({ gap }: UnreadPiece): boolean => gap.mentions?.some((name) => name.includes(word)) ?? false;
    // In `CALL load('orders')` the call names the table, and the routine's own SQL the column.
    const inBody = ({ gap: { cause } }: UnreadPiece): readonly UnreadPiece[] =>
      (cause.type === "partly-read-routine" && this.byRoutine().get(cause.routine)) || [];
    return pieces.filter((piece) => hasWord(piece) || inBody(piece).some(hasWord));
  }

  /** The graph may have one gap for many calls, and none where the table that it touched is gone. */
  private gapOf({ file, gap: { cause, line } }: UnreadPiece): GraphGap[] {
    const same = this.byCause().get(causeKey(cause)) ?? [];
    const gap = same.find((other) => other.file === file) ?? same[0];
    return gap ? [{ ...gap, file, line, accepted: gap.accepted ?? reasonToAccept(gap, this.acceptances) }] : [];
  }

  private readonly pieces = once((): UnreadPiece[] =>
    this.after
      .scripts()
      .flatMap(({ file, facts }) =>
        facts.gaps.filter(({ cause }) => OF_SQL.has(cause.type)).map((gap) => ({ file, gap })),
      ),
  );

  /** In `orders.id` the table is not the last part, so each run of parts from the start counts. */
  private readonly byMention = once(() => {
    const index = new SuffixIndex<UnreadPiece>();
    for (const piece of this.pieces())
      for (const name of piece.gap.mentions ?? []) for (const prefix of prefixesOf(name)) index.add(prefix, piece);
    return index;
  });

  private readonly byRoutine = once(() =>
    groupBy(this.pieces(), ({ gap: { cause } }) => (cause.type === "dynamic-sql" ? cause.routine : undefined)),
  );

  private readonly byCause = once(() => {
    const old = this.before.gaps().map((gap) => ({ ...gap, accepted: undefined }));
    return groupBy<string, GraphGap>([...this.after.gaps(), ...old], ({ cause }) => causeKey(cause));
  });
}

function causeKey(cause: GapCause): string {
  return JSON.stringify(cause).toLowerCase();
}

/** An earlier migration's SQL has run by the time of the change, unless it is a routine's or was handed to a scheduler. */
function outlivesItsScript(cause: GapCause): boolean {
  return cause.type === "dynamic-sql"
    ? cause.routine !== undefined
    : cause.type === "unknown-routine" && SCHEDULER.test(cause.routine);
}
