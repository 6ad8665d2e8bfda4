// Reading the files of a dbt project into inputs. The project is parsed only when something in it has changed.

import { join, resolve } from "node:path";
import { getOrAdd, groupBy, once } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import { InputError } from "../../../model/errors.ts";
import { isUnread } from "../../../model/gap.ts";
import type { UnreadText } from "../../../model/unread-text.ts";
import { fromRoot, isInside } from "../../../project/paths.ts";
import { covers } from "../../../project/scanned-paths.ts";
import type { LoadedFile, ScannedProject } from "../../../project/scanned-project.ts";
import type { FileSettings } from "../../../project/settings.ts";
import { datasetRef, splitName } from "../../../resolve/names/table-names.ts";
import type { Catalog } from "../../../resolve/resolved.ts";
import { searchText } from "../../search/search-text.ts";
import type { Input, PlannedInput, Reading } from "../../source.ts";
import { inBuildOrder } from "../build-order.ts";
import type { ColumnSource } from "../compile/node-rendering.ts";
import { factsOf, type NodeFacts } from "../facts.ts";
import { isSameFile } from "../manifest/checksum.ts";
import type { ManifestPart } from "../manifest/read-manifest.ts";
import type { CompiledNode } from "../node.ts";
import { refOf } from "../node-sql.ts";
import type { DbtMemo, DbtSummary } from "../summary.ts";
import type { DbtFile, FileRole, ProjectLayout } from "./layout.ts";
import { uncalledMacros, unfollowedProperties } from "./left-unread.ts";
import { type CompiledFile, DbtProject, type ProjectSettings } from "./scanned-project.ts";

/** The roles of the files that are inputs only where a scanned path takes them in. The rest are always needed. */
const HOLDS_QUERIES = /^(?:model|snapshot|analysis|test)$/;

/** True where one of the paths takes in any of the project's own files. */
export function takesIn(scanned: readonly string[], { files, packages }: ProjectLayout, root: string): boolean {
  return files.some(
    (file) => file.package === packages[0] && scanned.some((path) => covers(root, path, fromRoot(root, file.path))),
  );
}

export class ProjectInputs {
  readonly name: string;
  readonly folder: string;
  /** Those that are inputs, by the path from the root. */
  readonly files = new Map<string, DbtFile>();
  readonly excluded: string[] = [];
  private readonly layout: ProjectLayout;
  private readonly host: ScannedProject;
  private readonly projects: ProjectSettings["folders"];
  private readonly settings: FileSettings;
  private readonly paths: ReadonlyMap<DbtFile, string>;
  /** The imported manifest's parts, by where their files would be. */
  private readonly manifest = new Map<string, ManifestPart["dbt"]>();
  private readonly texts = new Map<string, LoadedFile>();
  private readonly blind = new Map<DbtFile, CompiledFile>();
  private parsed: DbtProject | undefined;

  /** `projectFolders` are those of every project in the graph. One that is a package here reads its own files. */
  constructor(
    layout: ProjectLayout,
    projectFolders: readonly string[],
    host: ScannedProject,
    manifests: readonly ManifestPart[],
  ) {
    const { folder } = layout.packages[0];
    const { root } = host;
    this.host = host;
    this.layout = layout;
    this.projects = new Map(
      layout.packages
        .filter((own) => projectFolders.includes(own.folder))
        .map((own) => [own.name, fromRoot(root, own.folder)]),
    );
    this.name = this.layout.packages[0].name;
    this.folder = fromRoot(root, folder);
    this.paths = new Map(this.layout.files.map((file) => [file, fromRoot(root, file.path)]));
    this.settings = host.configured(
      [...this.paths].find(([{ role }]) => role === "model")?.[1] ?? fromRoot(root, join(folder, "_")),
    ).settings;
    const isWhole = this.isWhole();
    for (const [file, path] of this.paths) {
      if (file.package.name !== this.name && this.projects.has(file.package.name)) continue;
      if (file.role === "docs" || (HOLDS_QUERIES.test(file.role) && !isWhole && !this.isCovered(path))) continue;
      if (host.isExcluded(path)) this.excluded.push(path);
      else this.files.set(path, file);
    }
    for (const part of manifests) {
      const path = this.placeOf(part);
      if (path !== undefined) this.manifest.set(path, part.dbt);
    }
  }

  /** Changes with any of the project's files, since nearly any can change what another renders to. */
  private readonly stamp = once((): string | undefined => {
    const stamps = [...this.paths.values(), ...this.layout.profiles].map((path) => [
      path,
      this.host.status(path)?.stamp,
    ]);
    return stamps.every(([, stamp]) => stamp)
      ? digest([stamps, this.settings, [...this.manifest], [...this.projects]])
      : undefined;
  });

