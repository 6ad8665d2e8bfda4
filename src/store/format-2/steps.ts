import { isAction } from "../../model/action.ts";
import { RUNS_FILE } from "../../model/records.ts";
import type { Connection } from "../connection.ts";
import { rewrite } from "./rewrite.ts";

/** Format 1 had only a step's `kind`, which for a hand-written step is any word, even `insert`. */
export function addActions(db: Connection): void {
  const ofInputs = (where: string): string => `input IN (SELECT id FROM inputs WHERE ${where})`;
  const give = (action: (kind: string) => string, where?: string): void =>
    rewrite<{ kind: string }>(db, "steps", "details", (step) => ({ ...step, action: action(step.kind) }), where);
  give((kind) => (isAction(kind) ? kind : "reported"));
  give(() => "declared", ofInputs("kind = 'config'"));
  give(() => "recorded", ofInputs(`path = '${RUNS_FILE}'`));
}
