// A warehouse's repository: domains of raw tables, staging views, joins, marts and reports, with a few loose ends.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { seeded } from "./random.js";

const words = (text) => text.split(" ");
const THINGS = words("order payment invoice account session ticket shipment refund product campaign device contract");
const MEASURES = words("amount price tax discount cost quantity weight duration score balance revenue margin fee");
const LABELS = words("status region channel currency segment plan country source category tier language owner");
const MANNERS = words("gross net billed open first last planned local");
/** Of each 100 datasets, which make a domain. */
const LAYERS = { raw: 12, staging: 12, core: 48, marts: 20, reports: 8 };

class Domain {
  constructor(number, random, neighbours) {
    Object.assign(this, { name: `d${number}`, random, neighbours, made: {} });
  }

  *statements() {
    for (const [layer, count] of Object.entries(LAYERS)) {
      this.made[layer] = [];
      for (let at = 0; at < count; at++) {
        const name = `${this.name}_${layer}.${this.random.pick(THINGS)}_${at}`;
        const { sql, ...columns } = this[layer](name, at);
        this.made[layer].push({ name, ...columns });
        yield { name, sql: `${sql};\n` };
      }
    }
  }

  /** One in twenty comes from an earlier domain. */
  source(...layers) {
    const { below, pick } = this.random;
    const from = this.neighbours.length > 0 && below(20) === 0 ? pick(this.neighbours) : this;
    return pick(layers.flatMap((layer) => from.made[layer]));
  }

  raw(name, at) {
    const { below, some, pick } = this.random;
    const measures = some(MEASURES, 6 + below(7)).map((word) => `${pick(MANNERS)}_${word}`);
    const labels = [...some(LABELS, 6 + below(6)), ...(at === 0 ? ["email"] : [])];
    const columns = ["id bigint PRIMARY KEY", "account_id bigint", "created_at timestamp NOT NULL"].concat(
      measures.map((column) => `${column} numeric(12, 2)`),
      labels.map((column) => `${column} varchar(80)`),
    );
    const load = at === 1 ? `;\nCOPY ${name} FROM '/drop/${name}.csv' CSV HEADER` : "";
    return { measures, labels, sql: `CREATE TABLE ${name} (\n  ${columns.join(",\n  ")}\n)${load}` };
  }

  staging(name, at) {
    const { name: table, measures, labels } = this.made.raw[at];
    const items = ["id", "account_id", "created_at"].concat(
      measures.map((column) => `coalesce(${column}, 0) / 100.0 AS ${column}`),
      labels.map((column, place) => (place % 3 === 0 ? `lower(trim(${column})) AS ${column}` : column)),
    );
    const query = `SELECT\n  ${items.join(",\n  ")}\nFROM ${table}\nWHERE created_at >= '2020-01-01'`;
    return { measures, labels, sql: `-- Cleans ${table}.\nCREATE OR REPLACE VIEW ${name} AS\n${query}` };
  }

