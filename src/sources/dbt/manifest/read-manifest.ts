// Importing dbt's manifest.json, with the catalog.json beside it.

import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { text } from "node:stream/consumers";
import { groupBy } from "../../../model/collections.ts";
import type { ColumnList } from "../../../model/dataset.ts";
import { InputError } from "../../../model/errors.ts";
import { NO_FACTS } from "../../../model/input.ts";
import { DiskFiles } from "../../../project/disk-files.ts";
import type { ProjectFiles } from "../../../project/files.ts";
import { fromRoot } from "../../../project/paths.ts";
import { foldName } from "../../../sql/grammar/names.ts";
import { DBT_PROJECT_FILE } from "../../../text/file-kinds.ts";
import { readText } from "../../../text/read-file.ts";
import type { DocumentContents, DocumentOptions, Part, ReadyPart } from "../../documents.ts";
import type { ImportedFile } from "../../imported-file.ts";
import { COMPILE_IT, type CompiledNode, type Fields, fieldsOf, NO_SQL, textIn } from "../node.ts";
import { readYaml } from "../project/yaml-file.ts";
import { checksumsOf } from "./checksum.ts";
import { compiledCode, entriesOf, fileOf, type ManifestNode, ManifestProject, rawCode } from "./manifest-project.ts";
import { type Difference, differenceOf, otherDifferences, staleProblem } from "./staleness.ts";

/** What a manifest has of one of its project's files. */
export interface ManifestPart {
  readonly path: string;
  readonly dbt: {
    readonly project: string;
    readonly package: string;
    /** The path from the package's folder. */
    readonly file: string;
    readonly dialect: string;
    readonly adapter: string | undefined;
    /** A file that matches any one of these checksums is unchanged. */
    readonly checksums: readonly string[];
    /** A digest of its package's macros and the root project's. */
    readonly macros: string;
    /** dbt compiled the file, so we did not have to render it. */
    readonly compiled: boolean;
    readonly nodes: readonly CompiledNode[];
  };
}

const [OLDEST, NEWEST] = [2, 12];
const SCHEMA_VERSION = /\/dbt\/([\w-]+)\/v(\d+)\.json$/;

export async function readManifest(file: ImportedFile, { root, dialect }: DocumentOptions): Promise<DocumentContents> {
  const { name, path } = file;
  const manifest = artifact(await text(file.text), "it", "manifest");
  const metadata = fieldsOf(manifest.metadata);
  const project = new ManifestProject(manifest, projectName(manifest), dialect);
  const catalogPath = path && join(dirname(path), "catalog.json");
  const catalogName = catalogPath && existsSync(catalogPath) ? fromRoot(root, catalogPath) : undefined;
  const columns =
    catalogPath && catalogName
      ? catalogColumns(artifact(readText(catalogPath, catalogName).text, catalogName, "catalog"), project)
      : undefined;
  // The manifest is held against the project that it lies in, which is thus a path from the command line too.
  const nearby = path === undefined ? [] : [dirname(dirname(path)), dirname(path)];
  const files = new DiskFiles(nearby[0] ?? root);
  const folder = nearby.find((near) => readYaml(files, join(near, DBT_PROJECT_FILE)).fields.name === project.name);
  const own = [...project.nodes.values()].filter(({ fields }) => fields.original_file_path !== "");
  const place = { files, folder, shown: folder === undefined ? project.name : fromRoot(root, folder) };
  const parts = [
    ...[...groupBy(own, ({ fields }) => `${fields.package_name}/${fileOf(fields)}`).values()].map((nodes) =>
      partOf(nodes, project, columns ?? new Map(), place),
    ),
    ...[...(folder === undefined ? [] : otherDifferences(files, manifest, project.name, folder))].map(
      ([file, difference]) => stalePart(file, difference, project, place.shown),
    ),
  ];
  const uncompiled = own.filter(({ type, fields }) => type === "model" && compiledCode(fields) === undefined).length;
  const changed = parts.filter(({ dbt }) =>
    dbt.nodes.some(({ problems }) => problems.some(({ kind }) => kind === "stale-declaration")),
  );
  return {
    subject: project.name,
    format: `dbt manifest v${versionOf(manifest)?.[2]} (${project.dialect.name})${columns ? " with catalog.json" : ""}`,
    madeAt: textIn(metadata.generated_at),
    counts: Object.fromEntries([...groupBy(own, ({ type }) => type)].map(([type, nodes]) => [type, nodes.length])),
    notes: [
      ...(uncompiled > 0
        ? [
            `dbt had not compiled ${uncompiled} of its models, so they were rendered without the project's vars. For exact SQL: ${COMPILE_IT}`,
          ]
        : []),
      ...(changed.length > 0
        ? [`It is older than ${changed.length} of the project's files, such as ${changed[0]?.path}.`]
        : []),
    ],
    parts: [namesPart(name, project, columns ?? new Map()), ...parts] satisfies Part[],
  };
}

function versionOf(artifact: Fields): RegExpExecArray | null {
  return SCHEMA_VERSION.exec(String(fieldsOf(artifact.metadata).dbt_schema_version));
}

