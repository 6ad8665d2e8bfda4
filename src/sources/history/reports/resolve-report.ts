// From a report to the facts that the resolver gives for SQL, so that both can pass through one scratch table.

import { unique } from "../../../model/collections.ts";
import { spelling } from "../../../model/dataset.ts";
import { type Endpoint, STAR } from "../../../model/edge.ts";
import type { InputGap } from "../../../model/input.ts";
import type { Table } from "../../../resolve/flow/table.ts";
import type { Edge, ResolvedStatement } from "../../../resolve/resolved.ts";
import type { Session } from "../../../resolve/session.ts";
import { runStatements } from "../../../resolve/statements.ts";
import { unreadStatement } from "../../../resolve/unread.ts";
import { type FromSource, fromItem, NONE, type Query, selectAll, type TableName } from "../../../sql/ast.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { foldName } from "../../../sql/grammar/names.ts";
import { SqlText } from "../../../sql/sql-text.ts";
import { newInsert, newTable, type StatementNode } from "../../../sql/statements.ts";
import type { AccessReport, Report, ReportedColumn, TableOrFiles, TablePath } from "./report.ts";

const NO_TEXT = { source: new SqlText(""), start: 0, end: 0, skipped: NONE };

const UNTOLD: Readonly<Record<"withheld-text" | "unnamed-export", Pick<InputGap, "kind" | "message" | "fix">>> = {
  "withheld-text": {
    kind: "truncated",
    message: "The log withholds the text of some statements",
    fix: "Export it as a user who may see every query.",
  },
  "unnamed-export": {
    kind: "unmapped-export",
    message: "An extract job exported a table that this log does not name",
    fix: "Import the audit log, which names it.",
  },
};

export function resolveReport(report: Report, session: Session): void {
  const { dialect } = session.options;
  // What these do to each column depends on the tables' definitions, which the resolver knows.
  const run = (node: StatementNode): void => runStatements([{ ...NO_TEXT, node }], session);
  switch (report.kind) {
    case "access":
      session.statements.push(accessStatement(report, session));
      break;
    case "copy":
      run(copyNode(report, dialect));
      break;
    case "rename":
    case "swap":
      run({ kind: report.kind, pairs: [[nameOf(report.from, dialect), nameOf(report.to, dialect)]] });
      break;
    case "create":
      run(newTable("table", nameOf(report.table, dialect)));
      break;
    case "drop":
      run({ kind: "drop", names: [nameOf(report.table, dialect)] });
      break;
    default:
      session.statements.push(
        unreadStatement(1, { ...UNTOLD[report.kind], cause: { type: report.kind }, touches: [] }),
      );
  }
}

function nameOf(path: TablePath, dialect: Dialect): TableName {
  return { start: 0, end: 0, parts: path.map((part) => foldName(part, true, dialect)) };
}

function copyNode({ from, to, columns }: Extract<Report, { kind: "copy" }>, dialect: Dialect): StatementNode {
  const sourceOf = (place: TableOrFiles): FromSource =>
    typeof place === "string" ? { kind: "file", location: place } : { kind: "table", name: nameOf(place, dialect) };
  const [first = selectAll([], NO_TEXT), ...others] = from.map((place) =>
    selectAll([fromItem(sourceOf(place))], NO_TEXT),
  );
  const rest = others.map((query) => ({ operator: "union", all: true, byName: false, query }) as const);
  const rows: Query = rest.length > 0 ? { kind: "set", first, rest, orderBy: [], limits: [] } : first;
  const insert = newInsert(fromItem(sourceOf(to)), rows, nameOf(columns, dialect).parts);
  return { kind: "query", query: { ...insert, byName: [...from, to].every((place) => typeof place !== "string") } };
}

function accessStatement(report: AccessReport, { names, options }: Session): ResolvedStatement {
  const tableAt = (place: TableOrFiles): Table =>
    typeof place === "string" ? names.file(place) : names.table(nameOf(place, options.dialect).parts);
  const columnOf = (table: Table, name: string): Endpoint => ({
    dataset: table.name,
    column: spelling(names.columnsOf(table).names, name) ?? name,
  });
  const sourceOf = ({ table, name }: ReportedColumn): Endpoint => columnOf(tableAt(table), name);
  const target = report.to && tableAt(report.to);
  const rows = { dataset: target ? target.name : null, column: null };
  const certain = report.throughView !== "perhaps";
  const edges: Edge[] = report.alsoRead.map((read) => ({ from: sourceOf(read), to: rows, kind: "reference", certain }));
  for (const { name, sources } of target ? report.columns : []) {
    const to = columnOf(target as Table, name);
    for (const source of sources) edges.push({ from: sourceOf(source), to, kind: "transformation", certain });
    // A column that is set to a constant is still named.
    if (sources.length === 0 && name !== STAR) edges.push({ from: to, to: rows, kind: "reference", certain });
  }
  const reads = unique(report.from.map((place) => tableAt(place).name));
  // Any column may flow through a view whose definition is nowhere else.
  const opaque = (report.throughView && target && !options.catalog.exists(target)) || undefined;
  const feeding = new Set(edges.filter(({ kind }) => kind !== "reference").map(({ from }) => from.dataset));
  for (const dataset of reads) {
    if (opaque || !feeding.has(dataset))
      edges.push({ from: { dataset, column: null }, to: rows, kind: "table", certain, opaque });
  }
  const action = actionOf(report);
  const writes = target ? [target.name] : [];
  return {
    line: 1,
    action,
    reads,
    writes,
    fills: action === "delete" ? [] : writes,
    edges,
    gaps: [],
    events: [],
    results: target ? null : [],
    routine: null,
    inLoop: false,
  };
}

function actionOf({ to, columns, throughView }: AccessReport): ResolvedStatement["action"] {
  if (throughView) return "reported";
  if (to === null) return "select";
  return typeof to === "string" ? "export" : columns.length > 0 ? "insert" : "delete";
}
