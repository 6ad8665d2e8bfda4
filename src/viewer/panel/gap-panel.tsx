// One gap: its cause, and the YAML that closes it.

import { ArrowLeft } from "lucide";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Endpoint } from "../../model/edge.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import { gapReport } from "../../questions/gaps/gap-report.ts";
import { isCut } from "../../report/page/contents.ts";
import { suggestedYaml, suggestions } from "../../report/suggestions.ts";
import { endpointName, location, printable } from "../../report/text.ts";
import { Icon } from "../icon.tsx";
import { usePage } from "../page.ts";
import { linkTo, OVERVIEW } from "../selection.ts";
import { gapTitle, gapTone, plain } from "../words.ts";
import { CopyButton, EndpointLink, GapLink, Name, Paged, Sentence } from "./parts.tsx";

export function GapPanel({ gap, subject }: { readonly gap: GraphGap; readonly subject: Endpoint | undefined }): VNode {
  const { graph } = usePage();
  const report = useMemo(() => gapReport(graph, isCut(gap) ? [] : [gap], graph.gaps()), [graph, gap]);
  const yaml = suggestedYaml(suggestions(report));
  const datasets = gap.datasets.filter((name) => graph.dataset(name));
  const nearby = new Set(gap.touches.flatMap(({ dataset }) => graph.gapsAt(dataset)).filter((other) => other !== gap));
  return (
    <>
      <a class="back" href={subject ? linkTo(subject) : OVERVIEW}>
        <Icon of={ArrowLeft} size={14} />
        <span>
          <Name>{subject ? endpointName(subject) : "Overview"}</Name>
        </span>
      </a>
      <header class={`gap-heading ${gapTone(gap)}`}>
        <h2>{gapTitle(gap)}</h2>
        {!isCut(gap) && <p class="faint">{`${gap.severity}: ${GAP_KINDS[gap.kind].meaning}`}</p>}
        <p>
          <Name>{`${gap.message}.`}</Name>
        </p>
        {gap.accepted !== undefined && <p>Accepted: {plain(gap.accepted)}</p>}
        {gap.projectWide && <p>It could involve any table, so it is a caveat under every answer.</p>}
      </header>
      {!isCut(gap) && (
        <p class="place">
          <Name>{[location(gap), gap.id].filter(Boolean).join(" · ")}</Name>
        </p>
      )}
      {gap.excerpt && <pre class="code">{gap.excerpt.split("\n").map(printable).join("\n")}</pre>}
      {report.suspected.map(({ exported, imported, reasons }, at) => (
        <section key={at}>
          <h3>Suspected manual stage</h3>
          {exported.tables.map((name) => (
            <EndpointLink key={name} dataset={name} />
          ))}
          <p class="faint">may come back by hand as</p>
          {imported.tables.map((name) => (
            <EndpointLink key={name} dataset={name} />
          ))}
          <p class="faint">{plain(`because ${reasons.join("; ")}.`)}</p>
        </section>
      ))}
      <section>
        <h3>{isCut(gap) ? "To see more" : "To close it"}</h3>
        <p>
          <Sentence>{gap.fix}</Sentence>
        </p>
        {yaml && <CopyButton label="Copy for lineage.yaml" text={() => yaml} />}
        {yaml && <pre class="code yaml">{yaml}</pre>}
      </section>
      {datasets.length > 0 && (
        <section>
          <h3>It touches</h3>
          <Paged items={datasets} first={8}>
            {(name) => <EndpointLink key={name} dataset={name} />}
          </Paged>
        </section>
      )}
      {nearby.size > 0 && (
        <section>
          <h3>Other gaps there</h3>
          <Paged items={[...nearby]} first={5}>
            {(other) => <GapLink key={other.id} gap={other} subject={subject} />}
          </Paged>
        </section>
      )}
    </>
  );
}
