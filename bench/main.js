// Times every command and the library, on small and large inputs, beside the peers.
// Usage: npm run bench -- [FOLDER... --dialect D] [--only repositories,history,store] [--python PATH]

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { analyze, openGraph } from "../dist/index.js";
import { writeHistory } from "./generate/history.js";
import { writeWarehouse } from "./generate/warehouse.js";
import { heading, here, lineage, nodeStartUp, ratio, row, SCRATCH, timed } from "./measure.js";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    dialect: { type: "string", default: "ansi" },
    only: { type: "string" },
    python: { type: "string", default: "python3" },
  },
});
const hasSqlglot = spawnSync(options.python, ["-c", "import sqlglot"]).status === 0;
/** It takes minutes on more. */
const MOST_FILES_FOR_SQLGLOT = 3000;
const OUT = join(SCRATCH, "out");

const megabytesOf = (path) => `${Math.round(statSync(path).size / 1e6)} MB`;
const storeIn = (cwd) => join(cwd, ".lineage/lineage.db");
const emptied = (cwd) => () => rmSync(join(cwd, ".lineage"), { recursive: true, force: true });

function folder(name) {
  mkdirSync(join(SCRATCH, name));
  return join(SCRATCH, name);
}

/** The two take turns, so that a busy moment falls on both. */
function scanBesidePeers(cwd, path, dialect) {
  const turns = Array.from({ length: 3 }, () => ({
    ours: lineage(["scan", path, "--dialect", dialect], { cwd, runs: 1, before: emptied(cwd) }),
    theirs: timed([here("peers/flowscope.js"), path, dialect], { cwd, runs: 1 }),
  }));
  const [ours, theirs] = ["ours", "theirs"].map(
    (side) => turns.map((turn) => turn[side]).sort((a, b) => a.seconds - b.seconds)[1],
  );
  row("scan", ours, `${ratio(ours.seconds / theirs.seconds, "FlowScope")}, store ${megabytesOf(storeIn(cwd))}`);
  row("FlowScope, analysing only", theirs, theirs.stdout.trim());
  if (hasSqlglot && Number(/of (\d+)/.exec(theirs.stdout)[1]) <= MOST_FILES_FOR_SQLGLOT) {
    const sqlglot = timed([here("peers/sqlglot_lineage.py"), path, dialect], { cwd, runs: 1, program: options.python });
    row(
      "sqlglot, analysing only",
      sqlglot,
      `${ratio(sqlglot.seconds / ours.seconds, "scan")}, ${sqlglot.stdout.trim()}`,
    );
  }
  row("scan, with no change", lineage(["scan"], { cwd }));
  return ours;
}

/** For each direction, the dataset among some spread through the graph whose walk is nearest to 300 results. */
function subjects(cwd) {
  const graph = openGraph({ cwd });
  const { datasets } = graph.stream();
  const spread = datasets.filter((_, at) => at % Math.ceil(datasets.length / 400) === 0);
  const ends = spread.flatMap(({ name, columns }) => [
    name,
    ...columns.slice(0, 2).map((column) => `${name}.${column}`),
  ]);
  const [upstream, downstream] = ["upstream", "downstream"].map((direction) => {
    const sized = ends.flatMap((name) => {
      try {
        const { nodes, truncated } = graph[direction](name, { depth: 12, rows: true });
        return truncated ? [] : [{ name, size: nodes.length }];
      } catch {
        return [];
      }
    });
    return sized.sort((a, b) => Math.abs(a.size - 300) - Math.abs(b.size - 300))[0];
  });
  graph.close();
  return { upstream, downstream };
}

function questions(cwd) {
  const { upstream, downstream } = subjects(cwd);
  const startUp = nodeStartUp();
  row("node -e 0", { seconds: startUp });
  const asked = [
    [
      `upstream, ${upstream.size} results`,
      ["upstream", upstream.name, "--rows"],
      (graph) => graph.upstream(upstream.name, { rows: true }),
    ],
    [
      `downstream, ${downstream.size} results`,
      ["downstream", downstream.name],
      (graph) => graph.downstream(downstream.name),
    ],
    ["impact", ["impact", downstream.name], (graph) => graph.impact(downstream.name)],
    ["gaps", ["gaps"], (graph) => graph.gapReport()],
    ["unused", ["unused"], (graph) => graph.unused()],
    ["sensitive", ["sensitive"], (graph) => graph.sensitive()],
    ["routes", ["routes"], (graph) => graph.routes()],
    ["coverage", ["coverage"], (graph) => graph.coverage(undefined, 15)],
  ];
  for (const [label, args, ask] of asked) {
    const result = lineage(args, { cwd, runs: 5 });
    const started = performance.now();
    const graph = openGraph({ cwd });
    ask(graph);
    graph.close();
    const library = `library ${Math.round(performance.now() - started)} ms`;
    row(label, result, `${ratio(result.seconds / startUp, "start-up")}, ${library}`);
  }
}

