import { Search as Lens } from "lucide";
import type { VNode } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "./icon.tsx";
import { matches } from "./matches.ts";
import { usePage } from "./page.ts";
import { EndpointLabel } from "./panel/parts.tsx";
import { linkTo, linkToName } from "./selection.ts";

const MOST_LISTED = 40;

/** There is one at a time: large on the overview of a large graph, and otherwise in the top bar. */
export function Search({ isMain = false }: { readonly isMain?: boolean }): VNode {
  const { graph, isPart } = usePage();
  const [input, list, id] = [useRef<HTMLInputElement>(null), useRef<HTMLDivElement>(null), useId()];
  const [{ typed, active }, setState] = useState({ typed: "", active: 0 });
  const { best, count } = useMemo(() => matches(graph.datasets(), typed, MOST_LISTED), [graph, typed]);

  useLayoutEffect(() => {
    const onShortcut = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
      if (!(event.key === "/" && !isTyping) && !(event.key === "k" && (event.ctrlKey || event.metaKey))) return;
      event.preventDefault();
      input.current?.focus();
    };
    if (isMain) input.current?.focus();
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  useLayoutEffect(() => void list.current?.children[active]?.scrollIntoView({ block: "nearest" }), [active, typed]);

  const close = (): void => {
    setState({ typed: "", active: 0 });
    input.current?.blur();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (move !== 0 && best.length > 0) {
      event.preventDefault();
      setState({ typed, active: (active + move + best.length) % best.length });
    }
    // With no match, the name is looked up as the command line would, which suggests spellings.
    if (event.key === "Enter" && typed.trim()) location.hash = best[active] ? linkTo(best[active]) : linkToName(typed);
    if (event.key === "Enter" || event.key === "Escape") close();
  };
  const isOpen = typed.trim() !== "";
  return (
    <div class={`search ${isMain ? "main" : ""}`}>
      <Icon of={Lens} />
      <input
        ref={input}
        role="combobox"
        aria-label="Search datasets and columns"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen ? `${id}-${active}` : undefined}
        placeholder={isMain ? "Search for the table or column that you want to trace" : "Search datasets and columns"}
        spellcheck={false}
        autocomplete="off"
        value={typed}
        onInput={(event) => setState({ typed: event.currentTarget.value, active: 0 })}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      {isOpen && (
        <div
          class="results"
          id={id}
          ref={list}
          role="listbox"
          tabindex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {best.map((end, at) => (
            <a
              key={at}
              id={`${id}-${at}`}
              class="entry"
              role="option"
              tabindex={-1}
              aria-selected={at === active}
              href={linkTo(end)}
              onClick={close}
            >
              <EndpointLabel {...end} />
            </a>
          ))}
          {count === 0 && (
            <p class="faint">Nothing {isPart && "in this part "}matches. Press Enter for near spellings.</p>
          )}
          {count > best.length && (
            <p class="faint">{(count - best.length).toLocaleString("en")} more. Add a word to narrow it.</p>
          )}
        </div>
      )}
    </div>
  );
}
