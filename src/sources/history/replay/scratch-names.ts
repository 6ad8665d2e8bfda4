// Which of a connection's tables are scratch: temporary, or created and then dropped or renamed.

import { type Name, type QualifiedStatement, STAGING } from "./qualifier.ts";

const NO_NAMES: ReadonlySet<string> = new Set();

export class ScratchNames {
  /** Temporary tables that exist now, by each way to write them. */
  private readonly temporary = new Map<string, string>();
  /** Permanent tables that the current window creates and removes again. */
  private passing: ReadonlySet<string> = NO_NAMES;
  /** Real tables for certain: another connection has read them. */
  private readonly real: ReadonlySet<string>;

  constructor(real: ReadonlySet<string>) {
    this.real = real;
  }

  /** Looks ahead for tables that are created and gone again. One that is there at the end is real, however often it is rebuilt. */
  prepare(statements: readonly QualifiedStatement[], ordered: boolean): void {
    if (!statements.some(({ creates, drops, stages }) => stages || creates.length + drops.length > 0)) {
      this.passing = NO_NAMES;
      return;
    }
    const [created, gone, written] = [new Set<string>(), new Set<string>(), new Set<string>()];
    for (const { creates, drops, reads, writes, temporary, logged } of statements) {
      for (const { full } of reads) if (written.has(full) && STAGING.test(full)) gone.add(full);
      // With no order, a DROP may have come before its CREATE.
      for (const { full } of drops)
        if (created.has(full) && (ordered || logged.action === "rename" || STAGING.test(full))) gone.add(full);
      // A temporary table is scratch only while it lasts, and may hide a real one.
      for (const { full } of ordered && temporary.length > 0 ? [] : creates) {
        created.add(full);
        if (/__dbt_/i.test(full)) gone.add(full);
        else gone.delete(full);
      }
      for (const { full } of writes) written.add(full);
    }
    this.passing = new Set([...gone].filter((name) => STAGING.test(name) || !this.real.has(name)));
  }

  /** The names that count as scratch only because no other connection is known to read them. */
  assumed(): string[] {
    return [...this.passing].filter((name) => !STAGING.test(name));
  }

  begin({ temporary, dialect }: QualifiedStatement): void {
    for (const { written, full } of temporary) {
      this.temporary.set(written, full);
      if (dialect.temporariesInSchemas) this.temporary.set(full, full);
    }
  }

  finish({ drops }: QualifiedStatement): void {
    for (const { written, full } of drops) for (const name of [written, full]) this.temporary.delete(name);
  }

  isEmpty(): boolean {
    return this.temporary.size + this.passing.size === 0;
  }

  /** What a scratch table goes by in this connection, or null for a real one. */
  identify({ written, full }: Name): string | null {
    return this.temporary.get(written) ?? this.temporary.get(full) ?? (this.passing.has(full) ? full : null);
  }
}
