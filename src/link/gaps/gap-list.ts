import type { GapCause } from "../../model/causes/index.ts";
import { unique } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { GAP_KINDS, type GapKind, type GapText, type GraphGap, type Severity, type Touch } from "../../model/gap.ts";
import type { Node } from "../names/nodes.ts";

export interface FoundGap extends GapText {
  readonly cause: GapCause;
  readonly touches: readonly Touch<Node>[];
  /** Datasets to list it under, besides those whose walks it affects. */
  readonly concerns?: readonly Node[];
  readonly file?: string | undefined;
  readonly projectWide?: boolean;
  readonly severity?: Severity;
  readonly onlyInWalks?: true | undefined;
}

/** An id that stays the same when lines move. `input` is the path of the input that has the gap, unless linking found it. */
export function gapId(kind: GapKind, cause: GapCause, input?: string): string {
  const { type: _, ...subject } = cause;
  const identity = input === undefined ? Object.values(subject) : [input, cause];
  // The letter keeps YAML from reading it as a number.
  return `g${digest([kind, ...identity]).slice(0, 9)}`;
}

export class GapList {
  readonly gaps: GraphGap[] = [];
  private readonly counts = new Map<string, number>();

  add(found: FoundGap, input?: string): void {
    const { kind, cause, message, fix, file, line, excerpt, concerns = [], projectWide = false, onlyInWalks } = found;
    const base = gapId(kind, cause, input);
    const count = (this.counts.get(base) ?? 0) + 1;
    this.counts.set(base, count);
    const touches = found.touches.map((touch) => ({ ...touch, dataset: touch.dataset.name }));
    const datasets = unique([...concerns.map(({ name }) => name), ...touches.map(({ dataset }) => dataset)]);
    const id = count > 1 ? `${base}-${count}` : base;
    this.gaps.push({
      id,
      kind,
      cause,
      severity: found.severity ?? GAP_KINDS[kind].severity,
      datasets,
      message,
      fix,
      file,
      line,
      excerpt,
      touches,
      projectWide,
      onlyInWalks,
    });
  }
}
