// The gaps for datasets that unread text names, where no step says what it does with them.

import { posix } from "node:path";
import { compareText, groupBy } from "../../model/collections.ts";
import type { Touch } from "../../model/gap.ts";
import { type InputStep, isFileKind } from "../../model/input.ts";
import { stemOf } from "../../model/names.ts";
import type { LinkedInput } from "../names/definitions.ts";
import { columnsOf, type Node, type Nodes } from "../names/nodes.ts";
import type { FoundGap, GapList } from "./gap-list.ts";
import { type Mentionable, MentionFinder, type UnreadMention } from "./mention-finder.ts";

/** A hand-written step or a recorded run, with the names or paths of the files that it stands for. */
export interface Account {
  readonly files: readonly string[];
  readonly step: InputStep;
}

export function addMentionGaps(
  inputs: readonly LinkedInput[],
  accounts: readonly Account[],
  nodes: Nodes,
  gaps: GapList,
): void {
  const searched = inputs.flatMap(({ path, facts: { unread } }) =>
    unread && !unread.onlyTests ? { path, unread } : [],
  );
  if (searched.length === 0) return;
  const known = new Map(
    nodes.all.map((node) => [
      node,
      { node, name: node.name, scope: node.scope, kind: node.kind, columns: columnsOf(node) },
    ]),
  );
  const finder = new MentionFinder(
    [...known.values()].filter(({ kind }) => kind !== "routine"),
    inputs.flatMap(({ facts }) => facts.resources ?? []),
    (key) => known.get(nodes.byKey.get(key) as Node),
    inputs.filter(({ kind }) => isFileKind(kind)).map(({ path }) => path),
  );
  const accountsOf = groupBy(
    accounts.flatMap(({ files, step }) => files.map((file) => ({ file, step }))),
    ({ file }) => file,
  );
  for (const { path, unread } of searched.sort((a, b) => compareText(a.path, b.path))) {
    const steps = [path, posix.basename(path), stemOf(path) ?? ""].flatMap((name) => accountsOf.get(name) ?? []);
    const accounted = new Set(
      steps.flatMap(({ step }) => [...step.reads, ...step.writes].map((key) => nodes.byKey.get(key))),
    );
    for (const mention of finder.mentionsIn(unread)) {
      if (mention.datasets.some(({ node }) => accounted.has(node))) continue;
      const touches = mention.datasets.map((dataset) => ({ ...touchOf(mention, dataset), dataset: dataset.node }));
      gaps.add({ ...mentionGap(path, mention), touches }, path);
    }
  }
}

export function mentionGap(
  file: string,
  { name, datasets, line }: UnreadMention<Mentionable>,
): Omit<FoundGap, "touches"> {
  const shown = datasets.length === 1 ? datasets[0]?.name : `${name} (any of ${datasets.length} datasets)`;
  return {
    kind: "unread-mention",
    cause: { type: "named-in-unread-file", name },
    message: `${shown} is named in ${posix.basename(file)}, which was searched and not read`,
    fix: "Scan the file if it is SQL. Otherwise add a step to lineage.yaml with the file's name, or `exclude` the file if it never runs.",
    file,
    line,
  };
}

function touchOf(mention: UnreadMention<Mentionable>, { columns }: Mentionable): Omit<Touch<never>, "dataset"> {
  const spared = mention.mayUseAnyColumn ? [] : columns.filter((column) => !mention.namesColumn(column));
  return {
    hides: mention.mayWrite ? undefined : "downstream",
    except: spared.length > 0 ? spared.map((column) => column.toLowerCase()) : undefined,
  };
}
