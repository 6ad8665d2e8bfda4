// The command line's own impact answer, as HTML.

import type { VNode } from "preact";
import type { Endpoint } from "../../model/edge.ts";
import { type Impact, impact } from "../../questions/impact/impact.ts";
import { impactDocument } from "../../report/answers/impact.ts";
import { asMarkdown, type Line, type Section } from "../../report/document.ts";
import { isCut } from "../../report/page/contents.ts";
import { useAfterDrawing } from "../lit-route.ts";
import { type Page, usePage } from "../page.ts";
import { linkTo } from "../selection.ts";
import { CopyButton, GapLink, Name, Paged } from "./parts.tsx";

export function ImpactList({ subject }: { readonly subject: Endpoint }): VNode {
  const page = usePage();
  const answer = useAfterDrawing(() => {
    const found = impactIn(page, subject);
    return { gaps: found.gaps, document: impactDocument(found, Number.POSITIVE_INFINITY) };
  }, subject);
  if (!answer) return <p class="faint">Working it out…</p>;
  // The last section is the verdict, which is shown here as links to its gaps.
  const [summary, ...sections] = answer.document.filter((section): section is Section => Boolean(section)).slice(0, -1);
  return (
    <div class="impact">
      <p>{summary?.lines?.map((line, at) => line && <Spans key={at} line={line} />)}</p>
      {answer.gaps.length > 0 && <p class="doubt warning">There may be more behind these:</p>}
      <Paged items={answer.gaps} first={2}>
        {(gap) => <GapLink key={gap.id} gap={gap} subject={subject} />}
      </Paged>
      <CopyButton label="Copy as Markdown" text={() => asMarkdown(answer.document)} />
      {sections.map(({ heading = [], items = [] }, at) => (
        <section key={at}>
          <h3>
            <Spans line={heading} />
          </h3>
          <ul>
            <Paged items={items} first={10}>
              {({ line }, row) => (
                <li key={row}>
                  <Spans line={line} />
                </li>
              )}
            </Paged>
          </ul>
        </section>
      ))}
    </div>
  );
}

/** The statements that write the subject break too, so a cut just upstream of it can hide some. */
function impactIn({ graph, ownersOfFile }: Page, subject: Endpoint): Impact {
  const found = impact(graph, [subject], ownersOfFile);
  const cuts = graph.gapsAt(subject.dataset).filter((gap) => isCut(gap) && gap.touches[0]?.hides === "upstream");
  return cuts.length === 0 ? found : { ...found, complete: false, gaps: [...found.gaps, ...cuts] };
}

function Spans({ line }: { readonly line: Line }): VNode {
  const { graph } = usePage();
  const parts = line.map((part, at) => {
    if (!part) return undefined;
    const { as, text } = typeof part === "string" ? { as: undefined, text: part } : part;
    const name = <Name>{text}</Name>;
    const shown =
      as === "name" && graph.dataset(text) ? (
        <a href={linkTo(text)}>{name}</a>
      ) : (
        <span class={as && `as-${as}`}>{name}</span>
      );
    return [at === 0 || (!as && /^[.,:]/.test(text)) ? "" : " ", shown];
  });
  return <>{parts}</>;
}
