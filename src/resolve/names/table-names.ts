// From a name as written to the one Table that it means in this script.

import { getOrAdd } from "../../model/collections.ts";
import { type DatasetRef, distinct, UNKNOWN_COLUMNS } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import { keyFor } from "../../model/keys.ts";
import type { Identifier } from "../../sql/ast.ts";
import type { Dialect } from "../../sql/dialects.ts";
import { foldName } from "../../sql/grammar/names.ts";
import { safeLocation } from "../../text/secrets/redact.ts";
import { isSessionTable, isStandIn, type KnownColumns, knownColumns, Table } from "../flow/table.ts";
import type { ResolveOptions } from "../resolved.ts";

/** `events_20260101`, `events_2026*`, `events_*` and `events$20260101` */
const DATE_SHARD = /(?<=_)(?:(?:19|20)\d{6}|\d*\*)$/;
const PARTITION_DECORATOR = /\$\d+$/;
/** Postgres's and BigQuery's names for where temporary tables are. */
const SESSION_SCHEMA = /^(?:pg_temp(?:_\d+)?|_session|_script[\da-f]{20,})$/;
const NAME_PART = /"[^"]*"|`[^`]*`|\[[^\]]*\]|(?:\$?\{+[^{}]*\}+|[^.])+/g;

/** The part of a key for one part of a name. Unquoted spellings get the same key in every dialect. */
function partKey({ name, key, form }: Identifier, dialect: Dialect): string {
  if (!dialect.exactTables || form === "placeholder") return key;
  if (dialect.fold !== "upper") return name;
  // Where names fold upward, "orders" in quotes is the odd one out.
  return name === name.toUpperCase() ? key : name === key ? name.toUpperCase() : name;
}

export function datasetRef(parts: readonly Identifier[], dialect: Dialect, kind = "table"): DatasetRef {
  const [only] = parts;
  if (only && parts.length === 1) return { name: only.name, key: partKey(only, dialect), kind };
  return {
    name: parts.map((part) => part.name).join("."),
    key: parts.map((part) => partKey(part, dialect)).join("."),
    kind,
  };
}

