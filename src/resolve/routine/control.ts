// What decides whether a statement runs: the IFs and loops around it, and the RETURNs that it comes after.

import { Flow, NOTHING } from "../flow/flow.ts";
import { flatten } from "../flow/trace.ts";

export class Control {
  /** All its inputs are `implied`. */
  current: Flow;
  /** What the last statement tested, read or changed. FOUND and ROW_COUNT tell of it. */
  lastOutcome: Flow = NOTHING;
  /** How many statements so far may skip those after them: RETURN, EXIT and their kin. */
  private exits = 0;

  /** A routine starts with whatever decides that it is called. */
  constructor(start: Flow = NOTHING) {
    this.current = implied(start);
  }

  /** From here on, the outcome of the last statement decides too. */
  heedLast(): void {
    if (this.lastOutcome !== NOTHING) this.current = flatten(implied(this.current, this.lastOutcome));
  }

  noteExit(): void {
    this.exits++;
  }

  /** Runs a block. Its conditions end with it, unless it can be left early. */
  within(run: () => void): void {
    const { current, exits } = this;
    run();
    if (this.exits === exits) this.current = current;
  }
}

export function implied(...causes: readonly Flow[]): Flow {
  const flow = causes.reduce((all, cause) => all.add(cause, "implied"), new Flow());
  return flow.inputs.length > 0 ? flow : NOTHING;
}
