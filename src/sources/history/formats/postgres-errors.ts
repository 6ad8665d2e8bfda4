// Which statement a PostgreSQL error ended. The error's own copy of the text may be missing, cut or changed.

/** What an error message says. */
interface LoggedError {
  readonly text: string;
  readonly statement?: string | undefined;
  readonly transaction?: string | undefined;
  readonly pid?: string | undefined;
}

interface Started {
  readonly sql: string;
  readonly transaction: string | undefined;
}

/** A statement that does not parse is never logged as started, so its error follows some other statement. */
const SYNTAX_ERROR = /^(?:syntax error|unterminated) /;
/** It does not fail, and the ROLLBACK TO after the error needs it. */
const SAVEPOINT = /^\s*savepoint\s[^;]*;?\s*$/i;
/** Each text keeps a chunk of the log in memory. */
const MAX_CONNECTIONS = 1000;

/** The last statement that each connection started. */
export class StartedStatements {
  private readonly byProcess = new Map<string | undefined, Started>();

  add(pid: string | undefined, sql: string, transaction: string | undefined): void {
    if (this.byProcess.size > MAX_CONNECTIONS) this.byProcess.clear();
    this.byProcess.set(pid, { sql, transaction });
  }

  end(pid: string | undefined): void {
    this.byProcess.delete(pid);
  }

  /** The failed statement's text, spelled as when it started, which is how the replay pairs the two. */
  failedIn(failure: LoggedError): string {
    const started = this.byProcess.get(failure.pid);
    this.end(failure.pid);
    return started && isEndedBy(started, failure) ? started.sql : (failure.statement ?? "");
  }
}

function isEndedBy({ sql, transaction }: Started, failure: LoggedError): boolean {
  if (SYNTAX_ERROR.test(failure.text) || SAVEPOINT.test(sql)) return false;
  if (transaction !== undefined && failure.transaction !== undefined) return transaction === failure.transaction;
  // Quite another text is a statement that was not logged: one refused while being prepared, or a SELECT under `mod`.
  return sql.trimStart().startsWith(failure.statement?.trim() ?? "");
}
