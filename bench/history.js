// Times `lineage import` on a generated Snowflake history, beside csv-parse reading the same file.
// Usage: node bench/history.js [ROWS=1000000] [SHAPES=5000]

import { spawnSync } from "node:child_process";
import { closeSync, createReadStream, mkdtempSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { parse } from "csv-parse";
import { seeded } from "./random.js";

const [rows = 1_000_000, shapes = 5000] = process.argv.slice(2).map(Number);
const HEADER =
  "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,QUERY_TYPE,SESSION_ID,USER_NAME,ROLE_NAME,WAREHOUSE_NAME,QUERY_TAG,EXECUTION_STATUS,START_TIME,END_TIME";

const random = seeded(1);

/** A third of the shapes write, and the rest only read. */
function statement(shape) {
  const tables = Math.ceil(shapes / 5);
  const [left, right] = [shape % tables, (shape * 7 + 1) % tables];
  const ids = Array.from({ length: 1 + random(6) }, () => random(1e6)).join(", ");
  const query = `SELECT a.account_id, b.region, sum(a.amount_${shape}) * ${random(100)}.5 AS total
FROM staging.facts_${left} a JOIN staging.facts_${right} b ON b.id = a.parent_id
WHERE a.day >= '2026-${10 + random(3)}-${10 + random(18)}' AND a.owner = 'user${random(1e5)}@example.com' AND b.id IN (${ids})
GROUP BY 1, 2`;
  return shape % 3 === 0 ? `INSERT INTO marts.totals_${shape % 997} (account_id, region, total)\n${query}` : query;
}

function generate(path) {
  const file = openSync(path, "w");
  let text = `${HEADER}\n`;
  for (let row = rows - 1; row >= 0; row--) {
    const time = new Date(Date.UTC(2026, 10, 1) + row * 2000).toISOString().replace("T", " ").replace("Z", " +0000");
    const session = 18245308912340000n + BigInt(Math.floor(row / 400) * 20 + random(20));
    const sql = statement(shapes >= rows ? row : random(shapes));
    const id = `01b82c76-0002-7d1e-0000-${row.toString(16).padStart(12, "0")}`;
    text += `${id},"${sql}",DW,PUBLIC,SELECT,${session},USER_${session % 50n},ANALYST,MAIN_WH,,SUCCESS,${time},${time}\n`;
    if (text.length < 1 << 20 && row > 0) continue;
    writeSync(file, text);
    text = "";
  }
  closeSync(file);
}

async function seconds(run) {
  const started = performance.now();
  await run();
  return (performance.now() - started) / 1000;
}

const folder = mkdtempSync(join(tmpdir(), "lineage-bench-"));
try {
  const log = join(folder, "history.csv");
  generate(log);
  const baseline = await seconds(() => finished(createReadStream(log).pipe(parse()).resume()));
  const reportMemory = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
  const command = ["--import", reportMemory, new URL("../bin/lineage.js", import.meta.url).pathname, "import", log];
  let result;
  const own = await seconds(() => {
    result = spawnSync(process.execPath, command, { cwd: folder, encoding: "utf8" });
  });
  if (result.status !== 0) throw new Error(result.stderr);
  const megabytes = (path) => Math.round(statSync(path).size / 1e6);
  console.log(result.stdout);
  console.log(`${rows} rows, ${shapes} shapes, ${megabytes(log)} MB`);
  console.log(`csv-parse ${baseline.toFixed(1)} s, import ${own.toFixed(1)} s: ${(own / baseline).toFixed(2)}x`);
  console.log(
    `peak memory ${Math.round(Number(result.stderr) / 1024)} MB, store ${megabytes(join(folder, ".lineage/lineage.db"))} MB`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
