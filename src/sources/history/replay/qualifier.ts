// Completes a statement's names from its connection's defaults. Executions whose statements then have one key are one step.

import { getOrAdd, groupBy } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import { lastPart } from "../../../model/names.ts";
import { datasetRef, splitName } from "../../../resolve/names/table-names.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import type { DataStatement } from "../shapes/statements.ts";
import type { SessionDefaults } from "./connection.ts";
import { statementKey } from "./statement-key.ts";

/** dbt's intermediate tables, and those of loaders and client libraries. */
export const STAGING =
  /__dbt_(?:tmp|backup)\w*$|(?:^|\.)(?:fivetran_\w*staging\.|(?:segment|staging_\w+)_x$|g[ex]_te?mp_|snowpark_temp_|volt_tt_|_airbyte_tmp|[#@])/i;

export interface Name {
  /** A key, as far as the SQL qualifies it. */
  readonly written: string;
  /** The same, completed from the connection's defaults. */
  readonly full: string;
}

export interface QualifiedStatement {
  readonly key: string;
  readonly dialect: Dialect;
  readonly logged: DataStatement;
  readonly context: SessionDefaults;
  readonly reads: readonly Name[];
  readonly writes: readonly Name[];
  readonly creates: readonly Name[];
  readonly temporary: readonly Name[];
  readonly drops: readonly Name[];
  /** True where the statement writes a table whose name matches `STAGING`. */
  readonly stages: boolean;
}

export class Qualifier {
  private readonly byLogged = new Map<DataStatement, Map<string, QualifiedStatement>>();
  private readonly byKey = new Map<string, QualifiedStatement>();
  private readonly contextKeys = new WeakMap<SessionDefaults, string>();

  private readonly contested: ReadonlySet<string>;

  constructor(contested: ReadonlySet<string>) {
    this.contested = contested;
  }

  /**
   * A PostgreSQL log does not show a role's search path, so a bare `orders` is usually left to join `sales.orders`.
   * This gives the bare names for which the log shows a second table. The next pass puts them in the default schema.
   */
  contestedNames(): Set<string> {
    const uses = [...this.byKey.values()]
      .filter(({ dialect }) => dialect.unloggedPathDefault !== null)
      .flatMap((statement) =>
        [...statement.reads, ...statement.writes].map((name) => ({
          ...name,
          database: statement.context.database,
          created: statement.temporary.length === 0 && statement.creates.some(({ full }) => full === name.full),
        })),
      );
    const families = [...groupBy(uses, ({ full }) => lastPart(full))].filter(([name, family]) => {
      const bare = family.filter(({ full, database }) => full === name && database !== null);
      const createdTwice =
        bare.some(({ created }) => created) && family.some(({ full, created }) => created && full !== name);
      return (
        bare.length > 0 &&
        (createdTwice || family.some(({ database }) => database !== null && database !== bare[0]?.database))
      );
    });
    return new Set(families.map(([name]) => name));
  }

  of(logged: DataStatement, context: SessionDefaults, dialectName: string): QualifiedStatement {
    const contextKey = getOrAdd(this.contextKeys, context, () => JSON.stringify(context));
    return getOrAdd(
      getOrAdd(this.byLogged, logged, () => new Map()),
      contextKey,
      () => {
        const dialect = findDialect(dialectName);
        const schema = dialect.unloggedPathDefault;
        const takesDefault =
          schema !== null &&
          context.schemas.length === 0 &&
          context.database !== null &&
          [...logged.reads, ...logged.writes, ...logged.drops].some((name) => this.contested.has(name));
        const statement = qualified(logged, takesDefault ? { ...context, schemas: [schema] } : context, dialect);
        return getOrAdd(this.byKey, statement.key, () => statement);
      },
    );
  }
}

function qualified(logged: DataStatement, context: SessionDefaults, dialect: Dialect): QualifiedStatement {
  const keyOf = (name: string): string => datasetRef(splitName(name, dialect), dialect).key;
  const database = context.database === null ? "" : `${keyOf(context.database)}.`;
  const [schema = context.database === null ? null : dialect.defaultSchema] = context.schemas;
  const complete = (written: string): Name => {
    const depth = written.split(".").length;
    const prefix =
      depth === 2
        ? database
        : depth === 1 && schema !== null && !/^[#@]/.test(written)
          ? `${database}${keyOf(schema)}.`
          : "";
    return { written, full: prefix + written };
  };
  const [reads, writes, drops] = [logged.reads.map(complete), logged.writes.map(complete), logged.drops.map(complete)];
  const names = [...reads, ...writes, ...drops];
  // With no names to compare, as in a routine's body, the defaults themselves tell two steps apart.
  const dependsOnPath =
    names.length === 0 || (context.schemas.length > 1 && names.some(({ written }) => written === lastPart(written)));
  const key = digest([
    dialect.name,
    logged.report ?? statementKey(logged.sql, dialect),
    logged.cut,
    names.map(({ full }) => full),
    dependsOnPath && context,
    ...(logged.mayHideColumns ? ["mayHideColumns"] : []),
  ]);
  return {
    key,
    dialect,
    logged,
    context,
    reads,
    writes,
    creates: logged.creates.map(complete),
    temporary: logged.temporary.map(complete),
    drops,
    stages: writes.some(({ full }) => STAGING.test(full)),
  };
}
