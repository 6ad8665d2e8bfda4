// Where the selection comes from: a column hop by hop back to its origins, or a dataset's own steps.

import type { VNode } from "preact";
import { groupBy, unique } from "../../model/collections.ts";
import type { EdgeKind, GraphEdge } from "../../model/edge.ts";
import type { Step } from "../../model/step.ts";
import type { Walk, WalkLink, WalkNode } from "../../questions/walk/walk.ts";
import { usePage } from "../page.ts";
import { doneBy, plain } from "../words.ts";
import { EndpointLink, GapLink, Paged } from "./parts.tsx";
import { Sql, StepPlace } from "./sql.tsx";

const VERBS: Partial<Record<EdgeKind, string>> = {
  identity: "Copied from",
  transformation: "Computed from",
  aggregation: "Aggregated from",
  conditional: "Steered by",
  window: "Partitioned or ordered by",
  table: "May come from any column of",
};

export function ColumnSources({ walk }: { readonly walk: Walk }): VNode {
  const linksFrom = groupBy(walk.links, ({ from }) => from);
  return (
    <ol class="trail">
      <Paged items={[walk.start, ...walk.nodes]} first={20}>
        {(node, at) => <Stop key={at} node={node} links={linksFrom.get(node) ?? []} walk={walk} />}
      </Paged>
    </ol>
  );
}

function Stop({ node, links, walk }: { node: WalkNode; links: readonly WalkLink[]; walk: Walk }): VNode {
  const { graph } = usePage();
  const gaps = walk.gaps.filter(({ at }) => at.includes(node));
  const hops = links.flatMap(({ to, edges }) => edges.map((edge) => ({ to, edge })));
  const isEnd = links.length === 0 && gaps.length === 0;
  return (
    <li class={gaps.length > 0 ? "warning" : isEnd ? "good" : undefined}>
      <EndpointLink {...node} />
      <Paged items={[...groupBy(hops, ({ edge }) => edge.step)]} first={3}>
        {([id, own]) => {
          const step = graph.step(id) as Step;
          const edges = own.map(({ edge }) => edge);
          const isColumn = node.column !== null;
          const expressions = isColumn ? unique(edges.flatMap(({ expression }) => expression ?? [])) : [];
          return (
            <div key={id} class="hop">
              <ByHand step={step} />
              <Paged items={step.origin === "declared" ? [] : expressions} first={3}>
                {(expression) => (
                  <code key={expression} class="expression">
                    <Sql>{expression}</Sql>
                  </code>
                )}
              </Paged>
              {[...groupBy(own, ({ edge }) => (isColumn ? verbOf(edge) : "Its rows come from"))].map(
                ([verb, alike]) => (
                  <div key={verb}>
                    <p class="faint">{verb}</p>
                    <Paged items={unique(alike.map(({ to }) => to))} first={5}>
                      {(to, at) => <EndpointLink key={at} {...to} />}
                    </Paged>
                  </div>
                ),
              )}
              <StepPlace
                step={step}
                marked={isColumn ? unique(edges.flatMap(({ line }) => line ?? [])) : []}
                open={node.depth === 0}
              />
            </div>
          );
        }}
      </Paged>
      <Paged items={gaps} first={2}>
        {(gap) => <GapLink key={gap.id} gap={gap} subject={walk.start} />}
      </Paged>
      {isEnd && (
        <p class="ending">
          {graph.dataset(node.dataset)?.source ? "Begins here, in a declared source" : "Nothing known feeds it"}
        </p>
      )}
    </li>
  );
}

function verbOf({ kind, certain, assumed, masked }: GraphEdge): string {
  const notes = [!certain && "uncertain", assumed && "name assumed", masked === "hash" && "hashed"].filter(Boolean);
  return (VERBS[kind] ?? `Its ${kind} uses`) + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

function ByHand({ step: { origin, name = "", kind } }: { readonly step: Step }): VNode | null {
  return origin === "declared" ? <p class="by-person">{plain(`${doneBy({ kind })}: ${name} (${kind})`)}</p> : null;
}

export function DatasetSources({ name }: { readonly name: string }): VNode {
  const { graph } = usePage();
  const steps = graph.stepsInto(name).toSorted((a, b) => Math.sign(b.reads.length) - Math.sign(a.reads.length));
  if (steps.length === 0) return <p class="faint">No known step writes it.</p>;
  return (
    <Paged items={steps} first={6}>
      {(step, at) => (
        <div key={step.id} class="hop step">
          {step.origin === "declared" ? <ByHand step={step} /> : <h3>{plain(step.kind)}</h3>}
          <Paged items={step.reads} first={8}>
            {(read) =>
              graph.dataset(read) ? (
                <EndpointLink key={read} dataset={read} />
              ) : (
                <p class="faint">{plain(read)}, which is not in this page</p>
              )
            }
          </Paged>
          <StepPlace step={step} open={at === 0} />
        </div>
      )}
    </Paged>
  );
}
