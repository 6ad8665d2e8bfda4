// The SQL of steps. The store keeps that of logs and manifests, and only a checksum of a scanned file.

import { resolve } from "node:path";
import { getOrAdd } from "../model/collections.ts";
import type { Step } from "../model/step.ts";
import { NOT_SQL, shownLines } from "../project/shown-lines.ts";
import type { StoreReader } from "./reader.ts";

export class StepTexts {
  private readonly root: string;
  private readonly inputs: ReturnType<StoreReader["texts"]>;
  private readonly lines = new Map<string, ReturnType<typeof shownLines>>();
  private readonly logs: ReadonlySet<string>;

  constructor(reader: StoreReader) {
    this.root = reader.root() as string;
    this.inputs = reader.texts();
    this.logs = new Set(reader.logs().map(({ sha256 }) => sha256));
  }

  of({ id, origin, file, line, lastLine = line, reads }: Step): string | undefined {
    const { sha256, sql } = this.inputs.get(id) ?? {};
    if (origin === "log") return sql || undefined;
    // A statement that reads nothing may be a list of people's data.
    if (reads.length === 0 || origin === "declared" || NOT_SQL.test(file)) return undefined;
    if (!sha256) return sql ?? undefined;
    const lines = getOrAdd(this.lines, file, () => shownLines(resolve(this.root, file), sha256, this.logs));
    return typeof lines === "string" ? undefined : lines.slice(line - 1, lastLine).join("\n");
  }
}
