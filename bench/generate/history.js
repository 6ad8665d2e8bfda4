// A Snowflake query history, newest first and with varied literals.

import { closeSync, openSync, writeSync } from "node:fs";
import { seeded } from "./random.js";

const HEADER =
  "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,QUERY_TYPE,SESSION_ID,USER_NAME,ROLE_NAME,WAREHOUSE_NAME,QUERY_TAG,EXECUTION_STATUS,START_TIME,END_TIME";

/** A third of the shapes write, and the rest only read. */
function statement(shape, shapes, random) {
  const tables = Math.ceil(shapes / 5);
  const [left, right] = [shape % tables, (shape * 7 + 1) % tables];
  const ids = Array.from({ length: 1 + random(6) }, () => random(1e6)).join(", ");
  const query = `SELECT a.account_id, b.region, sum(a.amount_${shape}) * ${random(100)}.5 AS total
FROM staging.facts_${left} a JOIN staging.facts_${right} b ON b.id = a.parent_id
WHERE a.day >= '2026-${10 + random(3)}-${10 + random(18)}' AND a.owner = 'user${random(1e5)}@example.com' AND b.id IN (${ids})
GROUP BY 1, 2`;
  return shape % 3 === 0 ? `INSERT INTO marts.totals_${shape % 997} (account_id, region, total)\n${query}` : query;
}

export function writeHistory(path, rows, shapes, seed = 1) {
  const random = seeded(seed).below;
  const file = openSync(path, "w");
  let text = `${HEADER}\n`;
  for (let row = rows - 1; row >= 0; row--) {
    const time = new Date(Date.UTC(2026, 10, 1) + row * 2000).toISOString().replace("T", " ").replace("Z", " +0000");
    const session = 18245308912340000n + BigInt(Math.floor(row / 400) * 20 + random(20));
    const sql = statement(shapes >= rows ? row : random(shapes), shapes, random);
    const id = `01b82c76-0002-7d1e-0000-${row.toString(16).padStart(12, "0")}`;
    text += `${id},"${sql}",DW,PUBLIC,SELECT,${session},USER_${session % 50n},ANALYST,MAIN_WH,,SUCCESS,${time},${time}\n`;
    if (text.length < 1 << 20 && row > 0) continue;
    writeSync(file, text);
    text = "";
  }
  closeSync(file);
}
