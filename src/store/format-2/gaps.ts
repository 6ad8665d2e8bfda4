import type { GapCause } from "../../model/causes/index.ts";
import { digest } from "../../model/digest.ts";
import type { GapText } from "../../model/gap.ts";
import type { Connection } from "../connection.ts";
import { rewrite } from "./rewrite.ts";

interface OldDocument {
  readonly parts: readonly { readonly dbt?: { readonly nodes: { problems: readonly GapText[] }[] } }[];
}

/** Format 1 kept no causes. Gaps that read the same get the same one, so that they are still listed together. */
export function addCauses(db: Connection): void {
  rewrite(db, "gaps", "details", withCause);
  rewrite<{ gaps: GapText[] }>(db, "inputs", "facts", (facts) => ({ ...facts, gaps: facts.gaps.map(withCause) }));
  rewrite<OldDocument>(db, "documents", "details", (document) => {
    for (const node of document.parts.flatMap(({ dbt }) => dbt?.nodes ?? []))
      node.problems = node.problems.map(withCause);
    return document;
  });
}

function withCause(gap: GapText): GapText & { readonly cause: GapCause } {
  return { ...gap, cause: { type: "not-stored", id: digest(gap.message) } };
}
