// All that is known of the selected dataset or column.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ColumnNotes, Dataset } from "../../model/dataset.ts";
import type { Direction } from "../../model/gap.ts";
import { columnUsage } from "../../questions/walk/usage.ts";
import { receiptText } from "../../report/receipts.ts";
import { activityText, counted } from "../../report/text.ts";
import { Icon, KindIcon, kindClass } from "../icon.tsx";
import { DIRECTIONS, type LitRoute } from "../lit-route.ts";
import { usePage } from "../page.ts";
import { VERDICT_ICONS } from "../picture/canvas.tsx";
import { linkTo } from "../selection.ts";
import { plain, splitName } from "../words.ts";
import { ImpactList } from "./impact.tsx";
import { Fold, GapLink, Name, Paged } from "./parts.tsx";
import { ColumnSources, DatasetSources } from "./sources.tsx";

const TABS = ["Comes from", "Impact", "Columns", "Gaps"] as const;

export function SubjectPanel({ trace }: { readonly trace: LitRoute }): VNode {
  const { subject, isFinished } = trace;
  const dataset = usePage().graph.dataset(subject.dataset) as Dataset;
  const [tab, setTab] = useState<(typeof TABS)[number]>("Comes from");
  const tracing = <p class="faint">Following the route…</p>;
  return (
    <>
      <Heading dataset={dataset} column={subject.column} />
      <div class="reaches">
        {DIRECTIONS.map((direction) => (
          <Reach key={direction} trace={trace} direction={direction} onClick={() => setTab("Gaps")} />
        ))}
      </div>
      <div class="tabs" role="tablist">
        {TABS.map((name) => (
          <button key={name} type="button" role="tab" aria-selected={name === tab} onClick={() => setTab(name)}>
            {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" key={linkTo(subject)}>
        {tab === "Comes from" && subject.column === null && <DatasetSources name={subject.dataset} />}
        {tab === "Comes from" &&
          subject.column !== null &&
          (isFinished ? <ColumnSources walk={trace.walks.upstream} /> : tracing)}
        {tab === "Impact" && <ImpactList subject={subject} />}
        {tab === "Columns" && <Columns dataset={dataset} />}
        {tab === "Gaps" && (isFinished ? <Gaps trace={trace} /> : tracing)}
      </div>
    </>
  );
}

function notesOf({ columnNotes = {} }: Dataset, column: string): ColumnNotes {
  return (Object.hasOwn(columnNotes, column) && columnNotes[column]) || {};
}

function Heading({ dataset, column }: { readonly dataset: Dataset; readonly column: string | null }): VNode {
  const { name, kind, source, owner, receipt } = dataset;
  const hasLogs = usePage().graph.logs().length > 0;
  const [place, own] = splitName(dataset);
  const { description, tags = [] } = column === null ? dataset : notesOf(dataset, column);
  const usage = column === null ? dataset.usage : columnUsage(dataset.usage, column);
  return (
    <header class={kindClass(kind)}>
      <p class="faint">
        {column === null ? (
          <Name>{place}</Name>
        ) : (
          <a href={linkTo(name)}>
            <Name>{name}</Name>
          </a>
        )}
      </p>
      <h2>
        <Name>{column ?? own}</Name>
      </h2>
      <p class="chips">
        <span class="kind">
          <KindIcon kind={kind} size={13} /> {plain(column === null ? kind : `${kind} column`)}
        </span>
        {source && <span>{receipt ? "has a receipt" : "declared source"}</span>}
        {owner && <span>owner: {plain(owner)}</span>}
        <Tags tags={tags} />
      </p>
      {receipt && <p class="faint">{plain(`Receipt: ${receiptText(receipt)}`)}</p>}
      {description && <p>{plain(description)}</p>}
      {column === null && dataset.columns.length > 0 && <p class="faint">Click a column to trace it.</p>}
      {hasLogs && <p class="faint">{usage ? `Selected ${activityText(usage)}` : "No logged SELECT reads it."}</p>}
    </header>
  );
}

function Tags({ tags }: { readonly tags: readonly string[] }): VNode {
  return (
    <>
      {tags.map((tag) => (
        <span key={tag} class="tag">
          {plain(tag)}
        </span>
      ))}
    </>
  );
}

function Reach({ trace, direction, onClick }: { trace: LitRoute; direction: Direction; onClick(): void }): VNode {
  const { nodes, gaps, complete } = trace.walks[direction];
  const others = new Set(nodes.map(({ dataset }) => dataset).filter((name) => name !== trace.subject.dataset));
  const tone = !trace.isFinished ? "quiet" : complete ? "good" : "warning";
  const words = { quiet: "Tracing…", good: "Complete", warning: counted(gaps.length, "gap") };
  return (
    <button type="button" class={`reach ${tone}`} onClick={onClick}>
      <span class="faint">
        {direction === "upstream" ? "From" : "Feeds"} {trace.isFinished ? counted(others.size, "dataset") : "…"}
      </span>
      <b>
        <Icon of={VERDICT_ICONS[tone]} size={14} /> {words[tone]}
      </b>
    </button>
  );
}

function Columns({ dataset }: { readonly dataset: Dataset }): VNode {
  const [typed, setTyped] = useState("");
  const columns = dataset.columns.filter((column) => column.toLowerCase().includes(typed.toLowerCase()));
  return (
    <>
      {dataset.columns.length > 12 && (
        <input
          type="search"
          aria-label="Filter the columns"
          placeholder="Filter"
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      <Paged items={columns} first={100}>
        {(column) => (
          <a key={column} class="entry chips" href={linkTo({ dataset: dataset.name, column })}>
            <div>
              <Name>{column}</Name>
            </div>
            <Tags tags={notesOf(dataset, column).tags ?? []} />
          </a>
        )}
      </Paged>
      {!dataset.columnsKnown && <p class="faint">It may have columns that no scanned SQL names.</p>}
    </>
  );
}

function Gaps({ trace: { subject, walks, gaps: met } }: { readonly trace: LitRoute }): VNode {
  const here = usePage().graph.gapsAt(subject.dataset);
  const lists = [
    ["Upstream", walks.upstream.gaps],
    ["Downstream", walks.downstream.gaps],
    ["At this dataset, on other routes", here.filter(({ id }) => !met.some((gap) => gap.id === id))],
  ] as const;
  const { caveats } = walks.upstream;
  const listed = (gaps: LitRoute["gaps"]): VNode => (
    <Paged items={gaps} first={8}>
      {(gap) => <GapLink key={gap.id} gap={gap} subject={subject} />}
    </Paged>
  );
  return (
    <>
      {met.length === 0 && <p>No known gap touches this route.</p>}
      {lists.map(
        ([title, gaps]) =>
          gaps.length > 0 && (
            <section key={title}>
              <h3>{title}</h3>
              {listed(gaps)}
            </section>
          ),
      )}
      {caveats.length > 0 && (
        <Fold summary={`${counted(caveats.length, "gap")} elsewhere may involve any table`}>
          {() => listed(caveats)}
        </Fold>
      )}
    </>
  );
}
