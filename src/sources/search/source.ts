// Every other file of the project that may be code. It is not read, but searched for names.

import { once, unique } from "../../model/collections.ts";
import { type InputFacts, NO_FACTS } from "../../model/input.ts";
import { contentsOf } from "../../project/files.ts";
import { fromRoot } from "../../project/paths.ts";
import { covers, expanded, projectPaths } from "../../project/scanned-paths.ts";
import type { LoadedFile, ScannedProject } from "../../project/scanned-project.ts";
import type { PlannedInput, Source } from "../source.ts";
import { endingOf, isOwnFolder, languageNamed, mayBeCode, mayHoldSql } from "./languages.ts";
import { passagesOf } from "./passages.ts";
import { searchText } from "./search-text.ts";

/** A text file or a page of more bytes than this is data, and is not opened. */
const LARGEST_QUERY_TEXT = 1_000_000;

export const searchSource: Source = {
  name: "search",
  plan({ project, imports, stored, isAccountedFor }) {
    const { root, scanned } = project;
    const imported = new Set([...imports.logs, ...imports.documents].map(({ name }) => name));
    const mayBeQuery = (path: string): boolean =>
      mayHoldSql(path) && (project.status(path)?.size ?? 0) <= LARGEST_QUERY_TEXT;
    const isWanted = (path: string): boolean =>
      (mayBeCode(path) || mayBeQuery(path)) &&
      !imported.has(path) &&
      !isAccountedFor(path) &&
      !project.isExcluded(path);
    // A lineage.yaml's folder is always looked through. Any other path is only while it is being scanned.
    const looked = projectPaths(
      root,
      scanned.scanning,
      project.configs.map(({ path }) => path),
    );
    const found = unique(looked.flatMap((path) => filesUnder(project, path, isWanted)));
    const isHeld = (path: string): boolean => !looked.some((top) => covers(root, top, path)) && scanned.isHeld(path);
    const held = [...stored.keys()].filter((path) => isHeld(path) && isWanted(path));
    return {
      inputs: [
        ...found.map((path) => planned(project, path, false)),
        ...held.map((path) => planned(project, path, true)),
      ],
      summary: (inputs) => ({
        skipped: { otherCode: inputs.flatMap(({ path, facts }) => (facts.unread ? path : [])) },
      }),
    };
  },
};

/** With the folders that cannot be listed, which are gaps as unreadable files are. */
function filesUnder(project: ScannedProject, path: string, isWanted: (path: string) => boolean): string[] {
  const { root, files } = project;
  return expanded(files, root, path).flatMap((top) => {
    const contents = contentsOf(files, top, (folder) => isOwnFolder(fromRoot(root, folder)));
    const all = files.status(top)?.isFolder ? [...contents.files, ...contents.closed] : [top];
    const wanted = all.filter((file) => isWanted(fromRoot(root, file)));
    const ignored = files.ignoredAmong(wanted, top);
    return wanted.filter((file) => !ignored.has(file)).map((file) => fromRoot(root, file));
  });
}

function planned(project: ScannedProject, path: string, held: boolean): PlannedInput {
  const encoding = project.configs.some((config) => config.encoding)
    ? project.configured(path).settings.encoding
    : undefined;
  const status = project.status(path);
  // A pipe or a socket has no size, and reading it may never end. A link that leads nowhere runs nothing.
  const isEmpty = !status || (status.size === 0 && !status.isFolder);
  const load = once((): LoadedFile => (isEmpty ? { text: "", sha256: "" } : project.load(path, encoding)));
  return {
    path,
    kind: "searched",
    held,
    stamp: held ? undefined : status?.stamp && `${status.stamp} ${encoding}`,
    fingerprint: () => `${load().sha256.slice(0, 16)} ${encoding}`,
    read: () => (held && !status ? undefined : { facts: factsOf(path, load()), steps: [] }),
  };
}

function factsOf(path: string, { text, problem, isNotText }: LoadedFile): InputFacts {
  // What is binary or huge is data, unless its name says that it is code.
  if (isNotText && !languageNamed(endingOf(path)) && !/\.(?:ipynb|[rq]md)$/i.test(path)) return NO_FACTS;
  if (mayHoldSql(path) && (problem !== undefined || passagesOf(path, text).length === 0)) return NO_FACTS;
  if (problem !== undefined) return unsearched(problem);
  try {
    return { ...NO_FACTS, unread: searchText(path, text) };
  } catch (error) {
    // A string with millions of escapes overflows the stack of a regular expression.
    if (error instanceof RangeError) return unsearched("The file has a string that is too long");
    throw error;
  }
}

function unsearched(problem: string): InputFacts {
  const gap = {
    kind: "unread-mention",
    cause: { type: "unreadable-file" },
    message: `${problem}, so it was not searched and may name any table`,
    fix: "Correct that, or list the file under `exclude` in lineage.yaml.",
    touches: [],
    projectWide: true,
  } as const;
  return { ...NO_FACTS, gaps: [gap] };
}
