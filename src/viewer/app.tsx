import { Scissors, SunMoon, Waypoints } from "lucide";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { endpointName } from "../report/text.ts";
import { Icon } from "./icon.tsx";
import { useTrace } from "./lit-route.ts";
import { usePage } from "./page.ts";
import { GapPanel } from "./panel/gap-panel.tsx";
import { Overview } from "./panel/overview.tsx";
import { Name, Sentence } from "./panel/parts.tsx";
import { SubjectPanel } from "./panel/subject-panel.tsx";
import { Canvas } from "./picture/canvas.tsx";
import { Search } from "./search.tsx";
import { linkTo, OVERVIEW, useSelection } from "./selection.ts";
import { evidenceText, gapTitle, plain } from "./words.ts";

export function App(): VNode {
  const page = usePage();
  const { graph, project, start, isPart, isSmall } = page;
  const selection = useSelection(graph);
  const { subject, gap, problem } = selection;
  const trace = useTrace(graph, subject);
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const names = [gap && gapTitle(gap), subject && endpointName(subject), project, "lineage"];
    document.title = plain(names.filter(Boolean).join(" · "));
    panel.current?.scrollTo(0, 0);
  }, [selection]);

  const isEmpty = graph.datasets().length === 0;
  const hasPicture = !isEmpty && (isSmall || trace !== undefined);
  return (
    <>
      <nav>
        <a class="brand" href={OVERVIEW} title="Overview">
          <Icon of={Waypoints} size={20} /> <b>lineage</b> <span class="faint">{plain(project)}</span>
        </a>
        {(hasPicture || gap) && <Search />}
        <button type="button" class="square" title="Light or dark" aria-label="Light or dark" onClick={switchTheme}>
          <Icon of={SunMoon} />
        </button>
      </nav>
      {isPart && start && (
        <p class="strip quiet">
          <Icon of={Scissors} size={14} />
          <span>
            This page holds only the part of the graph around{" "}
            <a href={linkTo(start)}>
              <Name>{endpointName(start)}</Name>
            </a>
            .
          </span>
        </p>
      )}
      {problem && (
        <p class="strip error" role="alert">
          <span>
            <Sentence>{problem}</Sentence>
          </span>
        </p>
      )}
      <main class={hasPicture ? "split" : "single"}>
        {hasPicture && <Canvas selection={selection} trace={trace} />}
        <aside ref={panel}>
          {isEmpty && !gap && <Empty />}
          {gap ? (
            <GapPanel key={gap.id} gap={gap} subject={subject} />
          ) : trace ? (
            <SubjectPanel trace={trace} />
          ) : (
            (!isEmpty || graph.gaps().length > 0) && <Overview />
          )}
          <footer class="faint">{evidenceText(page)}</footer>
        </aside>
      </main>
    </>
  );
}

function Empty(): VNode {
  return (
    <header class="notice">
      <h2>The graph is empty</h2>
      <p>
        <Sentence>
          Run `lineage scan PATH` on a folder of SQL, or `lineage import FILE` on a query history. Then run `lineage
          view` again.
        </Sentence>
      </p>
    </header>
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
