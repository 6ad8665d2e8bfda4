// A dataset card's generated sections. They hold no line number, so that moving SQL about leaves a card as it is.

import { groupBy } from "../../model/collections.ts";
import type { DataState, Version } from "../../model/records.ts";
import { hides } from "../../questions/walk/evidence.ts";
import { code, named, names } from "../../report/answers/parts.ts";
import { asMarkdown, type Document, type Item, type Line, type Section, span } from "../../report/document.ts";
import { shortSum } from "../../report/receipts.ts";
import { counted, figure, minute } from "../../report/text.ts";
import type { CardFacts, ColumnOrigins } from "../card/card.ts";
import type { Card } from "../card/card-file.ts";
import { stateText } from "./parts.ts";

const MAX_ORIGINS = 6;

/** Markdown, by the name of each section's markers. */
export function cardSections(facts: CardFacts): Map<string, string> {
  const titled = (title: string, section: Section): [string, string] => [
    title.toLowerCase(),
    `## ${title}\n\n${asMarkdown([section])}`,
  ];
  return new Map([
    ["summary", `# ${asMarkdown([{ lines: [[named(facts.dataset.name)]] }, summary(facts)])}`],
    titled("Provenance", { items: facts.origins.map((origin) => originItem(origin, facts)) }),
    titled("Licence", licences(facts)),
    titled("Steps", steps(facts)),
    titled("Columns", columns(facts)),
    titled("Gaps", gaps(facts)),
    titled("Versions", versions(facts)),
  ]);
}

function oneLine(text = ""): string {
  return text.replace(/\s+/g, " ").trim();
}

function summary({ dataset, versions: all }: CardFacts): Section {
  const { description, kind, owner, tags } = dataset;
  const latest = all.at(-1);
  const lines: (Line | false | undefined)[] = [
    [`Kind: ${kind}`],
    owner !== undefined && [`Owner: ${owner}`],
    tags && [`Tags: ${tags.join(", ")}`],
    latest ? [`Now at ${stateText(latest)}`] : ["No receipt or recorded run gives its version or its size"],
    latest && ["SHA-256:", code(latest.sha256)],
  ];
  return {
    lines: [description !== undefined && [oneLine(description)]],
    items: lines.flatMap((line) => (line ? { line } : [])),
  };
}

function originItem({ dataset, receipt }: CardFacts["origins"][number], facts: CardFacts): Item {
  if (!receipt) {
    const maker = facts.steps.find(({ step }) => step.writes.includes(dataset.name))?.step;
    const isUnknown = facts.gaps.some((gap) => hides(gap, dataset.name, "upstream"));
    const known: Line = maker
      ? ["made by", code(maker.name ?? maker.file)]
      : [dataset.source ? "a declared source" : isUnknown ? "its origin is not known" : "it begins here"];
    return { line: [named(dataset.name), ":", ...known, ", with no receipt"] };
  }
  const { publisher, url, request, retrieved, sha256, correction, file } = receipt;
  return {
    line: [named(dataset.name), ...(file === dataset.name ? [] : ["in", code(file)]), `: ${stateText(receipt)}`],
    details: [
      [`Publisher: ${publisher ?? "not recorded"}`],
      url !== undefined && ["URL:", code(url)],
      request !== undefined && ["Request:", code(oneLine(request))],
      [`Retrieved: ${retrieved}`],
      ["SHA-256:", code(sha256)],
      correction && [`Corrected by ${correction.by}: ${oneLine(correction.reason)}`],
    ],
  };
}

function licences({ origins }: CardFacts): Section {
  const items = [...groupBy(origins, ({ receipt }) => receipt?.licence)].map(([licence, own]) => ({
    line: [
      licence === undefined ? span("bold", "Not recorded") : licence,
      ":",
      ...names(own.map(({ dataset }) => dataset.name)),
    ],
  }));
  return { lines: [["These are the licences of its sources, as their receipts give them."]], items };
}

