// BigQuery's jobs. A load, an extract or a copy has no SQL, and says what it did in the job's fields.

import { parseTime } from "../../../text/times.ts";
import type { LogEntry, PassedOver } from "../entry.ts";
import { copy, type Report, type TablePath } from "../reports/report.ts";
import { Row } from "./row.ts";

interface BigQueryJob {
  /** This and `statementType` are keywords, and so in lower case. */
  readonly type: string;
  readonly statementType: string | undefined;
  readonly query: string | undefined;
  readonly destination: TablePath | undefined;
  readonly sourceTables: readonly TablePath[];
  readonly uris: readonly string[];
}

/** Where BigQuery keeps cached results and temporary tables. A user's dataset may start with an underscore too. */
const HIDDEN_DATASET = /^[^.]*\._(?:[\da-f]{8,}\.|script|session\.|[^.]*\.anon)/i;

/** From `{project_id, dataset_id, table_id}` or `projects/p/datasets/d/tables/t`. */
function tableName(value: unknown): TablePath | undefined {
  if (value === undefined) return undefined;
  const parts =
    typeof value === "string" && !value.startsWith("{")
      ? (/projects\/(.+)\/datasets\/(.+)\/tables\/(.+)/.exec(value)?.slice(1) ?? value.split(/[.:]/))
      : ["project_id", "dataset_id", "table_id"].map((part) => Row.of({ value }).text(`value.${part}`));
  return parts.every(Boolean) ? parts.join(".").replaceAll("`", "").split(".") : undefined;
}

function statementOf(job: BigQueryJob): Pick<LogEntry, "sql" | "reports"> {
  const { type, statementType, query, destination, sourceTables, uris } = job;
  const [uri = `a ${type} job`] = uris;
  const reported = (report: Report): Pick<LogEntry, "sql" | "reports"> => ({ sql: "", reports: [report] });
  if (type === "extract" || type === "export")
    return reported(sourceTables.length > 0 ? copy(sourceTables, uri) : { kind: "unnamed-export" });
  if (type !== "query" && destination)
    return reported(copy(sourceTables.length > 0 ? sourceTables : [uri], destination));
  if (query === undefined) return reported({ kind: "withheld-text" });
  const isSelect = statementType === undefined ? /^[\s(]*(?:select|with)\b/i.test(query) : statementType === "select";
  // `history-sql --grouped` has BigQuery spell a destination in this way, and both must be one step.
  const table = isSelect ? destination?.join(".") : undefined;
  const sql = table && !HIDDEN_DATASET.test(table) ? `INSERT INTO \`${table}\` BY NAME\n${query}` : query;
  return { sql, reports: undefined };
}

function jobEntry(entry: LogEntry, job: BigQueryJob, failed: boolean, running: boolean): LogEntry {
  const isScript = job.statementType === "script";
  const outcome = failed ? "failed" : isScript ? "script" : running ? "doubtful" : "done";
  return { ...entry, ...statementOf(job), outcome, session: entry.session ?? (isScript ? entry.id : undefined) };
}

export function fromBigQueryJob(entry: LogEntry, row: Row): LogEntry | PassedOver {
  // BigQuery's own background work has no type and no text.
  if (row.text("job_type query") === undefined) return "the warehouse's own work";
  const destination = tableName(row.value("destination_table") ?? flatDestination(row));
  const job = {
    type: row.keyword("job_type") ?? "query",
    statementType: row.keyword("statement_type"),
    query: row.text("query"),
    destination,
    sourceTables: [],
    uris: [],
  };
  const labels = row.rows("labels").map((label) => `${label.text("key")}=${label.text("value")}`);
  const tag = [...labels, entry.id?.startsWith("sheets_dataconnector") ? "sheets_dataconnector" : ""].join(" ").trim();
  const failed = row.text("error_result.reason error_result.message error_reason") !== undefined;
  return jobEntry({ ...entry, tag: tag || undefined }, job, failed, (row.keyword("state") ?? "done") !== "done");
}

function flatDestination(row: Row): string | undefined {
  const parts = ["project_id", "dataset_id", "table_id"].map((part) => row.text(`destination_table.${part}`));
  return parts.every(Boolean) ? parts.join(".") : undefined;
}

/** Both the current and the legacy form. An event that is no finished job is passed over. */
export function fromAuditLog(entry: LogEntry, payload: Row | undefined): LogEntry | PassedOver {
  const job = payload?.nested("jobChange.job jobInsertion.job jobCompletedEvent.job");
  const config = job?.nested("jobConfig jobConfiguration");
  if (!job || !config) return "server messages";
  if ((job.keyword("jobStatus.jobState jobStatus.state") ?? "done") !== "done") return "not yet finished";
  const kinds = {
    query: "queryConfig query",
    load: "loadConfig load",
    extract: "extractConfig extract",
    copy: "tableCopyConfig tableCopy",
  };
  const [type = "query", path = kinds.query] = Object.entries(kinds).find(([, paths]) => config.nested(paths)) ?? [];
  const own = config.nested(path) ?? config;
  const [, project, id] = /projects\/(.+)\/jobs\/(.+)/.exec(job.text("jobName") ?? "") ?? [
    undefined,
    job.text("jobName.projectId"),
    job.text("jobName.jobId"),
  ];
  const document = payload?.text("firstPartyAppMetadata.sheetsMetadata.docId");
  const context = {
    ...entry,
    id,
    time: job.has("jobStats.createTime jobStatistics.createTime")
      ? parseTime(job.value("jobStats.createTime jobStatistics.createTime"))
      : entry.time,
    session: job.text("jobStats.parentJobName")?.split("/").at(-1),
    database: project,
    schema: own.text("defaultDataset.datasetId") ?? /datasets\/(\w+)/.exec(own.text("defaultDataset") ?? "")?.[1],
    tag:
      document || id?.startsWith("sheets_dataconnector")
        ? `sheets_dataconnector docId=${document ?? ""}`
        : config.text("labels"),
    cut: own.flag("queryTruncated"),
  };
  const found: BigQueryJob = {
    type,
    statementType: own.keyword("statementType"),
    query: own.text("query"),
    destination: tableName(own.value("destinationTable")),
    sourceTables: own
      .list("sourceTables sourceTable")
      .map(tableName)
      .filter((table) => table !== undefined),
    uris: own.list("sourceUris destinationUris").map(String),
  };
  return jobEntry(
    context,
    found,
    job.text("jobStatus.errorResult.code jobStatus.errorResult.message jobStatus.error.code") !== undefined,
    false,
  );
}
