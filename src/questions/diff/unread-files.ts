// What the files that were only searched say of a change. The new version's files are held against the old version's
// names, since a table that is gone has no gaps.

import { type Acceptance, reasonToAccept } from "../../link/gaps/accepted-gaps.ts";
import { type FoundGap, gapId } from "../../link/gaps/gap-list.ts";
import { type Mentionable, MentionFinder, type UnreadMention } from "../../link/gaps/mention-finder.ts";
import { mentionGap } from "../../link/gaps/mentions.ts";
import { groupBy, once, uniqueValues } from "../../model/collections.ts";
import type { Endpoint } from "../../model/edge.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { USE } from "../../model/unread-text.ts";
import type { Findings } from "./verdict.ts";

interface FoundMention {
  readonly dataset: string;
  readonly mention: UnreadMention<Mentionable>;
  readonly gap: GraphGap;
}

export class UnreadFiles {
  private readonly before: ComparedGraph;
  private readonly after: ComparedGraph;
  private readonly acceptances: readonly Acceptance[];

  /** `acceptances` are the new version's. */
  constructor(before: ComparedGraph, after: ComparedGraph, acceptances: readonly Acceptance[]) {
    this.before = before;
    this.after = after;
    this.acceptances = acceptances;
  }

  addTo(found: Findings): Findings {
    const { dataset, column, change, impact } = found;
    const isGone = change === "removed" || change === "renamed";
    if (!impact || !(isGone || found.routine)) return found;
    // A star passes the loss on to other tables.
    const lost: readonly Endpoint[] = [{ dataset, column }, ...(isGone && column !== null ? impact.values : [])];
    const concerning = lost.flatMap((end) =>
      (this.byDataset().get(end.dataset) ?? []).flatMap(({ mention, gap }) => {
        const isNamed = end.column === null || mention.usesColumn(end.column);
        const mayUse = mention.mayUseAnyColumn || mention.namesColumn(end.column ?? "");
        const isOpen = mayUse && this.after.gapsAt(end.dataset).some(({ id }) => id === gap.id);
        return isNamed || isOpen ? { gap, isNamed } : [];
      }),
    );
    // The old version's mentions of these may have been mended since.
    const isOutdated = ({ cause, datasets }: GraphGap): boolean =>
      cause.type === "named-in-unread-file" && lost.some((end) => datasets.includes(end.dataset));
    const gaps = [...uniqueValues(concerning.map(({ gap }) => gap)), ...impact.gaps.filter((gap) => !isOutdated(gap))];
    const mentions = uniqueValues(concerning.flatMap(({ gap, isNamed }) => (isGone && isNamed ? gap : [])));
    return {
      ...found,
      mentions: mentions.length > 0 ? mentions : undefined,
      impact: { ...impact, gaps, complete: gaps.length === 0 },
    };
  }

  /** Such a file may define tables of its own, as Dataform's do, so what its edit does is unknown. */
  editGaps(): GraphGap[] {
    const now = new Map(this.after.unreadTexts().map(({ file, unread }) => [file, unread.words]));
    const read = new Set(this.after.scripts().map(({ file }) => file));
    return this.before.unreadTexts().flatMap(({ file, unread: { names, words } }) => {
      const [, line] = names.find(([, , use]) => use & USE.table) ?? [];
      if (line === undefined || now.get(file) === words || (!now.has(file) && read.has(file))) return [];
      const message = `${file} names tables and is not read, so what its ${now.has(file) ? "edit" : "removal"} changes is unknown`;
      const cause = { type: "unread-file-changed" } as const;
      return this.gapOf({ kind: "unread-mention", cause, message, fix: "Review it by hand.", file }, []);
    });
  }

  private readonly byDataset = once((): ReadonlyMap<string, readonly FoundMention[]> => {
    const { before, after } = this;
    if (after.unreadTexts().length === 0) return new Map();
    const facts = before.scripts().map(({ facts }) => facts);
    const routines = facts.flatMap(({ routines = [] }) => routines);
    const known = new Map<string | undefined, Mentionable>([
      ...routines.map(({ name }) => [name, { name, kind: "routine", columns: [] }] as const),
      ...before.datasets().map((dataset) => [dataset.name, dataset] as const),
    ]);
    const finder = new MentionFinder(
      [...known.values()],
      facts.flatMap(({ resources = [] }) => resources),
      (key) => known.get(before.nameOf(key)),
      // A runner that still lists a deleted script is worth a look too.
      after.scripts().map(({ file }) => file),
    );
    const all = after.unreadTexts().flatMap(({ file, unread }) =>
      finder.mentionsIn(unread).flatMap((mention) => {
        const names = mention.datasets.map(({ name }) => name);
        const gap = this.gapOf(mentionGap(file, mention), names);
        return names.map((dataset) => ({ dataset, mention, gap }));
      }),
    );
    return groupBy(all, ({ dataset }) => dataset);
  });

  private gapOf({ kind, cause, message, fix, file, line }: Omit<FoundGap, "touches">, datasets: string[]): GraphGap {
    const gap = { id: gapId(kind, cause, file), kind, cause, severity: GAP_KINDS[kind].severity, datasets };
    const accepted = reasonToAccept(gap, this.acceptances);
    return { ...gap, message, fix, file, line, touches: [], projectWide: false, accepted };
  }
}
