// Reading the files of a dbt project into inputs. The project is parsed only when something in it has changed.

import { join, resolve } from "node:path";
import { getOrAdd } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { isUnread } from "../model/gap.ts";
import { datasetRef, splitName } from "../resolve/names.ts";
import type { ColumnSource } from "../sources/dbt/compile/node-rendering.ts";
import { factsOf, type NodeFacts } from "../sources/dbt/facts.ts";
import { isSameFile } from "../sources/dbt/manifest/checksum.ts";
import type { ManifestPart } from "../sources/dbt/manifest/read-manifest.ts";
import type { CompiledNode } from "../sources/dbt/node.ts";
import { refOf } from "../sources/dbt/node-sql.ts";
import type { DbtFile, Layout } from "../sources/dbt/project/layout.ts";
import { type CompiledFile, DbtProject, type ProjectSettings } from "../sources/dbt/project/scanned-project.ts";
import { isInside } from "../sources/files/find.ts";
import type { FileSettings } from "../sources/files/settings.ts";
import { fromRoot } from "../sources/project.ts";
import { VERSION } from "../version.ts";
import type { ScanCatalog } from "./catalog.ts";
import type { FreshInput, Input } from "./file-reader.ts";
import { isRecent, type Loaded, loadFile, stampOf } from "./load-file.ts";
import { covers } from "./plan.ts";

export interface ScanSetting {
  readonly root: string;
  /** Every scanned path, of this scan and of earlier ones. */
  readonly scanPaths: readonly string[];
  readonly manifests: readonly ManifestPart[];
  isExcluded(path: string): boolean;
  settingsOf(path: string): FileSettings;
}

/** What an input remembers of the project that it is in. */
export interface DbtReading {
  readonly project: string;
  readonly folder: string;
  readonly types: readonly CompiledNode["type"][];
  readonly disabled: number;
  /** `used` where the manifest's SQL made up for our rendering. */
  readonly manifest?: "used" | "outdated" | undefined;
}

/** The roles of the files that are inputs only where a scanned path takes them in. The rest are always needed. */
const HOLDS_QUERIES = /^(?:model|snapshot|analysis|test)$/;

export class DbtScan {
  readonly layout: Layout;
  readonly name: string;
  readonly folder: string;
  /** By the path from the root. */
  readonly inputs = new Map<string, DbtFile>();
  readonly excluded: string[] = [];
  private readonly setting: ScanSetting;
  private readonly projects: ProjectSettings["folders"];
  private readonly settings: FileSettings;
  private readonly paths: ReadonlyMap<DbtFile, string>;
  /** The imported manifest's parts, by where their files would be. */
  private readonly manifest = new Map<string, ManifestPart["dbt"]>();
  private readonly texts = new Map<string, Loaded>();
  private readonly blind = new Map<DbtFile, CompiledFile>();
  private parsed: DbtProject | undefined;
  private knownStamp: string | undefined;

  /** `projectFolders` are those of every project in the graph. One that is a package here reads its own files. */
  constructor(layout: Layout, projectFolders: readonly string[], setting: ScanSetting) {
    const { folder } = layout.packages[0];
    const { root, scanPaths } = setting;
    this.setting = setting;
    this.layout = layout;
    this.projects = new Map(
      layout.packages
        .filter((own) => projectFolders.includes(own.folder))
        .map((own) => [own.name, fromRoot(root, own.folder)]),
    );
    this.name = this.layout.packages[0].name;
    this.folder = fromRoot(root, folder);
    this.paths = new Map(this.layout.files.map((file) => [file, fromRoot(root, file.path)]));
    this.settings = setting.settingsOf(
      [...this.paths].find(([{ role }]) => role === "model")?.[1] ?? fromRoot(root, join(folder, "_")),
    );
    const isWhole = this.isWhole(scanPaths);
    for (const [file, path] of this.paths) {
      if (file.package.name !== this.name && this.projects.has(file.package.name)) continue;
      if (file.role === "docs" || (HOLDS_QUERIES.test(file.role) && !isWhole && !this.isCovered(path, scanPaths)))
        continue;
      if (setting.isExcluded(path) && !scanPaths.includes(path)) this.excluded.push(path);
      else this.inputs.set(path, file);
    }
    for (const part of setting.manifests) {
      const path = this.placeOf(part);
      if (path !== undefined) this.manifest.set(path, part.dbt);
    }
  }

