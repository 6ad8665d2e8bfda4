import type { Shape } from "../replay/execution.ts";

/** What the account of a log needs to know of a shape. */
export interface ShapeSummary {
  /** Some of it is a gap: it does not parse, or the log cut or withheld it. */
  readonly isGap: boolean;
  /** It holds a plain SELECT of some table. */
  readonly selects: boolean;
  /** It only ends a connection, so nothing ran. */
  readonly isIdle: boolean;
}

export function summaryOf(shape: Shape): ShapeSummary {
  const data = shape.filter((statement) => statement.kind === "data");
  return {
    isGap: data.some(
      ({ unread, cut, report }) =>
        unread !== undefined || cut || report?.kind === "withheld-text" || report?.kind === "unnamed-export",
    ),
    selects: data.some(({ action, reads }) => action === "select" && reads.length > 0),
    isIdle: shape.every(({ kind }) => kind === "disconnect"),
  };
}
