import type { Activity, Usage } from "../../model/runs.ts";

/** The logged SELECTs that read one column. */
export function columnUsage(usage: Usage | undefined, column: string): Activity | undefined {
  return usage && Object.hasOwn(usage.columns, column) ? usage.columns[column] : undefined;
}
