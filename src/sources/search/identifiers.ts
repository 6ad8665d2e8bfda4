// Tables that code names outside its strings, as generated and reflected classes let it: `Base.classes.geo_inputs`.

import { isDistinctive, USE } from "../../model/unread-text.ts";
import type { PlacedName } from "./conventions.ts";
import type { Standing } from "./surroundings.ts";
import type { SearchToken } from "./tokens.ts";

const ANY_USE = USE.distinctive | USE.writes | USE.whole;
/** Their members are the program's own variables. */
const OWN_OBJECT = /^(?:self|this|cls|args|opts|options|params|config|settings|os|process)$/;
const TABLE_HOLDER = /^(?:classes|Tables|prisma)$/;
const CONSTANT = /^[A-Z][A-Z\d_]+$/;
/** The end of `import a.b` or `from a.b`, where a dotted name is a module. */
const IMPORTING = /\b(?:import|from|package|using|namespace) $/;

export class Identifiers {
  /** Each with the variable that it begins with, if that is what would be the table. */
  private readonly found = new Map<string, PlacedName & { readonly variable?: string | undefined }>();
  private readonly assigned = new Set<string>();

  /** `token` is a name of `text` that is not a value. */
  take(text: string, token: SearchToken, { role }: Standing): void {
    const { start, end, text: written } = token;
    const isDotted = written.includes(".");
    if (!isDotted && (role === undefined || !(isDistinctive(written) || CONSTANT.test(written)))) return;
    if (/^ *(?:=(?!=)|<-|:)/.test(text.slice(end, end + 4))) return void this.assigned.add(written);
    if (IMPORTING.test(text.slice(Math.max(0, start - 11), start))) return;
    const parts = written.split(".");
    // What is called is a function.
    if (text[end] === "(") parts.pop();
    const [first = "", second] = parts;
    const add = (name: string, use: number, variable?: string): void => {
      if (!this.found.has(name)) this.found.set(name, { name, start, use, variable });
    };
    // jOOQ's `from(ORDERS)`, and `geo_inputs.postcode`, which counts only if the table has that column.
    if (!isDotted && role === "table" && parts.length > 0) add(first, ANY_USE | USE.tableObject, first);
    else if (second && isDistinctive(first)) add(`${first}.${second}`, ANY_USE & ~USE.distinctive, first);
    if (OWN_OBJECT.test(first) && parts.length < 3) return;
    for (const [at, part] of parts.entries()) {
      if (TABLE_HOLDER.test(parts[at - 1] ?? "")) add(part, ANY_USE | USE.tableObject);
      else if (at > 0 && isDistinctive(part)) add(part, ANY_USE | USE.mayBeColumn);
    }
  }

  /** A variable that the file assigns may hold anything, whatever it is called. */
  names(): PlacedName[] {
    return [...this.found.values()].filter(({ variable }) => !variable || !this.assigned.has(variable));
  }
}
