// Brings the inputs up to date: reads the files that changed, then those whose view of the others has changed.

import { append, compareText, getOrAdd, groupBy } from "../model/collections.ts";
import { findDialect } from "../sql/dialects.ts";
import { dialectOfFile, likeliestDialect, scoreDialects } from "../sql/infer-dialect.ts";
import { ScanCatalog } from "./catalog.ts";
import {
  type FreshInput,
  fingerprintOf,
  type Input,
  type Loaded,
  loadFile,
  readInput,
  stampOf,
} from "./file-reader.ts";
import type { PlannedFile } from "./plan.ts";

/** Only files that depend on each other in a circle need more than two. */
const MAX_ROUNDS = 8;

export type Progress = (done: number, total: number) => void;

export interface Refreshed {
  readonly inputs: ReadonlyMap<string, Input>;
  readonly fresh: ReadonlyMap<string, FreshInput>;
  /** New stamps of files that were touched and are the same. */
  readonly stamps: ReadonlyMap<string, string>;
}

/** `kept` are the stored inputs that stay in the graph, in the plan or not. */
export function refresh(
  root: string,
  planned: readonly PlannedFile[],
  kept: ReadonlyMap<string, Input>,
  onProgress?: Progress,
): Refreshed {
  const inputs = new Map(kept);
  const fresh = new Map<string, FreshInput>();
  const stamps = new Map<string, string>();
  const texts = new Map<string, Loaded>();
  const load = (file: Pick<PlannedFile, "path" | "kind">): Loaded =>
    getOrAdd(texts, file.path, () => loadFile(root, file));
  const isSame = (file: PlannedFile): boolean => {
    const old = kept.get(file.path);
    if (!old || old.kind !== file.kind) return false;
    if (old.stamp === stampOf(root, file.path)) return true;
    const { sha256, stamp } = load(file);
    if (sha256 === old.sha256) stamps.set(file.path, stamp);
    return sha256 === old.sha256;
  };
  const checked = planned.map((file) => {
    const old = isSame(file) ? kept.get(file.path) : undefined;
    return {
      file,
      old,
      scores: file.settings.dialect ? undefined : (old?.reading.scores ?? scoreDialects(load(file).text)),
    };
  });
  const common = new Map(
    [...groupBy(checked, ({ file }) => file.group)].map(([group, files]) => [
      group,
      likeliestDialect(files.map(({ scores }) => scores ?? {})),
    ]),
  );
  const changed = checked
    .map(({ file, old, scores }) => ({
      file,
      old,
      scores,
      dialect: scores
        ? dialectOfFile(scores, common.get(file.group) as string)
        : findDialect(file.settings.dialect).name,
    }))
    .filter(({ file, old, dialect }) => old?.reading.fingerprint !== fingerprintOf(file.settings, dialect))
    .sort((a, b) => Number(b.file.kind === "schema") - Number(a.file.kind === "schema"));

  let catalog = new ScanCatalog(inputs.values());
  const put = (input: FreshInput): void => {
    inputs.set(input.path, input);
    fresh.set(input.path, input);
    catalog.set(input);
  };
  changed.forEach(({ file, dialect, scores }, done) => {
    put(readInput(file, load(file), { dialect, scores }, catalog));
    onProgress?.(done + 1, changed.length);
  });
  for (let round = 0, settled = false; !settled && round < MAX_ROUNDS; round++) {
    // Built afresh, so that names which no input uses any more are gone.
    catalog = new ScanCatalog(inputs.values());
    const anyStale = [...inputs.values()].some((input) => catalog.isStale(input));
    settled = true;
    for (const input of anyStale ? dependenciesFirst(inputs, catalog) : []) {
      if (!catalog.isStale(input)) continue;
      const { settings, dialect, scores } = input.reading;
      const file = { path: input.path, kind: input.kind === "schema" ? "schema" : "sql", settings } as const;
      // A file outside the scanned paths that has been deleted keeps its edges until its own path is scanned.
      if (load(file).stamp === "" && !fresh.has(file.path)) continue;
      put(readInput(file, load(file), { dialect, scores }, catalog));
      settled = false;
    }
  }
  return { inputs, fresh, stamps };
}

/** Each input after those that define what it reads, so that one pass carries columns down a whole chain. */
function dependenciesFirst(inputs: ReadonlyMap<string, Input>, catalog: ScanCatalog): Input[] {
  const ordered: Input[] = [];
  const seen = new Set<string>();
  const stack: (string | Input)[] = [...inputs.keys()].sort(compareText).reverse();
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    if (typeof top !== "string") ordered.push(top);
    else if (!seen.has(top)) {
      seen.add(top);
      const input = inputs.get(top) as Input;
      stack.push(input);
      append(stack, catalog.dependencies(input));
    }
  }
  return ordered;
}
