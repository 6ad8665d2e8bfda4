// Hand-written steps in one form, whichever they were written in.

import { getOrAdd, unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { lastPart, parentOf } from "../../model/names.ts";
import { redact } from "../../text/secrets/redact.ts";
import type { Config, DeclaredStep } from "./config.ts";
import { Known, type KnownDataset, settleGrains } from "./grain.ts";
import type { DeclaredRow, RowEnd, RowPlace } from "./rows.ts";

/** A dataset or a column, where a step names it. */
export interface Mention {
  readonly dataset: string;
  readonly column: string | null;
  readonly place: RowPlace;
  readonly kind?: string | undefined;
  /** It is taken for a dataset, but could as well be a column. */
  readonly unsettled?: boolean;
}

export interface Feed {
  /** Empty where the target is typed in. */
  readonly from: readonly Mention[];
  readonly to: Mention;
  /** Nobody has confirmed it. */
  readonly guessed?: boolean;
}

export interface WrittenStep extends Pick<DeclaredStep, "name" | "kind" | "owner" | "closes"> {
  readonly place: RowPlace;
  readonly feeds: readonly Feed[];
}

export function mentionsIn({ feeds }: WrittenStep): Mention[] {
  return unique(feeds.flatMap(({ from, to }) => [to, ...from]));
}

/** A name in a row is held against `scanned`, and against every dataset that any file names beyond doubt. */
export function writtenSteps(configs: readonly Config[], scanned: () => KnownDataset[]): WrittenStep[] {
  const listed = configs.map((config) => config.steps.map((step, index) => fromList(config, step, index)));
  if (configs.every(({ rows }) => rows.length === 0)) return listed.flat();
  const declared = [
    ...listed.flat().flatMap((step) => mentionsIn(step).map(({ dataset }) => dataset)),
    ...configs.flatMap(({ datasets, sources, rows }) => [
      ...[...Object.keys(datasets), ...sources].filter((name) => !name.includes("*")),
      ...rows
        .flatMap(({ from, to }) => [...from, ...to])
        .flatMap(({ name, column }) => (column === undefined ? [] : name)),
    ]),
  ];
  const known = new Known([...scanned(), ...unique(declared).map((name) => ({ name, columns: [], isPath: false }))]);
  return configs.flatMap(({ rows }, at) => [...(listed[at] ?? []), ...fromRows(rows, known)]);
}

function fromList({ path, lineOf }: Config, step: DeclaredStep, index: number): WrittenStep {
  const placeOf = (...keys: PropertyKey[]): RowPlace => ({ file: path, line: lineOf("steps", index, ...keys) });
  const whole = (key: "reads" | "writes"): Mention[] =>
    step[key].map((dataset, at) => ({ dataset, column: null, place: placeOf(key, at) }));
  const columns = (["columns", "guesses"] as const).flatMap((key) =>
    Object.entries(step[key]).map(([output, inputs]) => ({
      from: inputs.map((input, at) => columnIn(input, step.reads, placeOf(key, output, at))),
      to: columnIn(output.trim(), step.writes, placeOf(key, output)),
      guessed: key === "guesses",
    })),
  );
  // Each dataset that the step reads may reach each that it writes.
  const datasetsOf = (mentions: readonly Mention[]): Mention[] => {
    const first = new Map<string, Mention>();
    for (const mention of mentions) getOrAdd(first, mention.dataset, () => ({ ...mention, column: null }));
    return [...first.values()];
  };
  const from = datasetsOf([...whole("reads"), ...columns.flatMap((feed) => feed.from)]);
  const written = datasetsOf([...whole("writes"), ...columns.map(({ to }) => to)]);
  // A step that only reads is a dataset of its own, as the file of a bare SELECT is.
  const itself = { dataset: step.name, column: null, kind: "query", place: placeOf() };
  const tables = (written.length > 0 ? written : [itself]).map((to) => ({ from, to }));
  return { ...step, place: placeOf(), feeds: [...tables, ...columns] };
}

/** `dataset.column`, or a bare column where there is only one dataset that it could be in. */
function columnIn(name: string, datasets: readonly string[], place: RowPlace): Mention {
  const listed = datasets.find((dataset) => name.toLowerCase().startsWith(`${dataset.toLowerCase()}.`));
  const dot = listed?.length ?? name.lastIndexOf(".");
  if (dot > 0) return { dataset: name.slice(0, dot), column: redact(name.slice(dot + 1)), place };
  if (datasets.length === 1) return { dataset: datasets[0] as string, column: redact(name), place };
  throw new InputError(
    `${place.file}:${place.line}: "${redact(name)}" does not say which dataset the column is in. Write it as dataset.column.`,
  );
}

function fromRows(rows: readonly DeclaredRow[], known: Known): WrittenStep[] {
  const grainOf = settleGrains(rows, known);
  const mention = (end: RowEnd): Mention => {
    const { name, column, kind, place } = end;
    const grain = grainOf(end);
    if (column === undefined && grain === "column")
      return { dataset: parentOf(name), column: lastPart(name), kind, place };
    return { dataset: name, column: column ?? null, kind, place, unsettled: grain === undefined };
  };
  const groups = new Map<string, { name: string; rows: DeclaredRow[]; feeds: Feed[] }>();
  let above: { readonly key: string; readonly target: string } | undefined;
  for (const row of rows) {
    const from = row.from.map(mention);
    for (const to of row.to.map(mention)) {
      const target = known.identity(to.dataset.toLowerCase());
      // People name a step on its first row only.
      const key = row.step ? `step ${row.step.toLowerCase()}` : above?.target === target ? above.key : `to ${target}`;
      const group = getOrAdd(groups, key, () => ({ name: row.step ?? to.dataset, rows: [], feeds: [] }));
      group.rows.push(row);
      group.feeds.push({ from, to });
      above = { key, target };
    }
  }
  return [...groups.values()].map(({ name, rows: own, feeds }) => ({
    name,
    kind: own.find(({ kind }) => kind)?.kind,
    owner: unique(own.flatMap(({ owner }) => owner ?? [])).join(", ") || undefined,
    closes: [],
    place: (own[0] as DeclaredRow).place,
    feeds,
  }));
}
