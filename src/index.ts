export { type AnalyzeOptions, analyze, type StatementLineage } from "./analyze.ts";
