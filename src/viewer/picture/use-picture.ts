// The picture for a selection, and the ways in which a user opens it further.

import { useMemo, useState } from "preact/hooks";
import type { LitRoute } from "../lit-route.ts";
import type { Page } from "../page.ts";
import type { PageSelection } from "../selection.ts";
import type { CardActions } from "./card.tsx";
import { type Box, type Layout, layOut } from "./layout.ts";
import { handful, neighbourhood, wayTo } from "./neighbourhood.ts";
import { sceneOf } from "./scene.ts";

const COLUMNS = { atFirst: 12, more: 40 };

/** What the user has done since selecting `subject`. */
interface UserChanges {
  readonly subject: unknown;
  readonly added: readonly string[];
  readonly opened: ReadonlyMap<string, number>;
  /** The dataset that they last touched, and the gap that was selected then. */
  readonly touched?: { readonly name: string; readonly gap: unknown };
}

export interface Picture {
  readonly layout: Layout;
  /** What to keep in view. */
  readonly focus: Box | undefined;
  readonly actions: CardActions;
}

export function usePicture(
  { graph }: Page,
  { gap }: PageSelection,
  trace: LitRoute | undefined,
  isWhole: boolean,
): Picture {
  const subject = trace?.subject;
  const untouched = useMemo((): UserChanges => {
    const opened = new Map(subject?.column === null && !gap ? [[subject.dataset, COLUMNS.atFirst]] : []);
    return { subject, added: [], opened };
  }, [subject]);
  const [latest, change] = useState(untouched);
  const changes = latest.subject === subject ? latest : untouched;
  // Not again when a long trace finishes, which would move what the user is looking at.
  const first = useMemo(
    () => (trace && !isWhole ? neighbourhood(graph, trace) : graph.datasets().map(({ name }) => name)),
    [subject, isWhole],
  );
  const layout = useMemo(() => {
    const shown = new Set([...first, ...changes.added, ...(trace && gap ? wayTo(gap, trace) : [])]);
    return layOut(sceneOf(graph, { shown, opened: changes.opened, trace, gap }));
  }, [first, changes, trace, gap]);
  const actions = useMemo(
    (): CardActions => ({
      toggleColumns({ dataset: { name }, hiddenColumns }) {
        const now = changes.opened.get(name) ?? 0;
        const count = hiddenColumns === 0 ? 0 : now + (now === 0 ? COLUMNS.atFirst : COLUMNS.more);
        change({ ...changes, opened: new Map(changes.opened).set(name, count), touched: { name, gap } });
      },
      extend({ dataset: { name } }, { hidden }) {
        change({ ...changes, added: [...changes.added, ...handful(hidden, trace)], touched: { name, gap } });
      },
    }),
    [changes, trace, gap],
  );
  const cardOf = (name: string | undefined): Box | undefined =>
    layout.cards.find(({ dataset }) => dataset.name === name);
  const touched = changes.touched?.gap === gap ? cardOf(changes.touched?.name) : undefined;
  const mark = layout.breaks.find(({ gaps }) => gaps.some(({ id }) => id === gap?.id));
  return { layout, focus: touched ?? mark ?? cardOf(subject?.dataset), actions };
}
