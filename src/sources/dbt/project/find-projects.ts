// Which dbt projects the scanned paths take in.

import { dirname, join, resolve } from "node:path";
import { unique } from "../../../model/collections.ts";
import type { ProjectFiles } from "../../../project/files.ts";
import { fromRoot, isInside } from "../../../project/paths.ts";
import type { ScannedProject } from "../../../project/scanned-project.ts";
import { DBT_PROJECT_FILE, SQL_FILE } from "../../../text/file-kinds.ts";
import type { ManifestPart } from "../manifest/read-manifest.ts";
import type { ProjectLayout } from "./layout.ts";
import type { ProjectInputs } from "./project-inputs.ts";

const PROJECT_FILE = /(?:^|[/\\])dbt_project\.yml$/;

/** `known` are the folders of the projects in the store. The code that reads a project loads only if there is one. */
export async function findProjects(
  project: ScannedProject,
  known: readonly string[],
  manifests: readonly ManifestPart[],
): Promise<ProjectInputs[]> {
  const { root, files, scanned } = project;
  const above = new Map<string, string | undefined>();
  const starts = [
    ...scanned.scanning,
    ...unique([PROJECT_FILE, SQL_FILE].flatMap((name) => scanned.find(name).paths.map(dirname))),
  ];
  const near = [...starts.flatMap((path) => projectAbove(files, resolve(root, path), above) ?? []), ...known];
  const folders = unique(near.map((folder) => resolve(root, folder)))
    .filter((folder) => isProject(files, folder) && !project.isExcluded(fromRoot(root, join(folder, DBT_PROJECT_FILE))))
    .sort();
  if (folders.length === 0) return [];
  const [{ ProjectInputs, takesIn }, { layoutOf }] = await Promise.all([
    import("./project-inputs.ts"),
    import("./layout.ts"),
  ]);
  const layouts: ProjectLayout[] = [];
  // Outer folders come first, so that what they have installed is not taken for a project.
  for (const folder of folders)
    if (!layouts.some(({ generated }) => generated.some((other) => isInside(folder, other))))
      layouts.push(layoutOf(files, folder));
  const inScan = layouts.filter((layout) => takesIn([...scanned.options.keys()], layout, root));
  // A local package with no profile cannot run by itself, so it is read as a part of the project that uses it.
  const isOnlyPackage = ({ packages: [own] }: ProjectLayout): boolean =>
    !own.settings.fields.profile &&
    inScan.some(({ packages: [, ...used] }) => used.some(({ folder }) => folder === own.folder));
  const own = inScan.filter((layout) => !isOnlyPackage(layout));
  const projectFolders = own.map(({ packages }) => packages[0].folder);
  return own.map((layout) => new ProjectInputs(layout, projectFolders, project, manifests));
}

function isProject(files: ProjectFiles, folder: string): boolean {
  return files.status(join(folder, DBT_PROJECT_FILE)) !== undefined;
}

function projectAbove(files: ProjectFiles, folder: string, known: Map<string, string | undefined>): string | undefined {
  if (!known.has(folder)) {
    const isTop = folder === dirname(folder);
    known.set(
      folder,
      isProject(files, folder) ? folder : isTop ? undefined : projectAbove(files, dirname(folder), known),
    );
  }
  return known.get(folder);
}