  /** Its installed packages and its profiles. */
  get setUp(): string[] {
    const paths = [...this.layout.installed, ...this.layout.profiles].map((path) => fromRoot(this.host.root, path));
    return paths.filter((path) => this.host.status(path));
  }

  isBeingScanned(): boolean {
    return takesIn(this.host.scanned.scanning, this.layout, this.host.root);
  }

  /** Putting the files in order takes rendering them all, so it is done only where something may have changed. */
  plan(stored: ReadonlyMap<string, Input>): PlannedInput<DbtMemo>[] {
    const [paths, stamp] = [[...this.files.keys()], this.stamp()];
    const isSame = stamp !== undefined && paths.every((path) => stored.get(path)?.stamp === stamp);
    const nodesIn = (path: string): readonly CompiledNode[] =>
      this.renderedBlind(this.files.get(path) as DbtFile).nodes;
    return (isSame ? paths : inBuildOrder(paths, nodesIn)).map((path) => this.input(path, false));
  }

  input(path: string, held: boolean): PlannedInput<DbtMemo> {
    const stamp = held ? undefined : this.stamp();
    return {
      path,
      kind: "sql",
      held,
      stamp,
      fingerprint: once(() => this.fingerprint(path)),
      read: (catalog) => this.read(path, catalog),
    };
  }

  /** `inputs` may be those of several projects. */
  summary(inputs: readonly Input<DbtMemo>[]): DbtSummary {
    const { name, folder, setUp } = this;
    const own = inputs.flatMap(({ path, memo, counts }) =>
      memo?.folder === folder ? { path, ...counts, ...memo } : [],
    );
    const types = groupBy(
      own.flatMap(({ types }) => types),
      (type) => type,
    );
    const deleted = [...this.manifest.keys()].filter((path) => !this.host.status(path));
    return {
      name,
      folder,
      counts: Object.fromEntries([...types].map(([type, all]) => [type, all.length])),
      disabled: own.reduce((total, { disabled }) => total + disabled, 0),
      incomplete: own.filter(({ unread }) => unread).length,
      setUp,
      fromManifest: own.filter(({ manifest }) => manifest === "used").length,
      newerThanManifest: [...own.filter(({ manifest }) => manifest === "outdated").map(({ path }) => path), ...deleted],
    };
  }

  /** True for a file that is dbt's business, whether or not it is an input. */
  claims(path: string): boolean {
    const full = resolve(this.host.root, path);
    return this.layout.generated.some((folder) => isInside(full, folder)) || this.layout.ignored.includes(full);
  }

  /** True for one of the project's own files that .dbtignore lists. Something else may run it. */
  ignores(path: string): boolean {
    return this.layout.ignored.includes(resolve(this.host.root, path)) && !this.isInstalled(path);
  }

  private isInstalled(path: string): boolean {
    return this.layout.installed.some((folder) => isInside(resolve(this.host.root, path), folder));
  }

  /** True where the scan speaks for a manifest's file, even if only to say that it is gone. */
  supersedes(part: ManifestPart): boolean {
    const path = this.placeOf(part);
    return path !== undefined && (this.files.has(path) || this.isWhole() || this.isCovered(path));
  }

  private read(path: string, catalog: Catalog): Reading<DbtMemo> {
    const file = this.files.get(path) as DbtFile;
    const { dialect, isDialectInferred } = this.project;
    const { defaults, crossCheck } = this.settings;
    const columns: ColumnSource = (text, table) =>
      catalog.columns(table ? refOf(table) : datasetRef(splitName(text, dialect), dialect));
    const factsFrom = (nodes: readonly CompiledNode[]): NodeFacts =>
      factsOf(nodes, path, { dialect, defaults, crossCheck, catalog });
    const blind = this.renderedBlind(file);
    const { nodes } = blind.askedColumns ? this.project.compile(file, columns) : blind;
    const rendered = factsFrom(nodes);
    const isShort = ({ facts }: NodeFacts): boolean => facts.gaps.some(({ kind }) => isUnread(kind));
    const needsManifest = isShort(rendered) || nodes.some(({ approximate }) => approximate);
    const compiled = needsManifest ? this.compiledByDbt(path, nodes) : undefined;
    const part = this.manifest.get(path);
    const isOutdated = this.isEdited(path) || (needsManifest && part?.compiled && !this.hasSameMacros(part));
    const { facts, steps } = compiled ? factsFrom(compiled) : rendered;
    const incomplete = isShort({ facts, steps });
    const types = nodes.map(({ type }) => type);
    const statements = nodes.filter(({ type }) => !/^(?:source|exposure|seed)$/.test(type)).length;
    const manifest = compiled ? "used" : isOutdated ? "outdated" : undefined;
    const unread = this.unreadIn(path);
    const constraints = [...(facts.constraints ?? []), ...blind.constraints];
    return {
      facts: { ...facts, ...(unread && { unread }), ...(constraints.length > 0 && { constraints }) },
      steps,
      sha256: this.load(path).sha256,
      dialect: dialect.name,
      counts: { statements, unread: Number(incomplete), isDialectInferred },
      memo: { project: this.name, folder: this.folder, types, disabled: blind.disabled, manifest },
    };
  }

