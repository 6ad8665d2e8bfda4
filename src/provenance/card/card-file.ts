// Cards as files. Each generated section stands between markers, and all outside them is people's own.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unescape as unescaped } from "node:querystring";
import { globSync } from "glob";
import { scanInto } from "../../commands/scan.ts";
import { InputError } from "../../model/errors.ts";
import { writable } from "../../project/bounds.ts";
import { findProject, type ProjectOptions } from "../../project/location.ts";
import { fromRoot } from "../../project/paths.ts";
import { inTemporaryFolder } from "../../project/temporary-folder.ts";
import { replaceFile } from "../../store/connection.ts";
import { LOST_BYTE } from "../../text/encodings.ts";
import { readText } from "../../text/read-file.ts";
import { cardSections } from "../reports/card.ts";
import { unrecordedChanges } from "../staleness.ts";
import { inScannedWorkspace, problemIn, type Workspace } from "../workspace.ts";
import { cardFacts } from "./card.ts";

export interface CardOptions extends Pick<ProjectOptions, "cwd"> {
  /** By default the dataset's card wherever it is in the project, or a new one under `cards/`. */
  readonly out?: string | undefined;
  /** Write nothing. */
  readonly check?: boolean | undefined;
}

export interface Card {
  readonly dataset: string;
  /** From the project root. */
  readonly file: string;
  /** The file was already as it should be. */
  readonly upToDate: boolean;
  readonly existed: boolean;
  /** The generated sections that differed. */
  readonly changed: readonly string[];
  /** The whole card, as it should be. */
  readonly markdown: string;
  /** Why no card could be made, where all were asked for. */
  readonly problem?: string | undefined;
  readonly warnings: readonly string[];
}

const OWNER = /^<!-- lineage:card (\S+) -->[ \t]*$/m;
const MARKER = /^<!-- lineage:(begin|end) (\w+) -->[ \t]*$/gm;
const INTRODUCTION = "<!-- `lineage card` rewrites what is between its begin and end markers. Write anywhere else. -->";

/**
 * With no name, every card in the project. A card must come out the same in any clone, so it is made from a new scan,
 * and not from the store, which may hold logs and options that only this machine has.
 */
export function cards(name?: string, options: CardOptions = {}): Promise<Card[]> {
  const { cwd, root } = findProject(options);
  return inTemporaryFolder(async (folder) => {
    const db = join(folder, "lineage.db");
    await scanInto({ cwd: root, root, db });
    return inScannedWorkspace({ cwd, db }, async (workspace) => {
      const out = options.out === undefined ? undefined : fromRoot(root, resolve(cwd, options.out));
      const existing = findCards(root, out);
      if (name !== undefined) return [await card(name, out, existing, options, workspace)];
      if (existing.size === 0) throw new InputError("There is no card yet. Make one with `lineage card DATASET`.");
      const all: Card[] = [];
      for (const [file, dataset] of existing) {
        const failed = { dataset, file, upToDate: false, existed: true, changed: [], markdown: "", warnings: [] };
        all.push(
          await card(dataset, file, existing, options, workspace).catch((error) => ({
            ...failed,
            problem: problemIn(error),
          })),
        );
      }
      return all;
    });
  });
}

/** The dataset of each card, by its file. */
function findCards(root: string, only: string | undefined): Map<string, string> {
  const files =
    only === undefined
      ? globSync("**/*.md", { cwd: root, posix: true, nodir: true, ignore: "**/node_modules/**" }).sort()
      : [only].filter((file) => existsSync(resolve(root, file)));
  return new Map(
    files.flatMap((file) => {
      const [, owner] = (existsSync(resolve(root, file)) && OWNER.exec(readText(resolve(root, file), file).text)) || [];
      return owner === undefined ? [] : [[file, unescaped(owner)]];
    }),
  );
}

async function card(
  name: string,
  out: string | undefined,
  existing: ReadonlyMap<string, string>,
  options: CardOptions,
  workspace: Workspace,
): Promise<Card> {
  const facts = cardFacts(name, workspace);
  const dataset = facts.dataset.name;
  const slug = dataset.replace(/[^\p{L}\p{N}._-]+/gu, "-").replace(/^[.-]+/, "");
  const file = out ?? [...existing].find(([, owner]) => owner === dataset)?.[0] ?? `cards/${slug}.md`;
  if (out === undefined && (existing.get(file) ?? dataset) !== dataset)
    throw new InputError(`${file} is the card of ${existing.get(file)}. Choose another file with --out.`);
  const own = resolve(workspace.root, file);
  const path = options.out === undefined ? writable(workspace.root, own) : own;
  const existed = existsSync(path);
  const old = existed ? readText(path, file).text : "";
  if (old.includes(LOST_BYTE))
    throw new InputError(`${file} is not in UTF-8, so rewriting it would lose text. Save it as UTF-8.`);
  const { text, changed } = merged(old.replaceAll("\r\n", "\n"), dataset, cardSections(facts), file);
  const markdown = old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
  if (changed.length > 0 && !options.check) save(path, file, markdown);
  const warnings = await unrecordedChanges(workspace, new Set(facts.lineage.map(({ recordedAs }) => recordedAs)));
  return { dataset, file, upToDate: changed.length === 0, existed, changed, markdown, warnings };
}

/** A section stays where people have moved it, and as a formatter has laid it out. One that is missing goes last. */
function merged(
  old: string,
  dataset: string,
  sections: ReadonlyMap<string, string>,
  file: string,
): { text: string; changed: string[] } {
  const markers = [...old.matchAll(MARKER)];
  const missing = new Map(sections);
  const changed: string[] = [];
  let [text, at] = ["", 0];
  for (let index = 0; index < markers.length; index += 2) {
    const [begin, end] = [markers[index] as RegExpExecArray, markers[index + 1]];
    const name = begin[2] as string;
    const fresh = missing.get(name);
    if (begin[1] !== "begin" || end?.[1] !== "end" || end[2] !== name || fresh === undefined) {
      const line = old.slice(0, begin.index).split("\n").length;
      throw new InputError(
        `${file}:${line}: This marker is unknown, repeated or has lost its partner, so the card was left as it is. Restore the pair, or remove both.`,
      );
    }
    const start = begin.index + begin[0].length;
    const present = old.slice(start, end.index);
    if (withoutLayout(present) !== withoutLayout(fresh)) changed.push(name);
    text += old.slice(at, start) + (changed.includes(name) ? `\n\n${fresh}\n` : present);
    at = end.index;
    missing.delete(name);
  }
  text += old.slice(at);
  const owner = `<!-- lineage:card ${encodeURI(dataset)} -->`;
  const added = [...missing].map(
    ([name, fresh]) => `<!-- lineage:begin ${name} -->\n\n${fresh}\n<!-- lineage:end ${name} -->`,
  );
  if (OWNER.test(text)) text = text.replace(OWNER, () => owner);
  else added.unshift(`${owner}\n${INTRODUCTION}`);
  return {
    text: added.length === 0 ? text : `${[text.trimEnd(), ...added].filter(Boolean).join("\n\n")}\n`,
    changed: [...changed, ...missing.keys()],
  };
}

function withoutLayout(markdown: string): string {
  return markdown.replace(/[\s\\]+/g, "").replace(/-+/g, "-");
}

function save(path: string, file: string, markdown: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(`${path}.part`, markdown);
    renameSync(`${path}.part`, path);
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${(error as Error).message}.`);
  }
}
