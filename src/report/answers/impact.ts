import { groupBy, unique } from "../../model/collections.ts";
import type { Break, Selection, Tie } from "../../questions/impact/breaks.ts";
import type { Impact } from "../../questions/impact/impact.ts";
import type { Owner } from "../../questions/impact/owners.ts";
import { type Document, type Item, type Line, span } from "../document.ts";
import { activityText, counted, few } from "../text.ts";
import { code, groundsSection, list, named, names, place, section } from "./parts.ts";

const FOUND_IN: Readonly<Record<Owner["from"], string>> = {
  declared: "owner",
  codeowners: "CODEOWNERS",
  logs: "in the logs",
};

export function impactDocument(impact: Impact, limit: number): Document {
  const { subjects, breaks, selections, constraints, values, rows, counts, owners } = impact;
  const uncertain = groupBy(impact.uncertain ?? [], ({ dataset }) => dataset);
  const isIdle = breaks.length + constraints.length + selections.length + values.length + rows.length === 0;
  return [
    {
      heading: ["Impact of", ...list(subjects.map(named), 5)],
      lines: [
        [
          isIdle
            ? "Nothing known depends on it."
            : `${counted(breaks.length + constraints.length, "statement")} would break. It reaches ${countsText(counts)}.`,
        ],
      ],
    },
    section(
      ["Breaks if it is renamed or dropped"],
      [...breaks.map(breakLine), ...selections.map(selectionLine), ...constraints.map(constraintLine)],
      limit,
      (line) => ({ line }),
    ),
    section(["Values change"], [...groupBy(values, ({ dataset }) => dataset)], limit, ([dataset, own]): Item => {
      const columns = own.flatMap(({ column }) => column ?? []);
      const guessed = uncertain.get(dataset)?.flatMap(({ column }) => column ?? []);
      const note = guessed && (guessed.length === columns.length ? "(uncertain)" : `(uncertain: ${few(guessed)})`);
      return { line: [named(dataset), columns.length > 0 && ":", ...names(columns, limit), note] };
    }),
    section(["Rows may change"], rows, limit, (dataset) => ({ line: [named(dataset)] })),
    section(["Warn"], owners, limit, ({ name, from, datasets }) => ({
      line: [span("mention", name), `(${FOUND_IN[from]}):`, ...names(datasets, 3)],
    })),
    groundsSection(impact, limit),
  ];
}

/** "3 tables, 1 view and 0 dashboards" */
export function countsText(counts: Impact["counts"]): string {
  const parts = Object.entries({ table: 0, ...counts, dashboard: counts.dashboard ?? 0 }).map(([kind, count]) =>
    kind === "query" && count > 1 ? `${count} queries` : counted(count, kind),
  );
  return `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}`;
}

export function breakLine({ step, names: end, through, how, line, uncertain }: Break): Line {
  const what: Line = {
    reads: ["names", code(end)],
    writes: ["writes", code(end)],
    calls: ["calls", code(end)],
    omits: ["omits", code(end)],
    position: ["takes", code(end), "by position, so only a drop breaks it"],
    shifts: ["goes by position, and its values no longer line up with the columns"],
  }[how];
  const firedBy = step.facts?.firedBy;
  const trigger = firedBy && [`The ${firedBy.kind}`, code(step.name ?? ""), "on", named(firedBy.table)];
  const others = step.writes.filter((name) => how !== "writes" || name !== end.dataset);
  const subject: Line = trigger
    ? [...trigger, ...(others.length > 0 ? [", which writes", ...list(others.map(named), 2), ","] : [])]
    : [
        ...(step.origin === "declared"
          ? [`"${step.name}", for`]
          : how === "writes" || how === "omits" || how === "shifts"
            ? [`The ${step.kind} into`]
            : step.writes.length === 0
              ? ["A statement"]
              : []),
        ...list(step.writes.map(named), 2),
      ];
  return [
    ...subject,
    ...what,
    uncertain && "(uncertain)",
    ...(through.length > 0 ? [", which SELECT * brings through", ...names(through, 4)] : []),
    place({ file: step.file, line }),
  ];
}

export function constraintLine(tie: Tie): Line {
  return [`${tie.kind === "index" ? "An" : "A"} ${tie.kind} names`, code(tie.names), place(tie)];
}

export function selectionLine(selection: Selection): Line {
  return ["Logged queries select", code(selection.names), `: ${activityText(selection)}`];
}

export function ownersLine(owners: readonly Owner[]): Line | false {
  return (
    owners.length > 0 && [
      "Warn:",
      ...list(
        unique(owners.map(({ name }) => name)).map((name) => span("mention", name)),
        10,
      ),
    ]
  );
}
