// What export and import must agree on: how datasets are identified, and how edges are described.

import { wordSet } from "../../model/collections.ts";
import type { EdgeKind, Mask } from "../../model/edge.ts";

/** A dataset or job as OpenLineage names it. */
export interface Identity {
  readonly namespace: string;
  readonly name: string;
}

export function idOf({ namespace, name }: Identity): string {
  return `${namespace}\0${name}`;
}

/** The key of our custom facet, in the spec's `prefix_name` form. */
export const OWN_FACET = "sqlLineage_details";

/** For tables on a server that nobody named. The dialect may follow, as in `sql:postgres`. */
export const NEUTRAL_NAMESPACE = "sql";

/** The kinds of dataset that go in the jobs' namespace, since no server holds them. */
export const OUTSIDE_WAREHOUSE = wordSet("query dashboard spreadsheet report notebook application");

const FILE_SCHEME =
  /^(?:file|s3[an]?|gc?s|hdfs|viewfs|dbfs|abfss?|wasbs?|adl|oss|s?ftps?|https?|box|filenet|mssharepoint)(?::|$)/;
const USUAL_SCHEMES = new Map(Object.entries({ s3a: "s3", s3n: "s3", gcs: "gs", postgresql: "postgres" }));
/** Azure's `container@account` is the only user part that names a place. */
const CONTAINER = /^(?:abfs|wasb)s?:\/\/[^:@/]*@[^@]*$/i;

/** One spelling for each place, without credentials or connection options. */
export function cleanNamespace(namespace: string): string {
  const url = namespace.replace(/^jdbc:/i, "").replace(/[?;]\w+=.*/s, "");
  return (CONTAINER.test(url) ? url : url.replace(/^(\w[\w+.-]*:(?:\/\/)?).*@/s, "$1"))
    .replace(/^\w+(?=:)/, (scheme) => USUAL_SCHEMES.get(scheme.toLowerCase()) ?? scheme.toLowerCase())
    .replace(/(?<=[^:/])\/$/, "");
}

export function holdsFiles(namespace: string): boolean {
  return FILE_SCHEME.test(namespace);
}

/** An object's key has no slash before it, and a file system's path has one. */
export function fileIdentity(location: string): Identity {
  const [, server, path = ""] = /^(\w[\w+.-]*:\/\/[^/]*)(.*)$/s.exec(location) ?? [];
  if (server === undefined) return { namespace: "file", name: location.replace(/^file:/, "") };
  const namespace = cleanNamespace(server).replace(/^file:\/\/$/, "file");
  const name = /^(?:file|hdfs|viewfs|dbfs|abfss?)\b/.test(namespace) ? path : path.slice(1);
  return { namespace, name: name || "/" };
}

/** The path or URL, as SQL would write it. */
export function locationOf({ namespace, name }: Identity): string {
  const path = name.replace(/(?<=.)\/$/, "");
  if (path.includes("://")) return path;
  const base = namespace.replace(/^file(?::\/*$|$|:(?=\/[^/])|:\/\/(?=\/))/, "");
  // A bare word would pass for a table of that name.
  if (base === "") return /[./:@\\ ]/.test(path) ? path : `./${path}`;
  return `${base}/${path.replace(/^\//, "")}`;
}

/** The format says only that a value is masked. */
export function impliedMask(kind: EdgeKind): Mask {
  return kind === "aggregation" ? "summary" : "hash";
}
