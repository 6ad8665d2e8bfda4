// How the files of a project differ from the manifest that was made from them.

import { join } from "node:path";
import type { ProjectFiles } from "../../../project/files.ts";
import { fromRoot } from "../../../project/paths.ts";
import { textOf } from "../../../text/read-file.ts";
import { COMPILE_IT, type Fields, fieldsOf, listOf, type Problem } from "../node.ts";
import { layoutOf } from "../project/layout.ts";
import { isSameFile } from "./checksum.ts";
import { entriesOf, fileOf } from "./manifest-project.ts";

export type Difference = "changed" | "deleted" | "added";

export function staleProblem(difference: Difference): Problem {
  return {
    kind: "stale-declaration",
    cause: { type: "stale-manifest", difference },
    message: `The file has ${difference === "changed" ? "" : "been "}${difference} since the manifest was made`,
    fix: `Scan the project. Or: ${COMPILE_IT}`,
    line: 1,
  };
}

/** `file` is a node's, from the project's folder. */
export function differenceOf(
  tree: ProjectFiles,
  folder: string,
  file: string,
  checksums: readonly string[],
): Difference | undefined {
  const path = join(folder, file);
  if (!tree.status(path)) return "deleted";
  return isSameFile(textOf(tree.read(path, file)).text, checksums) ? undefined : "changed";
}

/** The files that no node of the manifest answers for: new models, and macros that have been edited. */
export function otherDifferences(
  tree: ProjectFiles,
  manifest: Fields,
  project: string,
  folder: string,
): Map<string, Difference> {
  const disabled = Object.values(fieldsOf(manifest.disabled)).concat(listOf(manifest.disabled)).flatMap(listOf);
  const known = new Set(
    [...entriesOf(manifest, "nodes").map(([, node]) => node), ...disabled.map(fieldsOf)].map(fileOf),
  );
  const { files, packages } = layoutOf(tree, folder);
  const found = new Map<string, Difference>();
  for (const { path, role, package: owner } of files) {
    const file = fromRoot(folder, path);
    if (owner === packages[0] && role === "model" && !known.has(file)) found.set(file, "added");
  }
  const squeezed = (text: unknown): string => String(text).replace(/\s+/g, " ");
  for (const [, macro] of entriesOf(manifest, "macros")) {
    const [file, path] = [fileOf(macro), join(folder, fileOf(macro))];
    if (macro.package_name !== project || !tree.status(path)) continue;
    if (!squeezed(textOf(tree.read(path, file)).text).includes(squeezed(macro.macro_sql).trim()))
      found.set(file, "changed");
  }
  return found;
}