/** Gives the times of those that should grow with the graph. */
function exported(cwd, formats, runs) {
  return Object.fromEntries(
    formats.map((format) => {
      const result = lineage(["export", "--format", format, "--out", OUT], { cwd, runs });
      row(`export --format ${format}`, result, megabytesOf(OUT));
      return [`export --format ${format}`, result];
    }),
  );
}

function growth(small, large) {
  heading("Ten times the input");
  for (const [label, result] of Object.entries(large))
    row(label, result, ratio(result.seconds / small[label].seconds, "the smaller"));
}

function repository(files) {
  heading(`A repository of ${files.toLocaleString("en")} files`);
  const cwd = folder(`repository-${files}`);
  const names = writeWarehouse(cwd, files);
  const scan = scanBesidePeers(cwd, ".", "postgres");
  const name = names[(files >> 1) + 30];
  const path = join(cwd, "models", name.split("_")[0], `${name.replace(".", "/")}.sql`);
  // Otherwise git would pack its objects in the background, during the next timings.
  const settings = ["gc.auto=0", "maintenance.auto=false", "user.name=a", "user.email=a@example.com"];
  const git = (...args) => execFileSync("git", [...settings.flatMap((pair) => ["-c", pair]), ...args], { cwd });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    git(...args);
  const original = readFileSync(path, "utf8");
  let edits = 0;
  const EDITS = {
    "changing a filter": () => original.replace("3 years", `${4 + edits++} years`),
    "adding a column": () => original.replace(/\nFROM tidied/, `, id + 1 AS added_${edits++}$&`),
  };
  for (const [label, edited] of Object.entries(EDITS)) {
    const rescan = lineage(["scan"], { cwd, runs: 5, before: () => writeFileSync(path, edited()) });
    row(`scan, after ${label}`, rescan, ratio(rescan.seconds / scan.seconds, "the full scan"));
  }
  row("diff", lineage(["diff", "HEAD"], { cwd, runs: 1 }));
  row("check", lineage(["check"], { cwd }));
  questions(cwd);
  const started = performance.now();
  for (let count = 0; count < 1000; count++) analyze(original, { dialect: "postgres" });
  row("analyze, one file", { seconds: (performance.now() - started) / 1e6 });
  return { scan, ...exported(cwd, ["json", "csv", "markdown", "mermaid", "dot", "openlineage", "html"], 3) };
}

function history(rows, shapes) {
  heading(`A history of ${rows.toLocaleString("en")} rows, with ${shapes.toLocaleString("en")} distinct queries`);
  const cwd = folder(`history-${rows}-${shapes}`);
  writeHistory(join(cwd, "history.csv"), rows, shapes);
  const parsed = timed([here("peers/csv-parse.js"), "history.csv"], { cwd, runs: 1 });
  const result = lineage(["import", "history.csv"], { cwd, runs: 1 });
  row("csv-parse, reading only", parsed, megabytesOf(join(cwd, "history.csv")));
  row("import", result, `${ratio(result.seconds / parsed.seconds, "csv-parse")}, store ${megabytesOf(storeIn(cwd))}`);
  rmSync(cwd, { recursive: true });
  return result;
}

function store(datasets, asksQuestions) {
  heading(`A store of ${datasets.toLocaleString("en")} datasets`);
  const cwd = folder(`store-${datasets}`);
  writeWarehouse(cwd, datasets, { seed: 2, datasetsInFile: 10 });
  const scan = lineage(["scan"], { cwd, runs: 1 });
  row("scan", scan, `store ${megabytesOf(storeIn(cwd))}`);
  const times = { scan, ...exported(cwd, ["json", "csv"], 1) };
  const edges = spawnSync("wc", ["-l", OUT], { encoding: "utf8" }).stdout;
  console.log(`  ${(Number.parseInt(edges, 10) - 1).toLocaleString("en")} edges`);
  if (asksQuestions) questions(cwd);
  return times;
}

const SECTIONS = {
  repositories: () => growth(repository(1000), repository(10_000)),
  history() {
    const [small, large] = [history(100_000, 5000), history(1_000_000, 5000)];
    const [few, many] = [history(10_000, 10_000), history(100_000, 100_000)];
    growth({ import: small, "import, all distinct": few }, { import: large, "import, all distinct": many });
  },
  store: () => growth(store(11_000, false), store(110_000, true)),
};

for (const path of folders) {
  heading(path);
  const cwd = folder(`real-${folders.indexOf(path)}`);
  scanBesidePeers(cwd, resolve(process.env.INIT_CWD ?? ".", path), options.dialect);
  questions(cwd);
}
for (const name of options.only?.split(",") ?? (folders.length > 0 ? [] : Object.keys(SECTIONS))) SECTIONS[name]();
