// Which dbt projects the scanned paths take in, and which of their files are inputs.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getOrAdd, unique } from "../model/collections.ts";
import type { Layout } from "../sources/dbt/project/layout.ts";
import { DBT_PROJECT_FILE, type Found, isInside } from "../sources/files/find.ts";
import { fromRoot } from "../sources/project.ts";
import type { DbtScan, ScanSetting } from "./dbt-reader.ts";
import { covers } from "./plan.ts";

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
  const [{ DbtScan }, { layoutOf }] = await Promise.all([
    import("./dbt-reader.ts"),
    import("../sources/dbt/project/layout.ts"),
  ]);
  const layouts: Layout[] = [];
  // Outer folders come first, so that what they have installed is not taken for a project.
  for (const folder of folders)
    if (!layouts.some(({ generated }) => generated.some((other) => isInside(folder, other))))
      layouts.push(layoutOf(folder));
  const inScan = layouts.filter((layout) => takesIn(setting.scanPaths, layout, root));
  // A local package with no profile cannot run by itself, so it is read as a part of the project that uses it.
  const isOnlyPackage = ({ packages: [own] }: Layout): boolean =>
    !own.settings.fields.profile &&
    inScan.some(({ packages: [, ...used] }) => used.some(({ folder }) => folder === own.folder));
  const own = inScan.filter((layout) => !isOnlyPackage(layout));
  const projects = own.map(
    (layout) =>
      new DbtScan(
        layout,
        own.map(({ packages }) => packages[0].folder),
        setting,
      ),
  );
  const files = new Map<string, DbtScan>();
  for (const project of projects) for (const path of project.inputs.keys()) getOrAdd(files, path, () => project);
  return { files, projects, scanning: projects.filter((project) => takesIn(searched, project.layout, root)) };
}

/** True where one of the paths takes in any of the project's own files. */
function takesIn(scanned: readonly string[], { files, packages }: Layout, root: string): boolean {
  return files.some(
    (file) => file.package === packages[0] && scanned.some((path) => covers(root, path, fromRoot(root, file.path))),
  );
}

/** Empty where there is none. */
function projectAbove(folder: string, known: Map<string, string>): string {
  return getOrAdd(known, folder, () => {
    if (existsSync(join(folder, DBT_PROJECT_FILE))) return folder;
    return folder === dirname(folder) ? "" : projectAbove(dirname(folder), known);
  });
}
