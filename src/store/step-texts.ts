// The SQL of steps. The store keeps that of logs and manifests, and only a checksum of a scanned file.

import { resolve } from "node:path";
import { getOrAdd } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { Step } from "../model/step.ts";
import { SOME_NUMBER } from "../sources/history/shape.ts";
import { readText } from "../sources/read-file.ts";
import type { StoreReader } from "./reader.ts";

export class StepTexts {
  private readonly root: string;
  private readonly inputs: ReturnType<StoreReader["texts"]>;
  private readonly compiled = new Map<string, string | undefined>();
  private readonly lines = new Map<string, readonly string[]>();

  constructor(reader: StoreReader) {
    this.root = reader.root() as string;
    this.inputs = reader.texts();
    for (const part of reader.documents().flatMap(({ parts }) => parts))
      if ("dbt" in part && part.dbt.compiled && part.dbt.nodes.length === 1)
        this.compiled.set(part.path, part.dbt.nodes[0]?.queries[0]?.text);
  }

  of({ id, origin, file, line, lastLine = line }: Step): string | undefined {
    const { sha256, logged = [] } = this.inputs.get(id) ?? {};
    if (origin === "log") return logged.join(";\n").replaceAll(SOME_NUMBER, "?") || undefined;
    if (!sha256) return this.compiled.get(file);
    if (origin === "declared" || /\.(?:ya?ml|csv|py)$/i.test(file)) return undefined;
    const lines = getOrAdd(this.lines, file, () => this.linesOf(file, sha256));
    return lines.slice(line - 1, lastLine).join("\n") || undefined;
  }

  /** None where the file has changed or gone, since a step's lines would then hold something else. */
  private linesOf(file: string, scanned: string): string[] {
    try {
      const { text, sha256 } = readText(resolve(this.root, file), file);
      return sha256 === scanned ? text.split(/\r\n?|\n/) : [];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  }
}
