// A statement with its names resolved. Two runs are the same step when their units are the same.

import { getOrAdd, groupBy } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import { lastPart } from "../../../model/names.ts";
import { datasetRef, splitName } from "../../../resolve/names.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import type { DataPart } from "../parts.ts";
import type { Context } from "./connection.ts";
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

export interface Unit {
  readonly key: string;
  readonly dialect: Dialect;
  readonly part: DataPart;
  readonly context: Context;
  readonly reads: readonly Name[];
  readonly writes: readonly Name[];
  readonly creates: readonly Name[];
  readonly temporary: readonly Name[];
  readonly drops: readonly Name[];
  /** It writes a table with a staging name. */
  readonly stages: boolean;
}

export class Units {
  private readonly byPart = new Map<DataPart, Map<string, Unit>>();
  private readonly byKey = new Map<string, Unit>();
  private readonly contextKeys = new WeakMap<Context, string>();

  private readonly contested: ReadonlySet<string>;

  constructor(contested: ReadonlySet<string>) {
    this.contested = contested;
  }

  /**
   * A PostgreSQL log does not show a role's search path, so a bare name is left to join a fuller one. These cannot be:
   * the log shows a second table of the name. They take the default path.
   */
  contestedNames(): Set<string> {
    const uses = [...this.byKey.values()]
      .filter(({ dialect }) => dialect.unloggedPathDefault !== null)
      .flatMap((unit) =>
        [...unit.reads, ...unit.writes].map((name) => ({
          ...name,
          database: unit.context.database,
          created: unit.temporary.length === 0 && unit.creates.some(({ full }) => full === name.full),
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

  of(part: DataPart, context: Context, dialectName: string): Unit {
    const contextKey = getOrAdd(this.contextKeys, context, () => JSON.stringify(context));
    return getOrAdd(
      getOrAdd(this.byPart, part, () => new Map()),
      contextKey,
      () => {
        const dialect = findDialect(dialectName);
        const schema = dialect.unloggedPathDefault;
        const takesDefault =
          schema !== null &&
          context.schemas.length === 0 &&
          context.database !== null &&
          [...part.reads, ...part.writes, ...part.drops].some((name) => this.contested.has(name));
        const unit = resolved(part, takesDefault ? { ...context, schemas: [schema] } : context, dialect);
        return getOrAdd(this.byKey, unit.key, () => unit);
      },
    );
  }
}

function resolved(part: DataPart, context: Context, dialect: Dialect): Unit {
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
  const [reads = [], writes = [], creates = [], temporary = [], drops = []] = [
    part.reads,
    part.writes,
    part.creates,
    part.temporary,
    part.drops,
  ].map((names) => names.map(complete));
  const names = [...reads, ...writes, ...drops];
  // With no names to compare, as in a routine's body, the defaults themselves tell two steps apart.
  const dependsOnPath =
    names.length === 0 || (context.schemas.length > 1 && names.some(({ written }) => written === lastPart(written)));
  const key = digest([
    dialect.name,
    part.report ?? statementKey(part.sql, dialect),
    part.cut,
    names.map(({ full }) => full),
    dependsOnPath && context,
    ...(part.mayHideColumns ? ["mayHideColumns"] : []),
  ]);
  return {
    key,
    dialect,
    part,
    context,
    reads,
    writes,
    creates,
    temporary,
    drops,
    stages: writes.some(({ full }) => STAGING.test(full)),
  };
}
