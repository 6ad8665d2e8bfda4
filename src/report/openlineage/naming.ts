// The spec's namespace and name for each dataset, and what our own import needs to know about it besides.

import { getOrAdd, groupBy } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { InputError } from "../../model/errors.ts";
import { SuffixIndex } from "../../model/names.ts";
import type { GraphData } from "../../questions/walk/extract.ts";
import type { OwnDataset } from "../../sources/openlineage/events/schema.ts";
import {
  cleanNamespace,
  fileIdentity,
  type Identity,
  NEUTRAL_NAMESPACE,
  OUTSIDE_WAREHOUSE,
} from "../../sources/openlineage/vocabulary.ts";
import { findDialect } from "../../sql/dialects.ts";
import { redact } from "../../text/secrets/redact.ts";

export interface NamingOptions {
  /** The tables' server, such as `postgres://host:5432` or `snowflake://org-account`. */
  readonly namespace?: string | undefined;
  /** Stands in for `namespace`. */
  readonly dialect?: string | undefined;
  readonly jobNamespace?: string | undefined;
}

const EXPORTED = / \(exported\)$/;
/** What linking adds to a name that two nodes have. */
const TIE_BREAK = / \((?:exported|file)\)$/;

export class Naming {
  readonly jobNamespace: string;
  private readonly namespace: string;
  private readonly datasets: Map<string, Dataset>;
  private readonly identities = new Map<string, Identity>();
  private readonly byLowerCase: Map<string, Dataset[]>;
  private readonly suffixes: SuffixIndex<string>;
  private readonly writtenBySql: Set<string>;

  constructor({ datasets, steps }: GraphData, { namespace, dialect, jobNamespace = "sql-lineage" }: NamingOptions) {
    if (namespace?.trim() === "" || jobNamespace.trim() === "") throw new InputError("A namespace cannot be empty.");
    this.jobNamespace = redact(jobNamespace);
    this.namespace = namespace === undefined ? namespaceOf(dialect) : redact(cleanNamespace(namespace));
    this.datasets = new Map(datasets.map((dataset) => [dataset.name, dataset]));
    this.byLowerCase = groupBy(datasets, ({ name }) => name.toLowerCase());
    this.suffixes = new SuffixIndex([...this.byLowerCase.keys()].map((name) => [name, name]));
    this.writtenBySql = new Set(steps.filter(({ origin }) => origin !== "declared").flatMap(({ writes }) => writes));
  }

  /** An export around one name holds steps whose other datasets it knows only by name. */
  dataset(name: string): Dataset {
    const kind = name.includes("/") ? "file" : "table";
    return this.datasets.get(name) ?? { name, kind, columns: [], columnsKnown: false };
  }

  identity(name: string): Identity {
    return getOrAdd(this.identities, name, () => {
      const { kind } = this.dataset(name);
      const isLocation =
        kind === "file" ||
        (kind === "topic" && name.includes("://")) ||
        (kind === "spreadsheet" && /:\/\/|\.(?:xls\w?|ods|csv)$/i.test(name));
      if (!isLocation) return { namespace: OUTSIDE_WAREHOUSE.has(kind) ? this.jobNamespace : this.namespace, name };
      const location = name.replace(TIE_BREAK, "");
      // A stage is in the warehouse.
      return location.startsWith("@") ? { namespace: this.namespace, name: location } : fileIdentity(location);
    });
  }

  notes(name: string): OwnDataset {
    const { kind } = this.dataset(name);
    const lower = name.toLowerCase();
    const isExported = EXPORTED.test(name) || (this.writtenBySql.has(name) && !this.datasets.has(`${name} (exported)`));
    return {
      id: name,
      ...this.identity(name),
      kind,
      exported: (kind === "file" && isExported) || undefined,
      exactCase: (this.byLowerCase.get(lower)?.length ?? 0) > 1 || undefined,
      standsAlone: this.suffixes.related(lower).some((other) => other.length > lower.length) || undefined,
    };
  }
}

/** Only BigQuery's namespace needs no host. */
function namespaceOf(dialect: string | undefined): string {
  const { name } = findDialect(dialect);
  if (name === "bigquery") return name;
  return name === "ansi" ? NEUTRAL_NAMESPACE : `${NEUTRAL_NAMESPACE}:${name}`;
}
