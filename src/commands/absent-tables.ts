// Where two folders each create `stg` and a change deletes one, that folder's readers would fall to the other `stg`, and
// nothing would seem to break. So `diff` tells each version of the tables that only the other has.

import { meaningOf, writtenKey } from "../model/bound-keys.ts";
import { groupBy } from "../model/collections.ts";
import { UNKNOWN_COLUMNS } from "../model/dataset.ts";
import { digest } from "../model/digest.ts";
import { enclosing } from "../model/folders.ts";
import type { ComparedGraph } from "../model/graph-reader.ts";
import { type InputFacts, NO_FACTS, type Resource } from "../model/input.ts";
import { lastPart } from "../model/names.ts";
import type { Source } from "../sources/source.ts";

type Scripts = ReturnType<ComparedGraph["scripts"]>;

interface Created {
  readonly file: string;
  readonly key: string;
  readonly name: string;
  readonly model: Resource | undefined;
}

/** A source of the tables that share their name with another in `other`, and that `own` lacks. Undefined where there are none. */
export function absentTables(own: Scripts, other: Scripts): Source | undefined {
  const [present, all] = [createdIn(own), createdIn(other)];
  const absent = [...all].flatMap(([name, namesakes]) =>
    namesakes.filter(({ key, model }) => {
      const scope = meaningOf(key)?.scope;
      const rest = present.get(name) ?? [];
      if (scope !== undefined) return !rest.some(({ file }) => enclosing(file).includes(scope));
      const isRival = (table: Created): boolean => table.model?.folder !== model?.folder;
      return model && namesakes.some(isRival) && rest.every(isRival);
    }),
  );
  if (absent.length === 0) return undefined;
  const inputs = absent.map((table) => {
    const facts = factsOf(table);
    const path = `${table.file} (${table.name}, in the other version)`;
    return { path, kind: "imported", fingerprint: () => digest(facts), read: () => ({ facts, steps: [] }) } as const;
  });
  return { name: "absent tables", plan: () => ({ inputs }) };
}

/** By the last part of their names. */
function createdIn(scripts: Scripts): Map<string, Created[]> {
  const tables = scripts.flatMap(({ file, facts }) => {
    const created = new Set(facts.events.flatMap(({ kind, dataset }) => (kind === "create" ? dataset : [])));
    return facts.datasets
      .filter(({ key }) => created.has(key))
      .map(({ key, name }) => ({ file, key, name, model: facts.resources?.find((model) => model.key === key) }));
  });
  return groupBy(tables, ({ key, model }) => lastPart(model?.home?.key ?? writtenKey(key)));
}

function factsOf({ file, key, name, model }: Created): InputFacts {
  return {
    ...NO_FACTS,
    absentFrom: file,
    datasets: [{ key, name, kind: "table", columns: [] }],
    events: [{ kind: "create", dataset: key, columns: UNKNOWN_COLUMNS, temporary: false }],
    resources: model && [model],
  };
}
