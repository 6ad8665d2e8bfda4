// `probe` against pipelines that PostgreSQL really runs, each with one fault or none. docs/accuracy.md has the method.
// `FUZZ_RUNS=5000 FUZZ_SEED=2 npx vitest run test/provenance/probe-oracle.test.ts` searches further.

import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { postgresEngine } from "../../src/provenance/data/postgres.ts";
import { probeIn } from "../../src/provenance/probe/probe.ts";
import { inWorkspace } from "../../src/provenance/workspace.ts";
import { emptyPostgres } from "../support/postgres.ts";
import { project } from "../support/project.ts";
import { generate } from "./faulty-pipelines.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = Number(process.env.FUZZ_RUNS ?? 40);
/** Pipelines that a wider search found to be wrongly cleared. */
const HARD_SEEDS = process.env.FUZZ_RUNS
  ? []
  : [402000241, 402000284, 402000364, 402000527, 403000029, 404000728, 405000594];

/** Builds the pipeline with its fault, and gives the figure with the one that a sound build gives. */
async function build(db, { sources, steps, fault }) {
  const last = steps.at(-1);
  const figure = async () =>
    (await db.query(`SELECT coalesce(sum(${last.value}), 0)::text AS sum FROM ${last.name}`)).rows[0].sum;
  const fresh = `DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${sources}`;
  const sqlOf = (some) => some.map(({ sql }) => sql).join("\n");
  await db.exec(`${fresh} ${fault.change ?? ""} ${sqlOf(steps)}`);
  const sound = await figure();
  const run = steps.map((step, at) => (at === fault.at && fault.broken ? { ...step, sql: fault.broken } : step));
  if (fault.kind === "none") return { run, isWrong: false };
  const [upTo, below] = [run.slice(0, (fault.at ?? -1) + 1), run.slice((fault.at ?? -1) + 1)];
  await db.exec(`${fresh} ${fault.before ?? ""} ${sqlOf(upTo)} ${fault.after ?? ""}`);
  if (fault.change) {
    const above = upTo.slice(0, -1);
    const drops = above.toReversed().map(({ name, isTable }) => `DROP ${isTable ? "TABLE" : "VIEW"} ${name};`);
    await db.exec(`${drops.join(" ")} ${fault.change} ${sqlOf(above)}`);
  }
  await db.exec(sqlOf(below));
  return { run, isWrong: Number(await figure()) !== Number(sound) };
}

function outcomeOf({ findings, unmet }, { kind, blamed }, isWrong) {
  if (findings.length > 0)
    return blamed.includes(findings[0].dataset) ? "named" : kind === "none" ? "FALSE ACCUSATION" : "WRONG STEP";
  return unmet.length > 0 ? "withheld" : isWrong ? "FALSE ASSURANCE" : "cleared";
}

test("probe names the step that has the fault or withholds its verdict, and accuses no healthy pipeline", async () => {
  const db = await emptyPostgres();
  onTestFinished(() => db.close());
  const rowsOf = async (sql) => {
    const { rows } = (await db.exec(sql, { rowMode: "array" })).at(-1);
    return rows.map((cells) => cells.map((cell) => (cell === null ? null : String(cell))));
  };
  // With no cursor and no transaction around each query, a run takes less time.
  const engine = Object.assign(
    postgresEngine(rowsOf, async () => {}),
    { inOwnZone: undefined },
  );
  engine.query = async function* (sql) {
    yield await rowsOf(sql);
  };
  const made = project();
  const counts = {};
  const failures = [];
  for (const seed of [...HARD_SEEDS, ...Array.from({ length: RUNS }, (_, at) => SEED * 1e6 + at)]) {
    const pipeline = generate(seed);
    const { run, isWrong } = await build(db, pipeline);
    rmSync(made.path(".lineage"), { recursive: true, force: true });
    const sql = run.map((step) => step.sql).join("\n");
    const settings = `dialect: postgres\ndata: { env: URL }\nsources: [${pipeline.source}, legacy_rows, customers, refunds]`;
    made.write({ "lineage.yaml": settings, "steps.sql": sql });
    const answer = await inWorkspace({ cwd: made.root }, (workspace) => {
      workspace.data.connect = async () => engine;
      return probeIn(workspace, `${run.at(-1).name}.${run.at(-1).value}`, {});
    });
    const outcome = outcomeOf(answer, pipeline.fault, isWrong);
    const label = `${pipeline.fault.kind}${isWrong || pipeline.fault.kind === "none" ? "" : " (figure unchanged)"}: ${outcome}`;
    counts[label] = (counts[label] ?? 0) + 1;
    if (outcome === outcome.toUpperCase())
      failures.push({ seed, outcome, fault: pipeline.fault, sql, findings: answer.findings });
  }
  if (process.env.FUZZ_RUNS) console.info(JSON.stringify(counts));
  expect(failures).toEqual([]);
  const withheld = Object.entries(counts).reduce(
    (sum, [label, count]) => sum + (label.endsWith("withheld") ? count : 0),
    0,
  );
  expect(withheld).toBeLessThanOrEqual(Math.max(RUNS * 0.05, 4));
}, 3_600_000);
