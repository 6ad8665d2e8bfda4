// What a step does. Code classes a step by these traits, and never by the `kind` that users see.

interface ActionTraits {
  /** It makes the dataset afresh: `CREATE TABLE t AS …`. */
  readonly creates?: true;
  /** It says what the dataset is, and so does not depend on the columns that it had: `ALTER TABLE t …`. */
  readonly defines?: true;
  /** It adds, corrects or removes some rows of a table that exists: `UPDATE t SET …`. */
  readonly changesRows?: true;
  /** A star in it goes by position, and not by name: `INSERT INTO t SELECT * …`. */
  readonly fillsByPosition?: true;
  /** It need not give every column a value: `INSERT INTO t (a) …`. */
  readonly mayLeaveColumnsOut?: true;
}

const TRAITS = {
  "create table": { creates: true, defines: true },
  "create view": { creates: true, defines: true },
  alter: { defines: true },
  rename: { defines: true },
  swap: { defines: true },
  insert: { changesRows: true, fillsByPosition: true, mayLeaveColumnsOut: true },
  merge: { changesRows: true, fillsByPosition: true, mayLeaveColumnsOut: true },
  update: { changesRows: true, mayLeaveColumnsOut: true },
  delete: { changesRows: true, mayLeaveColumnsOut: true },
  truncate: {},
  /** A bare SELECT. Also dbt's tests, analyses and ephemeral models. */
  select: {},
  /** `COPY t TO 'file'` */
  export: {},
  call: {},
  /** SQL that is put together as it runs. */
  execute: {},
  /** A read into a variable or a condition: `SET @n = (SELECT …)`. */
  read: {},
  /** SQL that could not be read in full. */
  unread: { mayLeaveColumnsOut: true },
  /** dbt's nodes of these types. */
  snapshot: {},
  seed: {},
  exposure: {},
  /** A hand-written step. */
  declared: {},
  /** A script's run, from `lineage-records/`. */
  recorded: {},
  /** Another tool's OpenLineage job. */
  reported: {},
} as const satisfies Record<string, ActionTraits>;

export type Action = keyof typeof TRAITS;

export const ACTIONS: Readonly<Record<Action, ActionTraits>> = TRAITS;

export function isAction(word: string): word is Action {
  return Object.hasOwn(ACTIONS, word);
}
