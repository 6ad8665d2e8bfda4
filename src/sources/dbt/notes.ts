// Owners, descriptions and tags, which a properties file and a manifest write alike.

import { unique } from "../../model/collections.ts";
import type { ColumnNotes, DatasetNotes } from "../../model/dataset.ts";
import { redact } from "../../text/secrets/redact.ts";
import { type Fields, fieldsOf, listOf, textIn, textsIn } from "./node.ts";

/** `pii: true`, `contains_pii: yes`, `is_phi: true`. The group is the tag that it gives. */
const SENSITIVE_KEY = /^(?:(?:is|has|contains)_)?(pii|phi|pci|sensitive|confidential)$/i;
const CLASS_KEY = /^(?:tags|sensitivity|(?:data_)?classification)$/i;

/** `layers` go from the most general to the node's own. `groups` gives a group's owner. */
export function notesOf(
  layers: readonly Fields[],
  groups: ReadonlyMap<string, unknown>,
  describe = (text: string): string => text,
): DatasetNotes {
  const all = layers.flatMap(withConfig);
  const last = (pick: (layer: Fields) => string | undefined): string | undefined => all.map(pick).findLast(Boolean);
  const group = last(({ group }) => textIn(group));
  const owner =
    last(({ owner, meta }) => ownerName(owner) ?? ownerName(fieldsOf(meta).owner)) ??
    ownerName(groups.get(group ?? "")) ??
    group;
  const listed = layers.at(-1)?.columns;
  const columns = (Array.isArray(listed) ? listed : Object.values(fieldsOf(listed))).map(fieldsOf).flatMap((column) => {
    const [name, notes] = [textIn(column.name), plainNotes(withConfig(column), describe)];
    return name !== undefined && (notes.tags || notes.description) ? [[name, notes] as const] : [];
  });
  return {
    owner: owner && redact(owner),
    ...plainNotes(all, describe),
    columns: columns.length > 0 ? columns : undefined,
  };
}

/** Newer versions of dbt keep under `config` what older ones kept beside it. */
function withConfig(fields: Fields): Fields[] {
  return [fields, fieldsOf(fields.config)];
}

function plainNotes(layers: readonly Fields[], describe: (text: string) => string): ColumnNotes {
  const description = layers.map((layer) => textIn(layer.description)).findLast(Boolean);
  const meta = Object.entries<unknown>(Object.assign({}, ...layers.map((layer) => fieldsOf(layer.meta))));
  const tags = unique([...layers.flatMap((layer) => textsIn(layer.tags)), ...meta.flatMap(metaTags)]);
  return { description: description && redact(describe(description)).trim(), tags: tags.length > 0 ? tags : undefined };
}

function metaTags([key, value]: [string, unknown]): string[] {
  if (CLASS_KEY.test(key)) return textsIn(value);
  const tag = SENSITIVE_KEY.exec(key)?.[1];
  return tag && value && !/^(?:no|false|none|n|off)$/i.test(String(value)) ? [tag.toLowerCase()] : [];
}

function ownerName(owner: unknown): string | undefined {
  const [first] = listOf(owner);
  return textIn(first) ?? textIn(fieldsOf(first).name) ?? textsIn(fieldsOf(first).email)[0];
}
