// The pieces that the panels share.

import { Check, Copy, Scissors, Unlink } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Endpoint } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import { isCut } from "../../report/page/contents.ts";
import { Icon, KindIcon, kindClass, lookOf } from "../icon.tsx";
import { usePage } from "../page.ts";
import { linkTo } from "../selection.ts";
import { gapTitle, gapTone, plain, splitName } from "../words.ts";

const LONG_PART = 32;

/** Lets a long name wrap between its parts, though not before an extension, and a long part after its underscores. */
export function Name({ children }: { readonly children: string }): VNode {
  return (
    <>
      {plain(children)
        .split(/(?<=[./])(?!\w{1,4}\b(?![./]))/)
        .flatMap((part) => (part.length > LONG_PART ? part.split(/(?<=_)/) : part))
        .flatMap((part, at) => [part, <wbr key={at} />])}
    </>
  );
}

/** Commands in a message are between backticks. */
export function Sentence({ children }: { readonly children: string }): VNode {
  return (
    <>
      {plain(children)
        .split(/`([^`]+)`/)
        .map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : <Name key={at}>{part}</Name>))}
    </>
  );
}

export function EndpointLabel({ dataset, column }: Endpoint): VNode {
  const kind = usePage().graph.dataset(dataset)?.kind ?? "table";
  const [place, own] = splitName({ name: dataset, kind });
  const lead = place === "" || /[/\\]$/.test(place) ? place : `${place}.`;
  const look = lookOf({ name: dataset, kind });
  return (
    <span class={`endpoint ${kindClass(look)}`}>
      <KindIcon kind={look} size={14} />
      <span>
        <span class="faint">
          <Name>{lead}</Name>
        </span>
        <Name>{column === null ? own : `${own}.`}</Name>
        {column !== null && (
          <b>
            <Name>{column}</Name>
          </b>
        )}
      </span>
    </span>
  );
}

export function EndpointLink({ dataset, column = null }: { dataset: string; column?: string | null }): VNode {
  return (
    <a class="entry" href={linkTo({ dataset, column })}>
      <EndpointLabel dataset={dataset} column={column} />
    </a>
  );
}

interface GapLinkProps {
  readonly gap: GraphGap;
  /** The selection to keep. */
  readonly subject?: Endpoint | undefined;
  readonly note?: string;
}

export function GapLink({ gap, subject, note }: GapLinkProps): VNode {
  return (
    <a class={`gap-link ${gapTone(gap)}`} href={linkTo(subject, gap)}>
      <Icon of={isCut(gap) ? Scissors : Unlink} />
      <span>
        <b>{gapTitle(gap)}</b>
        {gap.accepted !== undefined && " (accepted)"} {note && <small class="faint">{note}</small>}
        <span class="message">
          <Name>{gap.message}</Name>
        </span>
      </span>
    </a>
  );
}

interface PagedProps<Item> {
  readonly items: readonly Item[];
  readonly first: number;
  readonly children: (item: Item, at: number) => ComponentChildren;
}

/** A list of any length, which always says how much of it is not shown. */
export function Paged<Item>({ items, first, children }: PagedProps<Item>): VNode {
  const [count, setCount] = useState(first);
  return (
    <>
      {items.slice(0, count).map(children)}
      {items.length > count && (
        <button type="button" class="more" onClick={() => setCount(count * 3 + 10)}>
          {(items.length - count).toLocaleString("en")} more
        </button>
      )}
    </>
  );
}

/** Its contents are made only while it is open. */
export function Fold(props: { summary: ComponentChildren; open?: boolean; children: () => ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(props.open ?? false);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && props.children()}
    </details>
  );
}

export function CopyButton({ label, text }: { readonly label: string; text(): string }): VNode {
  const [outcome, setOutcome] = useState<"copied" | "refused">();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text());
      setOutcome("copied");
      setTimeout(() => setOutcome(undefined), 1500);
    } catch {
      // A page inside a ticket's preview may have no clipboard.
      setOutcome("refused");
    }
  };
  return (
    <>
      <button type="button" class="primary" onClick={copy}>
        <Icon of={outcome === "copied" ? Check : Copy} size={14} /> {outcome === "copied" ? "Copied" : label}
      </button>
      {outcome === "refused" && (
        <label class="by-hand">
          The browser would not copy it. Copy it from here:
          <textarea readOnly rows={6} value={text()} onFocus={(event) => event.currentTarget.select()} />
        </label>
      )}
    </>
  );
}
