// A step, and its SQL around a line.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { unique } from "../../model/collections.ts";
import type { Step } from "../../model/step.ts";
import type { Excerpt } from "../../report/page/contents.ts";
import { activityText, location, printable } from "../../report/text.ts";
import { usePage } from "../page.ts";
import { plain } from "../words.ts";
import { Fold, Name } from "./parts.tsx";

const LINES = { aroundMark: 4, fromStart: 40 };
const MOST_INDENT = 6;
const TOKEN =
  /(--.*)|('[^']*')|\b(select|from|where|join|left|right|full|inner|cross|on|using|group|order|partition|by|having|with|as|and|or|not|in|is|null|case|when|then|else|end|over|union|all|distinct|create|replace|table|view|insert|into|update|set|delete|merge|copy|to)\b|\w+|[^\w'-]+|./gi;

const WHY_NO_SQL: Readonly<Record<Extract<Excerpt, string>, string>> = {
  changed: "The file has changed since the scan, so its SQL is left out. Scan again to see it.",
  withheld: "The file's SQL is left out, since it may hold a credential or logged values.",
  full: "The file's SQL is left out, to keep the page small.",
};

export function Sql({ children }: { readonly children: string }): VNode {
  const tokens = [...printable(children.replaceAll("\t", "  ")).matchAll(TOKEN)];
  return (
    <>
      {tokens.map(([text, comment, string, keyword], at) => {
        const name = comment ? "faint" : string ? "string" : keyword && "keyword";
        return name ? (
          <span key={at} class={name}>
            {text}
          </span>
        ) : (
          text
        );
      })}
    </>
  );
}

interface StepProps {
  readonly step: Step;
  /** The lines to point at. With none, the statement is shown from its start. */
  readonly marked?: readonly number[];
  readonly open: boolean;
}

export function StepPlace({ step, marked = [], open }: StepProps): VNode {
  const { excerptOf, ownersOfFile } = usePage();
  const { origin, file, line, runs } = step;
  const owners = [step.owner, ...(origin === "log" ? [] : ownersOfFile(file))].filter(Boolean).join(", ");
  const place = <Name>{location({ file, line: marked[0] ?? line })}</Name>;
  const excerpt = useMemo(() => (origin === "file" && step.reads.length > 0 ? excerptOf(file) : undefined), [step]);
  return (
    <div class="place">
      {typeof excerpt === "object" ? (
        <Fold summary={place} open={open}>
          {() => <Lines step={step} excerpt={excerpt} marked={marked} />}
        </Fold>
      ) : (
        <p>{place}</p>
      )}
      {typeof excerpt === "string" && <p>{WHY_NO_SQL[excerpt]}</p>}
      {origin === "log" && <p>From a log, whose text is never shown.{runs?.query && ` Query ${plain(runs.query)}.`}</p>}
      {runs && <p>Ran {activityText(runs)}</p>}
      {owners && <p>Owned by {plain(owners)}</p>}
    </div>
  );
}

function Lines(props: { step: Step; excerpt: Exclude<Excerpt, string>; marked: readonly number[] }): VNode {
  const { step, excerpt, marked } = props;
  const { line: first, lastLine: last = first } = step;
  const isWanted = (number: number): boolean =>
    marked.includes(number) ||
    (number >= first &&
      number <= last &&
      (marked.length === 0
        ? number < first + LINES.fromStart
        : marked.some((mark) => Math.abs(mark - number) <= LINES.aroundMark)));
  const numbers = Object.keys(excerpt).map(Number).filter(isWanted);
  if (numbers.length === 0) return <p>{WHY_NO_SQL.full}</p>;
  // The panel is narrow, so each depth of indentation takes little room, and wrapped lines keep it.
  const indentOf = (number: number): number => excerpt[number]?.search(/\S/) ?? -1;
  const indents = unique(numbers.map(indentOf).filter((at) => at >= 0)).sort((a, b) => a - b);
  const skip = <div class="skip">⋯</div>;
  return (
    <pre class="sql">
      {numbers.map((number, at) => (
        <>
          {number > (numbers[at - 1] ?? first - 1) + 1 && skip}
          <div class={marked.includes(number) ? "marked" : undefined} data-line={number}>
            <span style={{ paddingLeft: `${Math.min(MOST_INDENT, Math.max(0, indents.indexOf(indentOf(number))))}em` }}>
              <Sql>{excerpt[number]?.trim() ?? ""}</Sql>
            </span>
          </div>
        </>
      ))}
      {(numbers.at(-1) ?? last) < last && skip}
    </pre>
  );
}
