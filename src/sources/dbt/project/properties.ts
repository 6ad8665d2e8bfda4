// The properties files of a project: what they say of nodes, and the sources and exposures that they declare.

import type { DatasetNotes } from "../../../model/dataset.ts";
import type { ProjectFiles } from "../../../project/files.ts";
import { blocksOf, type Piece, piecesOf } from "../../../template/pieces.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { type Fields, fieldsOf, listOf, type Problem, textIn } from "../node.ts";
import { notesOf } from "../notes.ts";
import type { DbtFile } from "./layout.ts";
import { readYaml } from "./yaml-file.ts";

export interface PropertiesEntry {
  readonly name: string;
  readonly fields: Fields;
  readonly file: DbtFile;
  readonly line: number;
}

/** One version of a versioned model. */
export interface ModelVersion {
  readonly model: PropertiesEntry;
  readonly version: string;
  readonly isLatest: boolean;
  readonly fields: Fields;
}

const SECTIONS = [
  "models",
  "seeds",
  "snapshots",
  "analyses",
  "data_tests",
  "unit_tests",
  "sources",
  "exposures",
  "groups",
  "semantic_models",
  "metrics",
] as const;
type PropertiesSection = (typeof SECTIONS)[number];

export class Properties {
  readonly problems = new Map<DbtFile, Problem>();
  private readonly entries = new Map<PropertiesSection, PropertiesEntry[]>(SECTIONS.map((section) => [section, []]));
  private readonly byName = new Map<string, PropertiesEntry>();
  private readonly docs = new Map<string, string>();

  addYaml(file: DbtFile, tree: ProjectFiles): void {
    const { text, fields, problem } = readYaml(tree, file.path);
    if (problem) this.problems.set(file, problem);
    for (const section of SECTIONS) {
      for (const entry of listOf(fields[section]).map(fieldsOf)) {
        const name = textIn(entry.name);
        if (name === undefined) continue;
        const found = {
          name,
          fields: entry,
          file,
          line: ["exposures", "snapshots", "unit_tests"].includes(section) ? lineOfName(text, section, name) : 1,
        };
        this.entries.get(section)?.push(found);
        this.byName.set(`${section} ${file.package.name} ${name}`, found);
      }
    }
  }

  addDocs(text: string): void {
    // The Markdown around the blocks need not be Jinja.
    const closed = piecesOf(text).filter(({ kind }) => kind !== "unclosed");
    for (const { name, pieces } of blocksOf(closed, "docs"))
      if (!this.docs.has(name)) this.docs.set(name, this.described(pieces).trim());
  }

  /** A node's notes, with groups' owners and `doc()` calls filled in. */
  notes(layers: readonly Fields[]): DatasetNotes {
    const groups = new Map(this.all("groups").map(({ name, fields }) => [name, fields.owner]));
    return notesOf(layers, groups, (text) => this.described(piecesOf(text)));
  }

  /** A description is not rendered. Any tag in it that is no `doc()` stays as it is. */
  private described(pieces: readonly Piece[]): string {
    const shown = ({ kind, body }: Piece): string =>
      kind === "text" || kind === "unclosed" ? body : kind === "print" ? `{{ ${body} }}` : `{% ${kind}${body} %}`;
    const doc = (piece: Piece): string | undefined =>
      this.docs.get(String(writtenCalls([piece], "doc")[0]?.args.at(-1)));
    return pieces.map((piece) => doc(piece) ?? shown(piece)).join("");
  }

  all(section: PropertiesSection): readonly PropertiesEntry[] {
    return this.entries.get(section) ?? [];
  }

  /** The root project may describe a package's node. */
  of(section: PropertiesSection, name: string, owners: readonly string[]): Fields {
    return owners.map((owner) => this.byName.get(`${section} ${owner} ${name}`)).find(Boolean)?.fields ?? {};
  }

  /** Each version of a model, by its package and the file that may define it: `shop orders_v2`. */
  versions(): Map<string, ModelVersion> {
    const found = new Map<string, ModelVersion>();
    for (const model of this.all("models")) {
      const listed = listOf(model.fields.versions).map(fieldsOf);
      const numbers = listed.map(({ v }) => String(v)).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
      for (const fields of listed) {
        const version = String(fields.v);
        const isLatest = version === (textIn(model.fields.latest_version) ?? numbers.at(-1));
        const stems = [
          textIn(fields.defined_in) ?? `${model.name}_v${version}`,
          ...(isLatest && !fields.defined_in ? [model.name] : []),
        ];
        for (const stem of stems) found.set(`${model.file.package.name} ${stem}`, { model, version, isLatest, fields });
      }
    }
    return found;
  }
}

function lineOfName(text: string, section: PropertiesSection, name: string): number {
  const start = Math.max(0, text.search(new RegExp(`^${section}:`, "m")));
  const at = text.slice(start).search(new RegExp(`\\bname:\\s*["']?${name.replace(/\W/g, "\\$&")}(?!\\w)`));
  return text.slice(0, start + Math.max(0, at)).split("\n").length;
}
