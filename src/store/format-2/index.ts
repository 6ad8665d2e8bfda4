// From format 1 to format 2. Logs and manifests may be gone by now, so everything is converted and nothing is read again.

import type { Connection } from "../connection.ts";
import { addCauses } from "./gaps.ts";
import { upgradeHistory } from "./history.ts";
import { addActions } from "./steps.ts";
import { dropRetiredInputs, reshapeTables } from "./tables.ts";

export function toFormatTwo(db: Connection): void {
  dropRetiredInputs(db);
  // These convert stored JSON, in the tables of format 1.
  addActions(db);
  addCauses(db);
  upgradeHistory(db);
  // This must stay last.
  reshapeTables(db);
}
