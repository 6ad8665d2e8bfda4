// One change to a project: to a definition, or to the values that are loaded.

import { randomValues } from "./projects.ts";
import { COLUMN_NAMES, item, namesOf } from "./queries.ts";

/** Each gives `{ label, apply }`. `apply` also works on the project with other statements left out. */
export function schemaChange(dice, project) {
  const all = [...project.schema, ...project.jobs].filter((statement) => statement.items);
  const definition = dice.pick(all);
  const { name, kind, items } = definition;
  const chosen = dice.pick(items.filter(({ value, type }) => value ?? type));
  const [column] = chosen?.names ?? [];
  // A name that another table has can make a bare name ambiguous.
  const newName =
    dice.pick(["renamed", dice.pick(COLUMN_NAMES.filter((other) => !namesOf(definition).includes(other)))]) ??
    "renamed";
  const spelled = (as) => (chosen.type ? { sql: `${as} ${chosen.type}` } : item(chosen.value, as));
  const place = dice.below(items.length + 1);
  const added = { sql: kind === "table" ? `${newName} int` : `1 AS ${newName}` };
  const change = dice.pick([
    ...(chosen && items.length > 1 ? Array(4).fill("drop column") : []),
    ...(chosen ? Array(4).fill("rename column") : []),
    "drop table",
    "rename table",
    "add column",
  ]);
  const [edited, migration] = {
    "drop column": () => [
      { ...definition, items: items.filter((other) => other !== chosen) },
      `ALTER TABLE ${name} DROP COLUMN ${column}`,
    ],
    "rename column": () => [
      { ...definition, items: items.map((other) => (other === chosen ? spelled(newName) : other)) },
      `ALTER TABLE ${name} RENAME COLUMN ${column} TO ${newName}`,
    ],
    "drop table": () => [definition.start.startsWith(" ") ? " " : undefined, `DROP TABLE ${name}`],
    "rename table": () => [
      { ...definition, name: `${name}_v2` },
      `ALTER TABLE ${name} RENAME TO ${name.split(".").at(-1)}_v2`,
    ],
    "add column": () => [
      { ...definition, items: items.toSpliced(place, 0, added) },
      `ALTER TABLE ${name} ADD COLUMN ${newName} int`,
    ],
  }[change]();
  const migrates = kind === "table" && dice.chance(40);
  const edit = (statements) =>
    statements.map((statement) => (statement === definition && !migrates ? edited : statement));
  // The loader is outside the project, and keeps up with it.
  const followed = (load) => ({
    ...load,
    name: load.name === name && change === "rename table" ? `${name}_v2` : load.name,
    values:
      change === "rename column" && [load.name, load.family].includes(name)
        ? { ...load.values, [newName]: load.values[column] }
        : load.values,
  });
  const subject = change.endsWith("table") ? name : `${name}.${change === "add column" ? newName : column}`;
  return {
    change,
    label: `${change} ${subject}${change === "rename column" ? ` to ${newName}` : ""}, by ${migrates ? "a migration" : "an edit"}`,
    apply: ({ schema, jobs, loads, sources, layout }) => ({
      schema: [...edit(schema), ...(migrates ? [migration] : [])],
      jobs: edit(jobs),
      loads: loads.map(followed),
      sources: [...sources, ...(change === "rename table" && sources.includes(name) ? [`${name}_v2`] : [])],
      layout,
    }),
  };
}

export function valueChange(dice, project) {
  const load = dice.pick(project.loads);
  const column = dice.pick(Object.keys(load.values).filter((name) => !name.startsWith("made")));
  const changed = { ...load, values: { ...load.values, [column]: randomValues(dice, column) } };
  return {
    subject: { dataset: load.name, column },
    label: `change the values of ${load.name}.${column}`,
    apply: (whole) => ({ ...whole, loads: whole.loads.map((other) => (other === load ? changed : other)) }),
  };
}
