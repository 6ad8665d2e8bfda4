// Asks PostgreSQL, in process, what a query's names mean: the query becomes a view, whose stored tree is read.

import { emptyPostgres } from "../../support/postgres.ts";
import { readTree, walk } from "./node-tree.ts";
import { lineageOf } from "./tree-lineage.ts";

const UNQUALIFIED = /^(?:\*|\w+(?![\w.]))/;

/** `schema` maps each table to its columns, which are all integers. */
export async function openBinder(schema) {
  const db = await emptyPostgres();
  const rows = async (sql) => (await db.query(sql)).rows;
  const relations = new Map();
  for (const [name, columns] of Object.entries(schema)) {
    await db.exec(`CREATE TABLE ${name} (${columns.map((column) => `${column} int`)})`);
    const [{ oid }] = await rows(`SELECT '${name}'::regclass::oid::text AS oid`);
    relations.set(oid, { name, columns: [null, ...columns] });
  }

  // After JOIN … USING (x), `x` and `a.x` give the same Var and differ only in the source text.
  // A stored tree has no text positions; the same tree printed by debug_print_parse has them.
  async function bareVars(root, query) {
    const vars = [];
    let merges = false;
    walk(root, (node) => {
      if (node.tag === "VAR") vars.push(node);
      if (Number(node.joinmergedcols) > 0) merges = true;
    });
    if (!merges) return new Set();

    const prepare = `PREPARE probe AS ${query}`;
    let dump = "";
    await db.exec("SET client_min_messages = log; SET debug_pretty_print = off; SET debug_print_parse = on");
    await db.exec(prepare, {
      onNotice(notice) {
        dump = notice.detail ?? dump;
      },
    });
    await db.exec("RESET debug_print_parse; RESET client_min_messages; DEALLOCATE probe");
    const offsets = [...dump.matchAll(/\{VAR\s[^}]*:location\s+(-?\d+)/g)].map((match) => Number(match[1]));
    if (offsets.length !== vars.length) throw new Error("The printed and the stored tree differ");
    return new Set(vars.filter((_, at) => offsets[at] >= 0 && UNQUALIFIED.test(prepare.slice(offsets[at]))));
  }

  /** `{ reads, uses, outputs }`, where each output is `{ name, must, may }`. Throws if PostgreSQL refuses the query. */
  async function bind(query) {
    const [, { rows: rules }, { rows: names }] = await db.exec(`
      CREATE VIEW probe AS ${query};
      SELECT ev_action::text AS tree FROM pg_rewrite WHERE ev_class = 'probe'::regclass;
      SELECT attname FROM pg_attribute WHERE attrelid = 'probe'::regclass ORDER BY attnum;
      DROP VIEW probe`);
    const [root] = readTree(rules[0].tree);
    const { reads, uses, outputs } = lineageOf(root, relations, await bareVars(root, query));
    return { reads, uses, outputs: outputs.map((output, at) => ({ name: names[at].attname, ...output })) };
  }

  return { bind, close: () => db.close() };
}
