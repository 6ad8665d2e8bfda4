import { findDialect } from "../../src/sql/dialects.ts";
import { parseScript } from "../../src/sql/grammar/script.ts";
import { SqlText } from "../../src/sql/sql-text.ts";

/** The names that a script's trees hold, and how many of its statements are unreadable. */
export function outline(sql: string, dialect: string): { tables: string; columns: string; unreadable: number } {
  const tables = new Set<string>();
  const columns = new Set<string>();
  let unreadable = 0;
  const pending: unknown[] = [...parseScript(new SqlText(sql), findDialect(dialect))];
  while (pending.length > 0) {
    const node = pending.pop() as { kind?: string; parts?: { key: string }[] } | null;
    if (typeof node !== "object" || node === null || node instanceof SqlText) continue;
    if (node.kind === "unreadable") {
      unreadable++;
      continue;
    }
    if (node.parts) (node.kind === "column" ? columns : tables).add(node.parts.map((part) => part.key).join("."));
    for (const child of Object.values(node)) pending.push(child);
  }
  return { tables: [...tables].sort().join(" "), columns: [...columns].sort().join(" "), unreadable };
}
