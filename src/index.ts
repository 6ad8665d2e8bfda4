export { type AnalyzeOptions, analyze, type StatementLineage } from "./commands/analyze.ts";
export { openGraphAsOf } from "./commands/as-of.ts";
export { checkProject } from "./commands/check.ts";
export { diff } from "./commands/diff.ts";
export { forget } from "./commands/forget.ts";
export { type EventOptions, graphEvents } from "./commands/graph-events.ts";
export { type ImportOptions, type ImportSummary, importLogs } from "./commands/import.ts";
export { type Initialised, type InitOptions, init } from "./commands/init/init.ts";
export { type LineageGraph, openGraph } from "./commands/lineage-graph.ts";
export { type ScanOptions, scan } from "./commands/scan.ts";
export type { ScanSummary } from "./commands/summary.ts";
export type { DataLocation, Rule } from "./model/data.ts";
export type { Dataset } from "./model/dataset.ts";
export type { EdgeKind, Endpoint, GraphEdge } from "./model/edge.ts";
export { InputError } from "./model/errors.ts";
export type { GapKind, GapText as Gap, GraphGap, Severity } from "./model/gap.ts";
export type { Evidence } from "./model/graph-reader.ts";
export type { DataState, Receipt, RecordedRun } from "./model/records.ts";
export type { Activity, ImportedLog, Runs, Usage } from "./model/runs.ts";
export type { Step } from "./model/step.ts";
export type { ProjectOptions } from "./project/location.ts";
export { type Card, type CardOptions, cards } from "./provenance/card/card-file.ts";
export {
  type Finding,
  type Jump,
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
} from "./provenance/records/receipts.ts";
export { type RunOptions, type RunReport, type RunResult, recordRun } from "./provenance/records/run.ts";
export { listReceipts, type ReceiptList, type Verification, verifyReceipts } from "./provenance/records/verify.ts";
export { checkData, type DataCheck, type DataCheckOptions, type RuleResult } from "./provenance/rules/data-check.ts";
export { type Trace, type TraceHop, trace } from "./provenance/trace/trace.ts";
export type { Diff } from "./questions/diff/diff.ts";
export type { ClassedChange } from "./questions/diff/verdict.ts";
export type { Check, CheckOptions } from "./questions/gaps/check.ts";
export type { GapReport } from "./questions/gaps/gap-report.ts";
export type { Break, Selection } from "./questions/impact/breaks.ts";
export type { Impact } from "./questions/impact/impact.ts";
export type { Owner } from "./questions/impact/owners.ts";
export type { Coverage, CoveredColumn } from "./questions/survey/coverage.ts";
export type { Drift } from "./questions/survey/drift.ts";
export type { Fork, Route, Routes } from "./questions/survey/routes.ts";
export type { Sensitive, Sighting, Trail } from "./questions/survey/sensitive.ts";
export type { Idle, Unused, UnusedOptions } from "./questions/survey/unused.ts";
export type { Grounds } from "./questions/walk/evidence.ts";
export type { GraphData, GraphStream } from "./questions/walk/extract.ts";
export type { Walk, WalkLink, WalkNode, WalkOptions } from "./questions/walk/walk.ts";
export { type ExportFormat, formatGraph } from "./report/formats/export.ts";
export { type SendOptions, type SendSummary, sendEvents } from "./report/openlineage/send.ts";
export type { PageOptions } from "./report/page/html.ts";
export { type Suggestion, suggestedYaml, suggestions } from "./report/suggestions.ts";
export type { Edge } from "./resolve/resolved.ts";
export { historySql } from "./sources/history/export-sql.ts";
export { DIALECT_NAMES } from "./sql/dialects.ts";
export type { GuessedZone } from "./text/times.ts";
