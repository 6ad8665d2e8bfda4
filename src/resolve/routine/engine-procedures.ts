// The procedures that engines provide, by what they may do with a table that an argument names.

/** `idle` moves none of the user's data. `runs SQL` runs a string that it is given. `other` may use a table so named. */
export type EngineProcedure = "idle" | "runs SQL" | "other";

const IDLE =
  /^(?:sp_(?:(?:add|drop|update)extendedproperty|help\w*|who2?|lock|configure|rename(?:db)?|recompile|refresh(?:view|sqlmodule)|spaceused|(?:auto|create|update)stats|(?:table|index|server|db|proc)option|(?:get|release)applock|(?:un)?bind(?:rule|efault)|columns|tables|[fp]keys|depends|set_session_context|settriggerorder|xml_(?:prepare|remove)document|(?:add|drop)(?:(?:srv)?role(?:member)?|login|user|message|type)|(?:grant|revoke)(?:login|dbaccess)|change(?:dbowner|objectowner|_users_login)|password|defaultdb|fulltext_\w+|executesql)|raise_application_error|dbms_(?:output|stats|lock|session|application_info|mview|lob)\.\w+|bq\.\w+)$/;
const RUNS_SQL =
  /^(?:sp_(?:msforeach\w+|(?:cursor)?prep(?:are|exec)|cursoropen|execute_external_script|execute_remote|add_jobstep)|dbms_(?:sql\.parse|job\.submit|scheduler\.create_(?:job|program)|utility\.exec_ddl_statement|parallel_execute\.run_task))$/;
/** People call their own procedures `sp_…` too, so SQL Server's are listed. */
const OTHER =
  /^(?:(?:xp|dbms|utl)_|system\$|sp_(?:(?:add|delete|update|attach|start|stop)_(?:job|schedule|category|alert|operator|notification)|(?:add|drop)(?:linked|server|article|publ|subscr|merge|dist|umpdevice)|cdc_|oa(?:create|method|destroy|[gs]et)|send_dbmail|(?:at|de)tach_db|replication|query_store|db_|xtp_|unprepare|reset_connection|cursor(?:fetch|close|execute|option)|describe_|execute$|pdw_))/;
const ENGINE_SCHEMA = /^(?:sys|msdb|system|snowflake|pg_catalog)\./;
/** `master.dbo.sp_who` is `sp_who`. */
const OPTIONAL_PREFIX = /^(?:sys\.|(?:[^.]*\.)+(?=[sx]p_))/;

/** `key` is the name as it was called, in lower case. Null where it is not the engine's. */
export function engineProcedure(key: string): EngineProcedure | null {
  const name = key.replace(OPTIONAL_PREFIX, "");
  if (IDLE.test(name)) return "idle";
  if (RUNS_SQL.test(name)) return "runs SQL";
  return OTHER.test(name) || ENGINE_SCHEMA.test(key) ? "other" : null;
}
