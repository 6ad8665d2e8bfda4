// The nodes that a project's files define, before they are configured and named.

import { basename } from "node:path";
import { InputError } from "../../../model/errors.ts";
import { TemplateError } from "../../../template/errors.ts";
import { blocksOf, piecesOf } from "../../../template/pieces.ts";
import { csvRecords } from "../../../text/csv/reader.ts";
import { type Code, codeAt } from "../compile/compile.ts";
import { pythonCode } from "../compile/python-model.ts";
import { type Fields, fieldsOf, listOf, type NodeType, type Problem, textIn, textsIn } from "../node.ts";
import type { DbtFile } from "./layout.ts";
import type { ModelVersion, Properties } from "./properties.ts";
import { unreadableFile } from "./yaml-file.ts";

/** A seed may be large, and only its header is wanted. */
const MAX_HEADER_LENGTH = 1 << 18;

export interface NodeDefinition {
  readonly type: Exclude<NodeType, "source" | "exposure">;
  readonly name: string;
  readonly file: DbtFile;
  readonly line: number;
  /** The node's place in dbt_project.yml, below its package. */
  readonly fqn: readonly string[];
  /** What the properties files say of it, most general first. */
  readonly properties: readonly Fields[];
  readonly code?: Code | undefined;
  readonly version?: Pick<ModelVersion, "version" | "isLatest"> | undefined;
}

export const SECTION_OF = {
  model: "models",
  snapshot: "snapshots",
  seed: "seeds",
  analysis: "analyses",
  test: "data_tests",
  operation: "operations",
} as const;

export class NodeDefinitions {
  readonly all: NodeDefinition[] = [];
  private readonly properties: Properties;
  private readonly versions: ReadonlyMap<string, ModelVersion>;
  private readonly rootName: string;

  constructor(properties: Properties, rootName: string) {
    this.properties = properties;
    this.versions = properties.versions();
    this.rootName = rootName;
    // Since dbt 1.9 a snapshot can be written in YAML alone.
    for (const { name, fields, file, line } of properties.all("snapshots")) {
      const relation = textIn(fields.relation);
      if (relation) this.add("snapshot", name, file, codeAt(`select * from {{ ${relation} }}`, line));
    }
  }

  /** Throws where a snapshot's tags do not pair up. */
  addFile(file: DbtFile, text: () => string): void {
    const { role, path } = file;
    const stem = basename(path).replace(/\.\w+(?:\.(?:jinja2?|j2))?$/, "");
    if (role === "seed") this.add(role, stem, file);
    else if (role === "project") this.addOperations(file);
    else if (role === "snapshot") {
      for (const { name, head, pieces } of blocksOf(piecesOf(text()), "snapshot"))
        this.add(role, name, file, { text: text(), line: head.line, pieces });
    } else if (role === "model" || role === "test" || role === "analysis")
      this.add(role, stem, file, isPython(file) ? pythonCode(text()) : codeAt(text(), 1));
  }

  private add(type: Exclude<NodeDefinition["type"], "operation">, stem: string, file: DbtFile, code?: Code): void {
    const version = type === "model" ? this.versions.get(`${file.package.name} ${stem}`) : undefined;
    const name = version?.model.name ?? stem;
    const own = this.properties.of(SECTION_OF[type], name, [file.package.name, this.rootName]);
    const properties = version
      ? [own, { ...version.fields, columns: [...listOf(own.columns), ...listOf(version.fields.columns)] }]
      : [own];
    const block = type === "snapshot" && file.role === "snapshot" ? [basename(file.path, ".sql")] : [];
    const fqn = [...file.folders, ...block, name, ...(version ? [`v${version.version}`] : [])];
    this.all.push({ type, name, file, line: code?.line ?? 1, fqn, properties, code, version });
  }

  private addOperations(file: DbtFile): void {
    const { fields, text } = file.package.settings;
    for (const name of ["on-run-start", "on-run-end"]) {
      const line = text.slice(0, Math.max(0, text.indexOf(`\n${name}`) + 1)).split("\n").length;
      const hooks = listOf(fields[name]).flatMap((hook) => textsIn(fieldsOf(hook).sql ?? hook));
      if (hooks.length > 0)
        this.all.push({
          type: "operation",
          name,
          file,
          line,
          fqn: [],
          properties: [{ config: { "pre-hook": hooks } }],
        });
    }
  }
}

export function isPython({ path }: DbtFile): boolean {
  return path.endsWith(".py");
}

export function seedHeader(text: string, delimiter: string): string[] {
  const [header] = csvRecords(text.replace(/^\s*[\r\n]/, "").slice(0, MAX_HEADER_LENGTH), delimiter);
  if (header?.hasBadQuotes) throw new InputError("The seed's header is not valid CSV.");
  if (
    text.length > MAX_HEADER_LENGTH &&
    !text
      .trimStart()
      .slice(0, MAX_HEADER_LENGTH)
      .match(/[\r\n]/)
  )
    throw new InputError("The seed's header is too long to be read.");
  return header?.cells.map((name) => name.trim()) ?? [];
}

/** A file that cannot be read is a gap, and the others are still read. */
export function fileProblem(error: unknown): Problem {
  if (!(error instanceof TemplateError || error instanceof InputError)) throw error;
  const message =
    error instanceof TemplateError ? `The file could not be read: ${error.message}` : error.message.replace(/\.$/, "");
  return unreadableFile(message, (error instanceof TemplateError && error.line) || 1);
}
