// Which of the tables that no scanned SQL fills are where data begins. A source is never asked about again, so it takes evidence.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import { type Dataset, sqlNameOf } from "../../model/dataset.ts";
import { type GapKind, isUnread } from "../../model/gap.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { lastPart, parentOf } from "../../model/names.ts";
import { USE, wordDigest } from "../../model/unread-text.ts";
import { gapReport } from "../../questions/gaps/gap-report.ts";
import type { SourceGuess } from "../../report/starter.ts";
import { queriesNamedAsTables } from "./likely-targets.ts";

/** So many tables of one schema, none of them derived, are a delivery of data. Fewer are how work done elsewhere comes back. */
const LEAST_DELIVERED = 5;
const LANDING_NAME = /(?:^|[._])(?:raw|src|sources?|landing|ingest(?:ion)?|bronze|fivetran|airbyte|stitch)(?:$|[._])/i;
/** Fivetran, Airbyte, Stitch and Singer, dlt and Hevo add such columns. */
const LOADER_COLUMN = /^_+(?:fivetran|airbyte|sdc|dlt|hevo)_/i;

export function likelySources(graph: ComparedGraph): SourceGuess[] {
  const gaps = graph.gaps();
  const tablesWith = (kind: GapKind): Dataset[] =>
    unique(gaps.flatMap((gap) => (gap.kind === kind ? gap.datasets.slice(0, 1) : []))).flatMap(
      (name) => graph.dataset(name) ?? [],
    );
  const loaded = new Set(tablesWith("unmapped-import"));
  const byHand = new Set(gapReport(graph, gaps, gaps).suspected.flatMap(({ imported }) => imported.tables));
  const isDerived = (name: string): boolean =>
    graph.neighbours(name, "upstream").every((from) => graph.dataset(from)?.kind !== "file");
  const derived = new Set(
    unique(graph.pairs().map(([, to]) => to))
      .filter(isDerived)
      .flatMap((name) => graph.dataset(name) ?? [])
      .map(schemaOf),
  );
  const namesakes = new Set(queriesNamedAsTables(graph).map(({ table }) => table));
  // A query that is named after it, or code that was not read, may be what fills it.
  const isWrittenElsewhere = ({ name }: Dataset): boolean =>
    namesakes.has(name) ||
    graph
      .gapsAt(name)
      .filter(({ kind }) => kind === "unread-mention" || isUnread(kind))
      .some(({ touches }) => touches.some(({ dataset, hides }) => dataset === name && hides !== "downstream"));
  // Code that is given a schema may fill tables there whose names it works out as it runs.
  const givenToCode = new Set(
    graph
      .unreadTexts()
      .flatMap(({ unread }) =>
        unread.names.flatMap(([name, , use]) => (use & USE.schema && use & USE.writes ? name : [])),
      ),
  );

  const guesses = [...groupBy(unique([...tablesWith("unknown-origin"), ...loaded]), schemaOf)].flatMap(
    ([schema, tables]): SourceGuess[] => {
      const isOwn = schema !== "" && !derived.has(schema);
      const isDelivery = tables.filter((table) => loaded.has(table)).length >= LEAST_DELIVERED;
      const evidenceFor = (table: Dataset): string | undefined => {
        if (byHand.has(table.name)) return undefined;
        if (loaded.has(table) || (isOwn && isDelivery)) return isDelivery ? "loaded from files" : undefined;
        if (isWrittenElsewhere(table)) return undefined;
        if ((isOwn ? tables : [table]).some(({ columns }) => columns.some((column) => LOADER_COLUMN.test(column))))
          return "has a loader's columns";
        if (LANDING_NAME.test(isOwn ? parentOf(sqlNameOf(table)) : schema === "" ? sqlNameOf(table) : ""))
          return "named as raw data";
        if (givenToCode.has(wordDigest(schema))) return undefined;
        return isOwn && tables.length >= LEAST_DELIVERED ? "no SQL derives any" : undefined;
      };
      const each = tables.map((table) => ({ pattern: table.name, tables: 1, evidence: evidenceFor(table) }));
      const [evidence, another] = new Set(each.map((guess) => guess.evidence ?? ""));
      return isOwn && evidence && another === undefined
        ? [{ pattern: `${schema}.*`, tables: tables.length, evidence }]
        : each;
    },
  );
  return guesses.sort((a, b) => compareText(a.pattern, b.pattern));
}

/** Without its database, which some files may write and others not. */
function schemaOf(table: Dataset): string {
  return lastPart(parentOf(sqlNameOf(table)));
}