function artifact(json: string, name: string, wanted: "manifest" | "catalog"): Fields {
  let fields: Fields;
  try {
    fields = fieldsOf(JSON.parse(json));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InputError(`${name} is damaged or cut short: it is not valid JSON. Have dbt write it again.`);
  }
  const [, sort = "artifact", version] = versionOf(fields) ?? [];
  if (sort !== wanted)
    throw new InputError(
      `${name} is a dbt ${sort}, and not a ${wanted}. Import manifest.json, which brings in the catalog.json beside it.`,
    );
  if (wanted === "manifest" && (Number(version) < OLDEST || Number(version) > NEWEST)) {
    throw new InputError(
      `${name} is a dbt manifest of version ${version}, which is not supported: versions ${OLDEST} to ${NEWEST} are. Scan the project's folder instead.`,
    );
  }
  return fields;
}

/** A manifest before v10 has only the MD5 of its project's name. */
function projectName(manifest: Fields): string {
  const { project_name: name, project_id: id } = fieldsOf(manifest.metadata);
  const owners = groupBy(entriesOf(manifest, "nodes", "sources"), ([key]) => key.split(".")[1] ?? "");
  const byNodes = [...owners].sort(([, a], [, b]) => b.length - a.length).map(([owner]) => owner);
  return textIn(name) ?? byNodes.find((owner) => hash("md5", owner) === id) ?? byNodes[0] ?? "dbt";
}

/** Each table's columns, by the key of its resource. */
function catalogColumns(catalog: Fields, project: ManifestProject): Map<string, ColumnList> {
  const found = new Map<string, ColumnList>();
  for (const [id, entry] of entriesOf(catalog, "nodes", "sources")) {
    const key = project.nodes.get(id)?.relation?.table?.resource.key;
    const listed = entriesOf(entry, "columns").sort(([, a], [, b]) => Number(a.index) - Number(b.index));
    // BigQuery lists the fields of a struct as well.
    const names = listed
      .map(([name]) => name)
      .filter((name) => !name.includes(".") || !Object.hasOwn(fieldsOf(entry.columns), name.split(".")[0] ?? ""));
    if (key && names.length > 0)
      found.set(
        key,
        names.map((name) => foldName(name, true, project.dialect).name),
      );
  }
  return found;
}

/** The tables' real names and columns, which hold even where a scan of the project takes the place of the rest. */
function namesPart(path: string, { nodes }: ManifestProject, columns: ReadonlyMap<string, ColumnList>): ReadyPart {
  const resources = [...nodes.values()].flatMap(({ relation }) => relation?.table?.resource ?? []);
  const events = [...columns].map(
    ([dataset, list]) => ({ kind: "create", dataset, columns: list, temporary: false, observed: true }) as const,
  );
  return { path, facts: { ...NO_FACTS, resources, events }, steps: [] };
}

function partOf(
  nodes: readonly ManifestNode[],
  project: ManifestProject,
  columns: ReadonlyMap<string, ColumnList>,
  { files, folder, shown }: { files: ProjectFiles; folder: string | undefined; shown: string },
): ManifestPart {
  const first = nodes[0] as ManifestNode;
  const [owner, file, raw] = [
    textIn(first.fields.package_name) ?? project.name,
    fileOf(first.fields),
    rawCode(first.fields),
  ];
  const local = owner === project.name ? file : `dbt_packages/${owner}/${file}`;
  const checksums = [
    textIn(fieldsOf(first.fields.checksum).checksum) ?? [],
    raw ? checksumsOf(raw).slice(-1) : [],
  ].flat();
  const isCode = /\.(?:sql|py)$/.test(file) && checksums.length > 0;
  // A package may just not be installed here.
  const isThere = folder !== undefined && (owner === project.name || existsSync(join(folder, local)));
  const difference = isCode && isThere ? differenceOf(files, folder, local, checksums) : undefined;
  return {
    path: posix.join(shown, local),
    dbt: {
      project: project.name,
      package: owner,
      file,
      dialect: project.dialect.name,
      adapter: project.target.type,
      checksums: isCode ? checksums : [],
      macros: project.macros.digestOf(owner) + project.macros.digestOf(project.name),
      compiled: nodes.every(({ fields }) => compiledCode(fields) !== undefined),
      nodes: nodes
        .map((node) => project.compile(node, (_, table) => columns.get(table?.resource.key ?? "")))
        .map((node) => (difference ? { ...node, problems: [...node.problems, staleProblem(difference)] } : node)),
    },
  };
}

/** A part that holds only the gap about a stale file. A scan replaces it, as it does any part. */
function stalePart(
  file: string,
  difference: Difference,
  { name, dialect, target }: ManifestProject,
  shown: string,
): ManifestPart {
  const node = { ...NO_SQL, type: "operation", name: file, line: 1, problems: [staleProblem(difference)] } as const;
  const unknown = { checksums: [], macros: "", compiled: false };
  return {
    path: posix.join(shown, file),
    dbt: { project: name, package: name, file, dialect: dialect.name, adapter: target.type, ...unknown, nodes: [node] },
  };
}