  core(name) {
    const { pick, some } = this.random;
    const [left, right, side] = [this.source("staging", "core"), this.source("staging"), this.source("staging")];
    const [kept, keptLabels] = [some(left.measures, 12), some(left.labels, 10)];
    const added = right.measures.filter((column) => !kept.includes(column)).slice(0, 9);
    const addedLabels = right.labels.filter((column) => !keptLabels.includes(column));
    const items = ["l.id", "l.account_id", "l.created_at"].concat(
      kept.map((column, at) => (at % 2 === 0 ? `l.${column}` : `l.${column} - coalesce(t.total, 0) AS ${column}`)),
      added.map(
        (column) =>
          `CASE WHEN r.${pick(right.labels)} = 'active' THEN r.${column} * l.${pick(kept)} ELSE 0 END AS ${column}`,
      ),
      keptLabels.map((column) => `l.${column}`),
      addedLabels.map((column) => `r.${column}`),
    );
    const [measures, labels] = [
      [...kept, ...added],
      [...keptLabels, ...addedLabels],
    ];
    const keys = ["id", "account_id", "created_at"];
    const listed = (columns, indent = "    ") => columns.join(`,\n${indent}`);
    const tidied = [
      ...keys,
      ...measures.map((column, at) => (at % 3 === 0 ? `round(cast(${column} AS numeric), 2) AS ${column}` : column)),
      ...labels.map((column, at) => (at % 3 === 0 ? `coalesce(${column}, 'unknown') AS ${column}` : column)),
    ];
    const sql = `-- One row for each row of ${left.name}, with the latest of ${right.name} for its account.
-- Totals leave out what is not paid or open.
CREATE TABLE ${name} AS
WITH base AS (
  SELECT
    ${listed([...keys, ...kept, ...keptLabels])}
  FROM ${left.name}
  WHERE created_at >= current_date - interval '3 years'
), latest AS (
  SELECT *, row_number() OVER (PARTITION BY account_id ORDER BY created_at DESC) AS recency
  FROM ${right.name}
), totals AS (
  SELECT account_id, sum(${pick(side.measures)}) AS total, count(*) AS events
  FROM ${side.name}
  WHERE ${pick(side.labels)} IN ('paid', 'open')
  GROUP BY account_id
), joined AS (
  SELECT
    ${listed(items)}
  FROM base AS l
  JOIN latest AS r ON r.account_id = l.account_id AND r.recency = 1
  LEFT JOIN totals AS t ON t.account_id = l.account_id
), tidied AS (
  SELECT
    ${listed(tidied)}
  FROM joined
)
SELECT
  ${listed([...keys, ...measures, ...labels], "  ")}
FROM tidied`;
    return { measures, labels, sql };
  }

  marts(name, at) {
    const { some, pick } = this.random;
    const from = this.source("core");
    const [measures, labels] = [some(from.measures, 18), some(from.labels, 8)];
    const items = ["date_trunc('month', f.created_at) AS month"].concat(
      labels.map((column) => `f.${column}`),
      measures.map(
        (column) =>
          `sum(CASE WHEN f.${pick(from.labels)} <> 'test' THEN f.${column} END) / nullif(sum(f.${pick(measures)}), 0) AS ${column}`,
      ),
    );
    const lookup = at === 0 ? `\nJOIN ${this.name}_sheets.targets AS g ON g.account_id = f.account_id` : "";
    const keys = ["1", ...labels.map((column) => `f.${column}`)].join(", ");
    const query = `SELECT\n  ${items.join(",\n  ")}\nFROM ${from.name} AS f${lookup}\nGROUP BY ${keys}`;
    return { measures, labels, sql: `CREATE TABLE ${name} AS\n${query}` };
  }

  reports(name, at) {
    const from = this.source("marts");
    const measure = this.random.pick(from.measures);
    const query = `SELECT m.*, rank() OVER (PARTITION BY month ORDER BY ${measure} DESC) AS place\nFROM ${from.name} AS m`;
    const copy = at === 0 ? `;\nCOPY (SELECT * FROM ${name}) TO '/exports/${name}.csv' CSV` : "";
    return { sql: `CREATE OR REPLACE VIEW ${name} AS\n${query}\nWHERE month >= '2025-01-01'${copy}` };
  }
}

/** `datasets` is a multiple of 100. Each has about 50 edges. Gives the names that it made. */
export function writeWarehouse(folder, datasets, { seed = 1, datasetsInFile = 1 } = {}) {
  const random = seeded(seed);
  const domains = [];
  const names = [];
  while (domains.length < datasets / 100) {
    const domain = new Domain(domains.length, random, domains.slice(0, 20));
    const all = [...domain.statements()];
    for (let at = 0; at < all.length; at += datasetsInFile) {
      const path = join(folder, "models", domain.name, `${all[at].name.replace(".", "/")}.sql`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(
        path,
        all
          .slice(at, at + datasetsInFile)
          .map(({ sql }) => sql)
          .join("\n"),
      );
    }
    domains.push(domain);
    names.push(...all.map(({ name }) => name));
  }
  const tagged = domains
    .filter((_, at) => at % 10 === 9)
    .map(({ made }) => `  ${made.raw[0].name}: { owner: growth, columns: { email: { tags: [pii] } } }\n`);
  writeFileSync(join(folder, "lineage.yaml"), `dialect: postgres\nsources: ["*_raw.*"]\ndatasets:\n${tagged.join("")}`);
  return names;
}
