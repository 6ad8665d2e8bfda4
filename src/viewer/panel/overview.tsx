// What shows with nothing selected: the worst gaps, places to start and the schemas.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { compareText, groupBy } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import { type GapGroup, groupGaps, MOST_COUNTED } from "../../questions/gaps/gap-groups.ts";
import { counted } from "../../report/text.ts";
import { usePage } from "../page.ts";
import { Search } from "../search.tsx";
import { gapTitle, gapTone, plain, splitName } from "../words.ts";
import { EndpointLink, Fold, GapLink, Name, Paged } from "./parts.tsx";

export function Overview(): VNode {
  const { graph, project, isSmall } = usePage();
  const [datasets, gaps] = useMemo(() => [graph.datasets(), graph.gaps()] as const, [graph]);
  return (
    <div class="overview">
      <header>
        <h2>{plain(project)}</h2>
        <p class="faint">
          {counted(datasets.length, "dataset")} · {counted(graph.steps().length, "step")} ·{" "}
          {counted(gaps.length, "gap")}
        </p>
        {isSmall ? <p>To trace a number, click its table and then its column.</p> : <Search isMain />}
      </header>
      <section>
        <h3>Where the trail goes cold</h3>
        <WorstGaps gaps={gaps} />
      </section>
      <div>
        {!isSmall && <Busiest datasets={datasets} />}
        <Schemas datasets={datasets} />
      </div>
    </div>
  );
}

function WorstGaps({ gaps }: { readonly gaps: readonly GraphGap[] }): VNode {
  const { graph, isPart } = usePage();
  const kinds = useMemo(
    () => [
      ...groupBy(groupGaps(graph, gaps), ({ kind, gaps: [first] }) =>
        first?.accepted === undefined ? kind : `accepted ${kind}`,
      ),
    ],
    [graph, gaps],
  );
  if (gaps.length === 0) return <p>No known gaps{isPart && " in this part"}.</p>;
  const cause = ({ gaps: [first, ...alike], affected }: GapGroup): VNode => {
    const isLeast = isPart || affected >= MOST_COUNTED;
    const note = affected > 1 ? `affects ${counted(affected, "dataset")}${isLeast ? " or more" : ""}` : "";
    return (
      <div key={first?.id} class="cause">
        <GapLink gap={first as GraphGap} note={note} />
        {alike.length > 0 && (
          <Fold summary={`${alike.length.toLocaleString("en")} more with this cause`}>
            {() => (
              <Paged items={alike} first={10}>
                {(gap) => <GapLink key={gap.id} gap={gap} />}
              </Paged>
            )}
          </Fold>
        )}
      </div>
    );
  };
  return (
    <>
      {kinds.map(([key, causes]) => {
        const all = causes.flatMap((each) => each.gaps);
        const first = all[0] as GraphGap;
        return (
          <div key={key} class="gap-kind">
            {all.length > 1 && (
              <p class={gapTone(first)}>
                <b class="count">{all.length.toLocaleString("en")}</b> <b>{gapTitle(first)}</b>{" "}
                <span class="faint">{GAP_KINDS[first.kind].meaning}</span>
              </p>
            )}
            <Paged items={causes} first={2}>
              {cause}
            </Paged>
          </div>
        );
      })}
    </>
  );
}

function Busiest({ datasets }: { readonly datasets: readonly Dataset[] }): VNode {
  const { graph } = usePage();
  const busiest = useMemo(() => {
    const scored = datasets.map(({ name }) => {
      const [sources, readers] = [graph.neighbours(name, "upstream"), graph.neighbours(name, "downstream")];
      return { name, score: sources.length * (readers.length + 1) };
    });
    return scored.sort((a, b) => b.score - a.score).slice(0, 6);
  }, [graph, datasets]);
  return (
    <section>
      <h3>Most connected</h3>
      {busiest.map(({ name }) => (
        <EndpointLink key={name} dataset={name} />
      ))}
    </section>
  );
}

function Schemas({ datasets }: { readonly datasets: readonly Dataset[] }): VNode {
  const schemas = useMemo(() => {
    const homeOf = (dataset: Dataset): string =>
      dataset.kind === "query" ? "Queries" : dataset.kind === "file" ? "Files" : splitName(dataset)[0] || "No schema";
    return [...groupBy(datasets, homeOf)].sort(
      ([a, own], [b, other]) => other.length - own.length || compareText(a, b),
    );
  }, [datasets]);
  return (
    <section class="schemas">
      <h3>Schemas</h3>
      <Paged items={schemas} first={14}>
        {([schema, own]) => (
          <Fold
            key={schema}
            summary={
              <>
                <span>
                  <Name>{schema}</Name>
                </span>
                <small class="faint">{own.length.toLocaleString("en")}</small>
              </>
            }
          >
            {() => (
              <Paged items={own} first={40}>
                {({ name }) => <EndpointLink key={name} dataset={name} />}
              </Paged>
            )}
          </Fold>
        )}
      </Paged>
    </section>
  );
}
