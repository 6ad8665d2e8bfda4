// Times the page on a generated warehouse: writing it, opening it, and drawing selections in Chromium.
// Usage: node bench/page.js [DATASETS=10000] [EDGES=500000]

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "../scripts/browser.js";
import { seeded } from "./generate/random.js";

const [datasets = 10_000, edges = 500_000] = process.argv.slice(2).map(Number);
const COMMAND = fileURLToPath(new URL("../bin/lineage.js", import.meta.url));
const LAYERS = 10;
const HUBS = 5;
const ROUNDS = 5;
const SELECTIONS = 40;
const WIDTH = Math.ceil(datasets / LAYERS);
/** A table has 4 edges for its two joins, and 5 for every 4 columns. */
const COLUMNS = Math.ceil((edges / (datasets - WIDTH) - 4) / 1.25);

const random = seeded(1).below;
const nameOf = (layer, at) => `layer_${layer}.table_${at}`;
const columns = Array.from({ length: COLUMNS }, (_, at) => `measure_${at}`);

/** Each table joins two of the layer before it to one of a few hubs, which so have hundreds of readers each. */
function statement(layer, at) {
  if (layer === 0) return `CREATE TABLE ${nameOf(0, at)} (${columns.map((column) => `${column} int`).join(", ")});`;
  const items = columns.map((column, place) => {
    const other = `b.${columns[random(COLUMNS)]}`;
    return `  ${place % 4 === 0 ? `a.${column} + ${other}` : `${"abh"[random(3)]}.${column}`} AS ${column}`;
  });
  return `CREATE TABLE ${nameOf(layer, at)} AS SELECT
${items.join(",\n")}
FROM ${nameOf(layer - 1, random(WIDTH))} a
JOIN ${nameOf(layer - 1, random(WIDTH))} b ON b.measure_1 = a.measure_2
JOIN ${nameOf(layer - 1, random(HUBS))} h ON h.measure_3 = a.measure_4;`;
}

function generate(folder) {
  writeFileSync(join(folder, "lineage.yaml"), "dialect: postgres\n");
  for (let layer = 0; layer < LAYERS; layer++)
    for (let at = 0; at < WIDTH; at++) writeFileSync(join(folder, `${nameOf(layer, at)}.sql`), statement(layer, at));
}

/** Runs in the page: the time to the frame that shows the selection, and to the verdict on its whole route. */
async function select(fragment) {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const { dataset, column } = Object.fromEntries(new URLSearchParams(fragment));
  const isDrawn = () =>
    document.querySelector(".card.selected")?.dataset.name === dataset &&
    document.querySelector(".row.selected")?.textContent === column;
  const started = performance.now();
  location.hash = fragment;
  while (!isDrawn()) await new Promise((done) => setTimeout(done));
  await frame();
  const drawn = performance.now() - started;
  while (document.querySelector(".verdict.quiet")) await frame();
  return { drawn, traced: performance.now() - started };
}

/** Runs in the page: the time from a change in the search box to the frame that lists its matches. */
async function search(text) {
  const input = document.querySelector(".search input");
  const started = performance.now();
  input.value = text;
  input.dispatchEvent(new Event("input"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}

function report(label, times) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(`${label.padEnd(28)} median ${sorted[sorted.length >> 1]} ms, worst ${sorted.at(-1)} ms`);
}

async function repeated(count, measure) {
  const results = [];
  for (let round = 0; round < count; round++) results.push(await measure(round));
  return results;
}

async function timed(run) {
  const started = performance.now();
  await run();
  return performance.now() - started;
}

const folder = mkdtempSync(join(tmpdir(), "lineage-bench-"));
const lineage = (...args) => execFileSync(process.execPath, [COMMAND, ...args], { cwd: folder, stdio: "ignore" });
const browser = await launch();
try {
  generate(folder);
  lineage("scan");
  const graph = (await import("../dist/index.js")).openGraph({ cwd: folder });
  const whole = graph.extract();
  console.log(`${whole.datasets.length} datasets, ${[...whole.edges].length} edges, ${whole.gaps.length} gaps`);
  graph.close();

  const file = join(folder, "page.html");
  report("export", await repeated(ROUNDS, () => timed(() => lineage("export", "--format", "html", "--out", file))));
  console.log(`${"file".padEnd(28)} ${(statSync(file).size / 1e6).toFixed(1)} MB`);

  let page;
  const open = async () => {
    await page?.close();
    page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(pathToFileURL(file).href);
    await page.waitForSelector(".gap-link");
    return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(performance.now()))));
  };
  report("open", await repeated(ROUNDS, open));
  const typed = "table_123.measure_7";
  report("search, each key", await repeated(typed.length, (at) => page.evaluate(search, typed.slice(0, at + 1))));

  const subjects = {
    dataset: () => ({ dataset: nameOf(random(LAYERS), random(WIDTH)) }),
    column: () => ({ dataset: nameOf(random(LAYERS), random(WIDTH)), column: columns[random(COLUMNS)] }),
    hub: (round) => ({ dataset: nameOf(round % (LAYERS - 1), round % HUBS) }),
    "hub's column": (round) => ({ ...subjects.hub(round), column: columns[random(COLUMNS)] }),
  };
  for (const [label, pick] of Object.entries(subjects)) {
    await open();
    const times = await repeated(SELECTIONS, (round) => page.evaluate(select, `${new URLSearchParams(pick(round))}`));
    for (const stage of ["drawn", "traced"])
      report(
        `${label}, ${stage}`,
        times.map((time) => time[stage]),
      );
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
