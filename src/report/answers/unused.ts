import { unique } from "../../model/collections.ts";
import type { Idle, Unused } from "../../questions/survey/unused.ts";
import { type Document, type Item, span } from "../document.ts";
import { counted, minute } from "../text.ts";
import { groundsSection, named, prose, section } from "./parts.ts";

export function unusedDocument(answer: Unused, limit: number): Document {
  const { period, unused, cannotTell, doubts } = answer;
  const item = (idle: Idle): Item => {
    const { kind, column, owner, lastRead } = idle;
    const notes = [
      column === null && kind !== "table" && kind,
      owner && `owner: ${owner}`,
      lastRead && `last read ${minute(lastRead)}`,
    ].filter(Boolean);
    const reasons = idle.reasons.filter((reason) => !doubts.includes(reason));
    return {
      line: [
        named(idle),
        notes.length > 0 && span("dim", `(${notes.join(", ")})`),
        reasons.length > 0 && `: ${reasons.join("; ")}`,
      ],
    };
  };
  const days = `in the last ${counted(period.days, "day")}`;
  const idle = section(
    ["Nothing downstream and no read seen, but do not drop on this alone"],
    unused.filter(({ safeToDrop }) => !safeToDrop),
    limit,
    item,
  );
  const remedies = unique([...unused, ...cannotTell].flatMap(({ failed }) => failed.map(({ remedy }) => remedy)));
  return [
    unused.length === 0 && { lines: [[`Nothing is known to be unused ${days}.`]] },
    section(
      [`Safe to drop: nothing downstream, and no read ${days}`],
      unused.filter(({ safeToDrop }) => safeToDrop),
      limit,
      item,
    ),
    idle && { ...idle, lines: doubts.map((doubt) => [`Because ${doubt}.`]) },
    section(["Cannot tell: a gap could hide a reader"], cannotTell, limit, item),
    section(["To get the proof"], remedies, Number.POSITIVE_INFINITY, (remedy) => ({ line: prose(remedy) })),
    groundsSection(answer, limit),
  ];
}
