// The names and globs of lineage.yaml, held against a node.

import { getOrAdd } from "../../model/collections.ts";
import { type DatasetRef, hasDottedName } from "../../model/dataset.ts";
import { endsWithParts } from "../../model/names.ts";
import { redact } from "../../text/secrets/redact.ts";

type Named = Pick<DatasetRef, "name" | "key">;

const matchers = new Map<string, RegExp>();

/** A file's or a query's path, which is its key without the sort of thing that it is. */
function pathOf({ key }: Named): string {
  return key.slice(key.indexOf(":") + 1);
}

export function hasPathSuffix(node: Named, suffix: string): boolean {
  return !hasDottedName(node) && `/${pathOf(node)}`.toLowerCase().endsWith(`/${suffix.toLowerCase()}`);
}

/** `raw.*` fits `DW.RAW.ORDERS` but not the file `raw.csv`, and `exports/*.csv` fits `/data/exports/a.csv`. */
export function matchesPattern(node: Named, pattern: string): boolean {
  const matcher = getOrAdd(matchers, pattern, () => {
    const source = redact(pattern)
      .replace(/[^\w*]/g, "\\$&")
      .replace(/\*+/g, ".*");
    return new RegExp(`(?:^|[./])${source}$`, "i");
  });
  if (hasDottedName(node))
    return matcher.test(node.name) || endsWithParts(pattern.toLowerCase(), node.name.toLowerCase());
  const namesSchema = pattern.endsWith(".*") && !pattern.includes("/");
  return !namesSchema && matcher.test(pathOf(node));
}
