export { type AnalyzeOptions, analyze, type StatementLineage } from "./analyze.ts";
export { openGraphAsOf } from "./commands/as-of.ts";
export { checkProject } from "./commands/check.ts";
export { diff } from "./commands/diff.ts";
export { forget } from "./commands/forget.ts";
export { type ImportOptions, type ImportSummary, importLogs } from "./commands/import.ts";
export { type Initialised, type InitOptions, init } from "./commands/init.ts";
export { type ScanOptions, scan } from "./commands/scan.ts";
export type { ScanSummary } from "./commands/summary.ts";
export type { Break, Selection } from "./graph/breaks.ts";
export type { Check, CheckOptions } from "./graph/check.ts";
export type { Coverage, CoveredColumn } from "./graph/coverage.ts";
export type { Diff } from "./graph/diff.ts";
export type { Drift } from "./graph/drift.ts";
export type { GraphData, GraphStream } from "./graph/extract.ts";
export type { GapReport } from "./graph/gap-report.ts";
export type { Grounds } from "./graph/grounds.ts";
export type { Impact } from "./graph/impact.ts";
export type { ClassedChange } from "./graph/judge.ts";
export type { Owner } from "./graph/owners.ts";
export type { Fork, Route, Routes } from "./graph/routes.ts";
export type { Sensitive, Sighting, Trail } from "./graph/sensitive.ts";
export type { Idle, Unused, UnusedOptions } from "./graph/unused.ts";
export type { Walk, WalkLink, WalkNode, WalkOptions } from "./graph/walk.ts";
export { type LineageGraph, openGraph } from "./lineage-graph.ts";
export type { DataLocation, Rule } from "./model/data.ts";
export type { Dataset } from "./model/dataset.ts";
export type { EdgeKind, Endpoint, GraphEdge } from "./model/edge.ts";
export { InputError } from "./model/errors.ts";
export type { GapKind, GapText as Gap, GraphGap, Severity } from "./model/gap.ts";
export type { Evidence } from "./model/graph-reader.ts";
export type { DataState, Receipt, RecordedRun } from "./model/records.ts";
export type { Activity, ImportedLog, Runs, Usage } from "./model/runs.ts";
export type { Step } from "./model/step.ts";
export { type EventOptions, graphEvents } from "./openlineage.ts";
export { type Card, type CardOptions, cards } from "./provenance/card-file.ts";
export { checkData, type DataCheck, type DataCheckOptions, type RuleResult } from "./provenance/data-check.ts";
export {
  type Finding,
  type Probe,
  type ProbeHop,
  type ProbeOptions,
  probe,
  type Unjudged,
} from "./provenance/probe/probe.ts";
export {
  addReceipt,
  type CorrectionOptions,
  correctReceipt,
  type ReceiptOptions,
  type ReceiptResult,
} from "./provenance/receipts.ts";
export { type RunOptions, type RunReport, type RunResult, recordRun } from "./provenance/run.ts";
export { type Trace, type TraceHop, trace } from "./provenance/trace.ts";
export { listReceipts, type ReceiptList, type Verification, verifyReceipts } from "./provenance/verify.ts";
export { type ExportFormat, formatGraph } from "./report/export.ts";
export { type SendOptions, type SendSummary, sendEvents } from "./report/openlineage/send.ts";
export type { PageOptions } from "./report/page/html.ts";
export { type Suggestion, suggestedYaml, suggestions } from "./report/suggestions.ts";
export type { Edge } from "./resolve/lineage.ts";
export { historySql } from "./sources/history/export-sql.ts";
export type { ProjectOptions } from "./sources/project.ts";
export { DIALECT_NAMES } from "./sql/dialects.ts";
export type { GuessedZone } from "./text/times.ts";
