// From a table's namespace and name to the key that SQL gives the same table.

import type { DatasetRef } from "../../../model/dataset.ts";
import { digest } from "../../../model/digest.ts";
import { InputError } from "../../../model/errors.ts";
import { datasetRef, Namespace, splitName } from "../../../resolve/names/table-names.ts";
import type { Catalog } from "../../../resolve/resolved.ts";
import type { Identifier } from "../../../sql/ast.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import type { OwnDataset } from "../events/schema.ts";
import { type Identity, NEUTRAL_NAMESPACE } from "../vocabulary.ts";

const NO_CATALOG: Catalog = { columns: () => undefined, exists: () => false, routine: () => undefined };
const NEUTRAL = new RegExp(`^${NEUTRAL_NAMESPACE}(?::|$)`);
const USUAL_PORT = /^(?:postgres:.*:5432|mysql:.*:3306|redshift:.*:5439|(?:mssql|sqlserver):.*:1433|oracle:.*:1521)$/;

/** Equal for two spellings of one server. Undefined where the namespace does not say which it is. */
export function serverOf(namespace: string): string | undefined {
  if (NEUTRAL.test(namespace)) return undefined;
  return (USUAL_PORT.test(namespace) ? namespace.replace(/:\d+$/, "") : namespace).toLowerCase();
}

/** Names are taken as unquoted, except that mixed case cannot come out of a dialect that folds downward. */
export function tableRef({ namespace, name }: Identity): DatasetRef {
  const dialect = dialectOf(namespace);
  const dotted = /^(?:arn:aws:glue|azurekusto):/.test(namespace)
    ? name.replace(/^table\//, "").replace("/", ".")
    : name;
  // A path is no dotted name, and must not join another by its extension.
  if (dotted.includes("/")) return { name: dotted, key: `path:${digest(dotted)}`, kind: "table" };
  const keepsCase = dialect.exactTables && dialect.fold === "lower";
  const quoted = keepsCase
    ? dotted.replace(/(?<=^|\.)\w+(?=\.|$)/g, (part) => (isMixed(part) ? `"${part}"` : part))
    : dotted;
  const parts = splitName(quoted, dialect);
  // How an unknown engine folds is unknown, so its name is shown as it came.
  if (dialect === findDialect()) return { ...datasetRef(parts, dialect), name: dotted.replace(/["`]/g, "") };
  if (!dialect.dateShards) return datasetRef(parts, dialect);
  const table = new Namespace({ dialect, catalog: NO_CATALOG, defaults: {} }).table(parts);
  return { name: table.name, key: table.key, kind: "table" };
}

/** Our own names are already unquoted and folded. */
export function ownTableKey({ namespace, id, exactCase }: OwnDataset): string {
  const dialect = dialectOf(namespace);
  if (exactCase && !dialect.exactTables) return id;
  const parts = id.split(".").map((part): Identifier => {
    const key = part.toLowerCase();
    const isExact = exactCase || isMixed(part) || dialect.fold === "none";
    const name = isExact ? part : dialect.fold === "upper" ? part.toUpperCase() : key;
    return { name, key, form: "plain" };
  });
  return datasetRef(parts, dialect).key;
}

function isMixed(part: string): boolean {
  return part !== part.toLowerCase() && part !== part.toUpperCase();
}

const dialects = new Map<string, Dialect>();

function dialectOf(namespace: string): Dialect {
  const scheme = namespace.replace(NEUTRAL, "").replace(/:.*/s, "");
  try {
    if (!dialects.has(scheme)) dialects.set(scheme, findDialect(scheme));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    dialects.set(scheme, findDialect());
  }
  return dialects.get(scheme) as Dialect;
}