  /** Changes with any of the project's files, since nearly any can change what another renders to. */
  get stamp(): string {
    if (this.knownStamp !== undefined) return this.knownStamp;
    const stamps = [...this.paths.values(), ...this.layout.profiles].map(
      (path) => [path, stampOf(this.setting.root, path)] as const,
    );
    this.knownStamp = stamps.some(([, stamp]) => isRecent(stamp))
      ? "recent"
      : digest([VERSION, stamps, this.settings, [...this.manifest], [...this.projects]]);
    return this.knownStamp;
  }

  get setUp(): string[] {
    const paths = [...this.layout.installed, ...this.layout.profiles].map((path) => fromRoot(this.setting.root, path));
    return paths.filter((path) => stampOf(this.setting.root, path) !== "");
  }

  /** True for a file that is dbt's business, whether or not it is an input. */
  claims(path: string): boolean {
    const full = resolve(this.setting.root, path);
    return this.layout.generated.some((folder) => isInside(full, folder)) || this.layout.ignored.includes(full);
  }

  /** True where the scan speaks for a manifest's file, even if only to say that it is gone. */
  supersedes(part: ManifestPart): boolean {
    const path = this.placeOf(part);
    const { scanPaths } = this.setting;
    return path !== undefined && (this.inputs.has(path) || this.isWhole(scanPaths) || this.isCovered(path, scanPaths));
  }

  /** The manifest's files that are no longer there. */
  deleted(): string[] {
    return [...this.manifest.keys()].filter((path) => stampOf(this.setting.root, path) === "");
  }

  isCurrent({ path, stamp, reading }: Input): boolean {
    return (stamp === this.stamp && stamp !== "recent") || reading.fingerprint === this.fingerprint(path);
  }

  nodesIn(path: string): readonly CompiledNode[] {
    return this.renderedBlind(this.inputs.get(path) as DbtFile).nodes;
  }

  read(path: string, scanCatalog: ScanCatalog): FreshInput {
    const file = this.inputs.get(path) as DbtFile;
    const { dialect, isDialectInferred } = this.project;
    const catalog = scanCatalog.recording(path);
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
    const reading = {
      fingerprint: this.fingerprint(path),
      dialect: dialect.name,
      scores: isDialectInferred ? {} : undefined,
      lookups: catalog.lookups,
      routines: [],
      includes: [],
      statements,
      unread: Number(incomplete),
      dbt: {
        project: this.name,
        folder: this.folder,
        types,
        disabled: blind.disabled,
        manifest: compiled ? "used" : isOutdated ? "outdated" : undefined,
      },
    } as const;
    return { path, kind: "sql", sha256: this.load(path).sha256, stamp: this.stamp, facts, steps, reading };
  }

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
    const file = this.inputs.get(path) as DbtFile;
    const { project, settings } = this;
    const rendered = this.renderedBlind(file);
    const part = this.manifest.get(path);
    const manifest = part && [part, this.hasSameMacros(part)];
    const shared = rendered.askedColumns && project.sharedDigest();
    return digest([
      VERSION,
      this.load(path).sha256,
      rendered,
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
    return owner && fromRoot(this.setting.root, join(owner.folder, dbt.file));
  }

  private isWhole(scanned: readonly string[]): boolean {
    return this.isCovered(this.paths.get(this.layout.files[0] as DbtFile) as string, scanned);
  }

  private isCovered(path: string, scanned: readonly string[]): boolean {
    return scanned.some((one) => covers(this.setting.root, one, path));
  }

  private load(path: string): Loaded {
    return getOrAdd(this.texts, path, () => loadFile(this.setting.root, { path, kind: "sql" }));
  }
}