function steps({ steps: all }: CardFacts): Section {
  if (all.length === 0) return { lines: [["No known step makes it."]] };
  const states = (own: readonly DataState[]): Line =>
    own.flatMap((state, at) => [at > 0 && ",", code(state.name), `(${stateText(state)})`]);
  const rows = all.map(({ step, run }, at): Line[] => {
    if (!run)
      return [
        [`${at + 1}`],
        [code(step.name ?? step.file), `(${step.kind})`],
        names(step.reads),
        names(step.writes),
        ["No run is recorded"],
        [],
      ];
    const { counts, git, finished } = run;
    return [
      [`${at + 1}`],
      [code(run.name)],
      states(run.inputs),
      states(run.outputs),
      [
        Object.entries(counts)
          .map(([what, count]) => `${what}: ${figure(count)}`)
          .join(", "),
      ],
      [
        `${minute(finished)} UTC`,
        ...run.code.flatMap(({ file, sha256 }) => [
          ",",
          file === run.name ? "code" : code(file),
          code(shortSum(sha256)),
        ]),
        ...(git ? [", commit", code(shortSum(git.commit)), git.dirty && "with changes"] : []),
      ],
    ];
  });
  return { table: { header: ["No.", "Step", "In", "Out", "Counts", "Run"], rows } };
}

function columns({ columns: all, dataset }: CardFacts): Section {
  if (all.length === 0) return { lines: [["Its columns are not known."]] };
  const row = ({ name, origins, certain }: ColumnOrigins): Line[] => {
    const notes =
      dataset.columnNotes && Object.hasOwn(dataset.columnNotes, name) ? dataset.columnNotes[name] : undefined;
    const from = origins.filter(({ column }) => column !== null);
    const within = origins.filter(({ column }) => column === null).map((origin) => origin.dataset);
    return [
      [code(name)],
      [
        origins.length === 0 && "Begins here",
        from.length > 0 && !certain && "Perhaps",
        ...names(from, MAX_ORIGINS),
        ...(within.length > 0 ? [from.length > 0 ? "and made from" : "Made from", ...names(within, MAX_ORIGINS)] : []),
      ],
      [oneLine(notes?.description), notes?.tags && `(${notes.tags.join(", ")})`],
    ];
  };
  return { table: { header: ["Column", "Origin", "Notes"], rows: all.map(row) } };
}

function gaps({ gaps: all, outdated }: CardFacts): Section {
  const items: Item[] = [
    ...outdated.map((note) => ({ line: [code("out of date"), ":", note] })),
    ...all.map(({ kind, message, accepted }) => ({
      line: [code(kind), ":", message, accepted !== undefined && `(accepted: ${oneLine(accepted)})`],
    })),
  ];
  return items.length > 0 ? { items } : { lines: [["No known gap touches its lineage."]] };
}

function versions({ versions: all }: CardFacts): Section {
  if (all.length === 0) return { lines: [["None is recorded."]] };
  const row = ({ version, time, rows, sha256, run, failedRun, receipt }: Version): Line[] => [
    [`${version}`],
    [`${minute(time)} UTC`],
    [rows === undefined ? "not counted" : figure(rows)],
    [code(shortSum(sha256))],
    run
      ? [code(run.name)]
      : failedRun
        ? ["A failed run of", code(failedRun.name)]
        : [receipt?.correction ? `A correction by ${receipt.correction.by}` : receipt ? "A receipt" : "Not recorded"],
  ];
  return { table: { header: ["Version", "Recorded", "Rows", "SHA-256", "Made by"], rows: all.map(row) } };
}

/** What the command says of the cards that it wrote or checked. */
export function cardsDocument(cards: readonly Card[], isCheck: boolean): Document {
  const line = ({ file, upToDate, existed, changed, problem }: Card): Line => {
    if (problem !== undefined) return [span("red", "Failed"), ":", named(file), ":", problem];
    if (upToDate) return [named(file), "matches the records."];
    const sections = `${counted(changed.length, "section")} (${changed.join(", ")})`;
    if (!isCheck) return existed ? [`Updated ${sections} of`, named(file), "."] : ["Wrote", named(file), "."];
    const fault = existed ? `no longer matches the records in ${sections}` : "does not exist";
    return [span("red", "Failed"), ":", named(file), `${fault}. Run the same command without --check.`];
  };
  return [{ lines: cards.map(line) }];
}