  private unreadIn(path: string): UnreadText | undefined {
    const { text, onlyTests } = this.unreadText(path);
    const unread = searchText(path, text);
    return unread.names.length > 0 ? { ...unread, onlyTests } : undefined;
  }

  /** What no node accounts for. Another target or a var may switch a disabled node on, and a person may run a macro. */
  private unreadText(path: string): { text: string; onlyTests?: boolean } {
    const file = this.files.get(path) as DbtFile;
    if (this.isInstalled(path)) return { text: "" };
    if (file.role === "macro") return { text: this.uncalled().get(path) ?? "" };
    const { text } = this.load(path);
    if (file.role === "properties") return unfollowedProperties(text);
    return { text: this.renderedBlind(file).disabled > 0 ? text : "" };
  }

  private readonly uncalled = once((): ReadonlyMap<string, string> => {
    const texts = (isWanted: (role: FileRole) => boolean): [string, string][] =>
      [...this.paths].flatMap(([{ role }, path]) => (isWanted(role) ? [[path, this.load(path).text]] : []));
    const callers = texts((role) => !["macro", "docs", "seed"].includes(role)).map(([, text]) => text);
    return uncalledMacros(new Map(texts((role) => role === "macro")), callers);
  });

  private get project(): DbtProject {
    const [part] = this.manifest.values();
    this.parsed ??= new DbtProject(
      this.layout,
      { ...this.settings, folders: this.projects, adapter: part?.adapter },
      (file) => {
        const { text, problem } = this.load(this.paths.get(file) as string);
        if (problem !== undefined) throw new InputError(problem);
        return text;
      },
    );
    return this.parsed;
  }

  /** Rendered as if no table's columns were known, which is all there is to it unless it asks for some. */
  private renderedBlind(file: DbtFile): CompiledFile {
    return getOrAdd(this.blind, file, () => this.project.compile(file, () => undefined));
  }

  /** Of what the file renders to, so that it is read again only for a macro, var or property that it uses. */
  private fingerprint(path: string): string {
    const file = this.files.get(path) as DbtFile;
    const { project, settings } = this;
    const rendered = this.renderedBlind(file);
    const part = this.manifest.get(path);
    const manifest = part && [part, this.hasSameMacros(part)];
    const shared = rendered.askedColumns && project.sharedDigest();
    return digest([
      this.load(path).sha256,
      rendered,
      this.unreadIn(path),
      shared,
      manifest,
      this.folder,
      project.dialect.name,
      project.isDialectInferred,
      settings.defaults,
      settings.crossCheck,
    ]);
  }

  /** dbt's own SQL for a file's nodes, if it was compiled from just this file and these macros. */
  private compiledByDbt(path: string, nodes: readonly CompiledNode[]): CompiledNode[] | undefined {
    const part = this.manifest.get(path);
    if (!part?.compiled || part.checksums.length === 0 || this.isEdited(path) || !this.hasSameMacros(part))
      return undefined;
    return nodes.map((node) => {
      const found = part.nodes.find(({ self }) => self?.resource.id === node.self?.resource.id);
      const problems = found?.problems.filter(({ kind }) => kind !== "stale-declaration") ?? [];
      return found
        ? {
            ...found,
            problems,
            notes: node.notes,
            constraints: node.constraints,
            otherRuns: node.otherRuns,
            self: node.self && found.self && { ...node.self, text: found.self.text },
          }
        : node;
    });
  }

  private isEdited(path: string): boolean {
    const { checksums = [] } = this.manifest.get(path) ?? {};
    return checksums.length > 0 && !isSameFile(this.load(path).text, checksums);
  }

  private hasSameMacros(part: ManifestPart["dbt"]): boolean {
    const { macros } = this.project;
    return part.macros === macros.digestOf(part.package) + macros.digestOf(this.name);
  }

  private placeOf({ dbt }: ManifestPart): string | undefined {
    const owner = dbt.project === this.name ? this.layout.packages.find(({ name }) => name === dbt.package) : undefined;
    return owner && fromRoot(this.host.root, join(owner.folder, dbt.file));
  }

  private isWhole(): boolean {
    return this.isCovered(this.paths.get(this.layout.files[0] as DbtFile) as string);
  }

  private isCovered(path: string): boolean {
    return this.host.scanned.ownersOf(path).length > 0;
  }

  private load(path: string): LoadedFile {
    return getOrAdd(this.texts, path, () => this.host.load(path, this.settings.encoding));
  }
}
