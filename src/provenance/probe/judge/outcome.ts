import { counted } from "../../../report/text.ts";
import type { Key } from "../keys.ts";

export interface Verdict {
  readonly kind:
    | "source-repeated"
    | "source-grew"
    | "repeats-kept"
    | "rows-added"
    | "rows-lost"
    | "sum-changed"
    | "values-changed"
    | "period-jumped";
  /** False where the figures have an innocent reading too. The message then gives it. */
  readonly certain: boolean;
  readonly message: string;
}

/** What a check makes of a stop: a fault, why it cannot tell, or nothing where the stop is sound. */
export type Judgement = Verdict | string | undefined;

export function repeatsText(repeats: number, { columns }: Key): string {
  return `${counted(repeats, "row")} ${repeats === 1 ? "repeats" : "repeat"} an earlier ${columns.join(", ")}`;
}
