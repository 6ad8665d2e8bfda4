// Which dbt projects the scanned paths take in, and which of their files are inputs.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getOrAdd, unique } from "../model/collections.ts";
import { DBT_PROJECT_FILE, type Found, isInside } from "../sources/files/find.ts";
import { fromRoot } from "../sources/project.ts";
import type { DbtScan, ScanSetting } from "./dbt-reader.ts";

export interface DbtPlan {
  /** By the path from the root of each file that is an input. */
  readonly files: ReadonlyMap<string, DbtScan>;
  /** The projects that the paths being scanned take in. */
  readonly scanning: readonly DbtScan[];
  /** Those, and the ones that earlier scans found. */
  readonly projects: readonly DbtScan[];
}

/** `found` is what the paths being scanned hold, and `known` the folders of the projects in the store. */
export async function planDbt(
  found: readonly Found[],
  searched: readonly string[],
  known: readonly string[],
  setting: ScanSetting,
): Promise<DbtPlan> {
  const { root } = setting;
  const above = new Map<string, string>();
  const starts = [...searched.map((path) => resolve(root, path)), ...found.flatMap(({ sql }) => sql.map(dirname))];
  const near = [
    ...found.flatMap(({ dbt }) => dbt.map(dirname)),
    ...(searched.length > 0 ? starts.map((folder) => projectAbove(folder, above)) : []),
  ];
  const folders = unique([...near, ...known.map((folder) => resolve(root, folder))])
    .filter(
      (folder) =>
        folder !== "" &&
        existsSync(join(folder, DBT_PROJECT_FILE)) &&
        !setting.isExcluded(fromRoot(root, join(folder, DBT_PROJECT_FILE))),
    )
    .sort();
  if (folders.length === 0) return { files: new Map(), scanning: [], projects: [] };
  const { DbtScan } = await import("./dbt-reader.ts");
  const all: DbtScan[] = [];
  // Outer folders come first, so that what they have installed is not taken for a project.
  for (const folder of folders)
    if (!all.some(({ layout }) => layout.generated.some((generated) => isInside(folder, generated))))
      all.push(new DbtScan(folder, setting));
  const inScan = all.filter((project) => project.isUnder(setting.scanPaths));
  const isPackageOf = (project: DbtScan, other: DbtScan): boolean =>
    other !== project && other.layout.packages.some(({ folder }) => folder === project.layout.packages[0].folder);
  const projects = inScan.filter(
    (project) => !inScan.some((other) => isPackageOf(project, other) && !isPackageOf(other, project)),
  );
  const files = new Map<string, DbtScan>();
  for (const project of projects) for (const path of project.inputs.keys()) getOrAdd(files, path, () => project);
  return { files, projects, scanning: projects.filter((project) => project.isUnder(searched)) };
}

/** Empty where there is none. */
function projectAbove(folder: string, known: Map<string, string>): string {
  return getOrAdd(known, folder, () => {
    if (existsSync(join(folder, DBT_PROJECT_FILE))) return folder;
    return folder === dirname(folder) ? "" : projectAbove(dirname(folder), known);
  });
}