/** Splits a name given as text: in a string, a variable or the configuration. */
export function splitName(text: string, dialect: Dialect): Identifier[] {
  const path = dialect.pathNames ? text.replaceAll("`", "") : text;
  return (path.trim().match(NAME_PART) ?? []).map((part) => {
    if (part.includes("{")) return { name: part, key: part.toLowerCase(), form: "placeholder" };
    return /^["`[]/.test(part) ? foldName(part.slice(1, -1), true, dialect) : foldName(part, false, dialect);
  });
}

export function isInSessionSchema(parts: readonly Identifier[]): boolean {
  return parts.length > 1 && SESSION_SCHEMA.test(parts.at(-2)?.key ?? "");
}

export class Namespace {
  /** By shown name, which is what edges carry. */
  readonly datasets = new Map<string, Table>();
  private readonly byKey = new Map<string, Table>();
  private readonly options: ResolveOptions;
  /** Set while another server's query is read. */
  server: readonly Identifier[] = [];
  private database: Identifier | null = null;
  private schemas: readonly Identifier[] = [];

  constructor(options: ResolveOptions) {
    this.options = options;
    const { database = "", schema = "" } = options.defaults ?? {};
    if (database) this.database = splitName(database, options.dialect)[0] ?? null;
    if (schema) this.schemas = splitName(schema, options.dialect);
  }

  use(database: Identifier | null, schemas: readonly Identifier[] | null): void {
    const { dialect, defaults } = this.options;
    if (!defaults) return;
    // A placeholder says nothing, so names after it stay as written.
    if (database) this.database = database.form === "placeholder" ? null : database;
    const path = schemas ?? (dialect.defaultSchema === null ? [] : [foldName(dialect.defaultSchema, false, dialect)]);
    this.schemas = path.some((schema) => schema.form === "placeholder") ? [] : path;
  }

  /** `creating` says how the statement makes the table, if it does. */
  table(written: readonly Identifier[], creating: "permanent" | "temporary" | null = null): Table {
    const { dialect, defaults } = this.options;
    if (this.server.length > 0) return this.intern(datasetRef([...this.server, ...written], dialect));
    const declared = this.options.declared?.(written);
    if (declared) return this.intern(declared);
    if (!defaults) return this.intern(datasetRef(written, dialect));
    const inSession = isInSessionSchema(written);
    const parts = inSession ? written.slice(-1) : dialect.dateShards ? unsharded(written) : written;
    const ref = datasetRef(parts, dialect);
    if (inSession || isSessionTable(ref) || (creating === null && this.byKey.get(ref.key)?.created))
      return this.intern(ref);
    if (creating === "temporary") return this.temporary(parts);
    const candidates = this.completions(parts);
    const found =
      creating || candidates.length === 1 ? candidates[0] : candidates.find((candidate) => this.exists(candidate));
    const table = this.bound(datasetRef(found ?? (defaults.guess ? candidates[0] : undefined) ?? parts, dialect));
    table.guessed = !found && defaults.guess === true;
    return table;
  }

  file(location: string): Table {
    const shown = safeLocation(location);
    // A bare word would pass for a table of that name.
    const name = /[./:@\\ ]/.test(shown) ? shown : `./${shown}`;
    return this.intern({ name, key: keyFor("file", name), kind: "file" });
  }

  intern(ref: DatasetRef): Table {
    return getOrAdd(this.byKey, ref.key, () => {
      const table = new Table(this.datasets.has(ref.name) ? `${ref.name} (${ref.kind})` : ref.name, ref.key, ref.kind);
      this.datasets.set(table.name, table);
      return table;
    });
  }

  /** Another script runs here, and may alter any table. */
  shareAll(): void {
    for (const table of this.datasets.values()) table.isShared = true;
  }

  standIn(name: string): Table {
    return this.intern({ name, key: name, kind: "stand-in" });
  }

  columnsOf(table: Table): KnownColumns {
    if (table.known && !table.isShared) return table.known;
    const isLocal = table.kind === "file" || isStandIn(table.name) || (this.options.defaults && isSessionTable(table));
    const outside = isLocal ? undefined : this.options.catalog.columns(table);
    const added = outside?.filter((name) => name !== STAR) ?? [];
    table.known = knownColumns(table.known ? distinct([...table.known.names, ...added]) : (outside ?? UNKNOWN_COLUMNS));
    table.isShared = false;
    return table.known;
  }

  /** Where several tables go by the name, the catalog says which one this script means. */
  private bound(ref: DatasetRef): Table {
    return getOrAdd(this.byKey, ref.key, () =>
      this.intern({ ...ref, key: this.options.catalog.bound?.(ref) ?? ref.key }),
    );
  }

  private temporary(parts: readonly Identifier[]): Table {
    const { dialect } = this.options;
    const table = this.intern(datasetRef(parts, dialect));
    const [full = parts] = this.completions(parts);
    if (dialect.temporariesInSchemas) this.byKey.set(datasetRef(full, dialect).key, table);
    return table;
  }

  /** What a name may stand for, in the order of the search path. */
  private completions(parts: readonly Identifier[]): (readonly Identifier[])[] {
    const { database, schemas } = this;
    const before = database ? [database] : [];
    if (parts[0]?.form === "placeholder" || parts.length > 2 || (parts.length === 1 && schemas.length === 0))
      return [parts];
    return parts.length === 2 ? [[...before, ...parts]] : schemas.map((schema) => [...before, schema, ...parts]);
  }

  /** Its definition may leave out the database. */
  private exists(parts: readonly Identifier[]): boolean {
    const refs = [parts, parts.slice(-2)].map((spelling) => datasetRef(spelling, this.options.dialect));
    return refs.some((ref) => this.byKey.get(ref.key)?.created || this.options.catalog.exists(ref));
  }
}

function unsharded(parts: readonly Identifier[]): readonly Identifier[] {
  const last = parts.at(-1);
  const name = last?.name.replace(PARTITION_DECORATOR, "").replace(DATE_SHARD, "*");
  return !last || name === undefined || name === last.name
    ? parts
    : parts.with(-1, { ...last, name, key: name.toLowerCase() });
}
