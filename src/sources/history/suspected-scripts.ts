// A connection that reads columns and then inserts their namesakes is probably a script that passes them on.

import type { InputGap, InputStep } from "../../model/input.ts";
import type { ResolvedScript } from "../../resolve/resolved.ts";

/** Keys, times and labels, which two tables may share by chance. */
const COMMON = /(?:^|_)(?:id|uuid|key|at)$|^(?:name|date|day|time|timestamp|type|kind|status|version|\*)$/;
/** `member_id`, and not a bare `id`. */
const NAMED_KEY = /._(?:id|uuid|key)$/;

/** `steps` insert rows that no table gives them. `selects` ran before them on the same connection. */
export function suspectedScriptGaps(
  steps: readonly InputStep[],
  selects: readonly ResolvedScript[],
  isBulk: boolean,
): InputGap[] {
  const insertions = steps.flatMap(({ facts, writes }) =>
    (facts?.insertions ?? []).filter(({ dataset }) => writes.includes(dataset)),
  );
  return insertions.flatMap(({ dataset: table, columns }) =>
    selects.flatMap(({ statements, datasets }): InputGap[] => {
      const read = statements
        .flatMap(({ edges }) => edges)
        .flatMap(({ from, to }) => {
          const source = datasets.get(from.dataset);
          return source && source.key !== table && to.column !== null ? [{ source, from, as: to.column }] : [];
        });
      const names = new Set(read.flatMap(({ from, as }) => [as.toLowerCase(), from.column?.toLowerCase()]));
      const namesakes = columns.filter((column) => names.has(column));
      const sharesValues =
        (namesakes.length > 1 || namesakes.length * 3 >= columns.length) &&
        !namesakes.every((name) => COMMON.test(name));
      // An application looks up a key and adds one row. Many rows under the keys just read are a job's results.
      if (!sharesValues && !(isBulk && namesakes.some((name) => NAMED_KEY.test(name)))) return [];
      return [
        {
          kind: "unfollowed",
          cause: { type: "suspected-script", table },
          message: `one connection read ${namesakes.slice(0, 5).join(", ")}, then inserted their namesakes`,
          fix: "Add a step to lineage.yaml that says what the script reads and writes. If the two are unrelated, accept this gap.",
          touches: [
            { dataset: table, hides: "upstream" },
            ...read.map(({ source, from }) => ({
              dataset: source.key,
              column: from.column ?? undefined,
              hides: "downstream" as const,
            })),
          ],
        },
      ];
    }),
  );
}
