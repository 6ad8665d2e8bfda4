import "./styles/theme.css";
import "./styles/frame.css";
import "./styles/picture.css";
import "./styles/panel.css";
import { render, type VNode } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { App } from "./app.tsx";
import { PageContext, unpackPage } from "./page.ts";
import { linkTo } from "./selection.ts";

const root = document.getElementById("app") as HTMLElement;

function show(content: VNode): void {
  root.replaceChildren();
  render(content, root);
}

/** A failure must not leave the last picture standing under a new address. */
function Guarded(): VNode {
  const [error, reset] = useErrorBoundary();
  if (!error) return <App />;
  addEventListener("hashchange", reset, { once: true });
  return <p class="notice">This could not be drawn, which is a bug in lineage: {String(error)}</p>;
}

unpackPage(document.getElementById("contents")?.textContent ?? "").then(
  (page) => {
    if (page.start && !location.hash) location.replace(linkTo(page.start));
    show(
      <PageContext.Provider value={page}>
        <Guarded />
      </PageContext.Provider>,
    );
  },
  () =>
    show(
      <p class="notice">This file is damaged, or the browser is too old for it. Write it again with lineage view.</p>,
    ),
);
