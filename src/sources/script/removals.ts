import type { InputRemoval } from "../../model/input.ts";
import type { ResolvedStatement } from "../../resolve/resolved.ts";

/** The tables and columns that a script drops or renames, and does not bring back. */
export function removalsIn(statements: readonly ResolvedStatement[], keyOf: (name: string) => string): InputRemoval[] {
  const byTable = new Map<string, InputRemoval[]>();
  for (const { events, line, action, routine } of statements) {
    // A routine's statements run when it is called, which may be never.
    if (routine !== null) continue;
    events.forEach((event, at) => {
      if (event.kind === "move" || event.kind === "inherit") return;
      const dataset = keyOf(event.dataset);
      const named = event.kind === "rename" ? event.to : event.kind === "add" ? event.column : undefined;
      const kept = byTable.get(dataset)?.filter(({ column }) => column?.toLowerCase() !== named?.toLowerCase()) ?? [];
      const renamedTo = action === "rename" ? events[at - 1]?.dataset : undefined;
      if (event.kind === "create") byTable.delete(dataset);
      else if (event.kind === "drop")
        byTable.set(dataset, [{ dataset, column: null, to: renamedTo && keyOf(renamedTo), line }]);
      else if (event.kind === "add") byTable.set(dataset, kept);
      else byTable.set(dataset, [...kept, { dataset, column: event.column, to: named, line }]);
    });
  }
  return [...byTable.values()].flat();
}
