// An audit by mutation: takes 200 tables and columns out of a repository's graph in turn, and holds what `diff` says of
// each against a plain search of all the files. It then prints 30 mention gaps, picked at random, to be read.
// Usage: node bench/mutations.js FOLDER [SEED]

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "glob";
import { scanInto } from "../dist/commands/scan.js";
import { ACTIONS } from "../dist/model/action.js";
import { getOrAdd, groupBy } from "../dist/model/collections.js";
import { digest } from "../dist/model/digest.js";
import { lastPart } from "../dist/model/names.js";
import { inTemporaryFolder } from "../dist/project/temporary-folder.js";
import { diff } from "../dist/questions/diff/diff.js";
import { classed } from "../dist/questions/diff/verdict.js";
import { findBreaks } from "../dist/questions/impact/breaks.js";
import { walk } from "../dist/questions/walk/walk.js";
import { readingStore } from "../dist/store/reader.js";

const [given, seed = "1"] = process.argv.slice(2);
const root = resolve(given);
const [TABLES, COLUMNS, GAPS] = [60, 140, 30];

const texts = new Map(
  globSync("**", { cwd: root, dot: true, nodir: true, posix: true, ignore: "**/{.git,.lineage}/**" })
    .map((path) => [path, readFileSync(join(root, path), "utf8")])
    .filter(([, text]) => !text.includes("\0")),
);
const wordsOf = new Map([...texts].map(([path, text]) => [path, new Set(text.toLowerCase().match(/\w+/g))]));

/** The same ones for one seed. */
function picked(items, count, keyOf) {
  const ranked = items.map((item) => [digest([seed, keyOf(item)]), item]).sort(([a], [b]) => a.localeCompare(b));
  return ranked.slice(0, count).map(([, item]) => item);
}

/** A reader that answers each question once, with `changes` in place of some of its methods. */
function cached(store, changes = {}) {
  const answers = new Map();
  const remembered = (method, args) => {
    const ask = () =>
      method === "edges"
        ? [...(changes.edges?.() ?? store.edges())]
        : (changes[method] ?? store[method]).apply(store, args);
    const answer = getOrAdd(answers, `${method} ${args.join("\0")}`, ask);
    return Array.isArray(answer) ? [...answer] : answer;
  };
  return new Proxy(
    {},
    {
      get:
        (_, method) =>
        (...args) =>
          remembered(method, args),
    },
  );
}

/** The graph as a scan would leave it if the definition had gone, and no reader had been mended. */
function without(graph, { dataset, column }, definers) {
  const carriers = [...findBreaks(graph, walk(graph, { dataset, column }, "downstream")).carriers.keys()];
  const isLost = (end) => carriers.some((lost) => lost.dataset === end.dataset && lost.column === end.column);
  const keepsStep = ({ id }) => column !== null || !definers.has(id);
  const keepsEdge = ({ step, to, starred }) =>
    column === null ? !definers.has(step) : !(isLost(to) && (starred || definers.has(step)));
  const isRead = graph.neighbours(dataset, "downstream").length > 0;
  const changed = (own) => {
    if (column === null && own?.name === dataset) return isRead ? { ...own, columnsKnown: false } : undefined;
    if (column === null || !carriers.some((lost) => lost.dataset === own?.name)) return own;
    return { ...own, columns: own.columns.filter((name) => !isLost({ dataset: own.name, column: name })) };
  };
  const edited = (step) => (definers.has(step.id) ? { ...step, facts: { ...step.facts, digest: "edited" } } : step);
  return cached(graph, {
    dataset: (name) => changed(graph.dataset(name)),
    datasets: () => graph.datasets().flatMap((own) => changed(own) ?? []),
    steps: () => graph.steps().filter(keepsStep).map(edited),
    stepsNamed: (ids) => graph.stepsNamed(ids).filter(keepsStep),
    edges: () => graph.edges().filter(keepsEdge),
    edgesAt: (name, direction) => graph.edgesAt(name, direction).filter(keepsEdge),
  });
}

/** The files that hold the table's name as a word, and the column's. Each comes with the first line that has the last. */
function grep({ dataset, column }, ownFiles) {
  const words = [lastPart(dataset), column ?? ""].flatMap((name) => name.toLowerCase().match(/\w+/g) ?? []);
  const files = [...wordsOf].filter(([path, own]) => !ownFiles.has(path) && words.every((word) => own.has(word)));
  const wanted = new RegExp(`\\b${words.at(-1)}\\b`, "i");
  return files.map(([path]) => {
    const lines = texts.get(path).split("\n");
    return { path, line: lines.findIndex((line) => wanted.test(line)) + 1 };
  });
}

function shown(path, line) {
  return `${path}:${line}: ${texts.get(path)?.split("\n")[line - 1]?.trim().slice(0, 140)}`;
}

function audit(graph) {
  const defining = graph.steps().filter(({ action }) => ACTIONS[action].defines || ACTIONS[action].creates);
  const stepsOf = groupBy(defining, ({ writes }) => writes[0]);
  const writersOf = groupBy(graph.steps(), ({ writes }) => writes[0]);
  const created = graph
    .datasets()
    .filter(
      ({ name, kind }) =>
        /^(?:table|view)$/.test(kind) && stepsOf.get(name)?.some(({ action }) => ACTIONS[action].creates),
    );
  // Partitions such as `events_17` have no columns of their own, and hundreds of them would crowd out all else.
  const families = groupBy(created, ({ name }) => name.replace(/_\d+$/, "_"));
  const tables = [...families.values()].filter(({ length }) => length < 10).flat();
  const nameOf = ({ dataset, column }) => (column === null ? dataset : `${dataset}.${column}`);
  const wholes = picked(
    tables.map(({ name }) => ({ dataset: name, column: null })),
    TABLES,
    nameOf,
  );
  const columns = tables.flatMap(({ name, columns, columnsKnown }) =>
    columnsKnown ? columns.map((column) => ({ dataset: name, column })) : [],
  );
  const results = [...wholes, ...picked(columns, TABLES + COLUMNS - wholes.length, nameOf)].map((end) => {
    const steps = (end.column === null ? writersOf : stepsOf).get(end.dataset);
    const after = without(graph, end, new Set(steps.map(({ id }) => id)));
    const { changes } = diff(graph, after, () => [], []);
    const change = changes.find(({ dataset, column }) => dataset === end.dataset && column === end.column);
    const isByMention = change?.class === "breaking" && classed({ ...change, mentions: [] }).class !== "breaking";
    const verdict = isByMention ? "breaking only by a mention" : change?.class;
    return { end, verdict: verdict ?? "not seen", hits: grep(end, new Set(steps.map(({ file }) => file))) };
  });
  for (const [verdict, all] of groupBy(results, ({ verdict }) => verdict))
    console.log(
      `${verdict}: ${all.length}, of which a plain search finds ${all.filter(({ hits }) => hits.length > 0).length}`,
    );
  const searched = new Set(graph.unreadTexts().map(({ file }) => file));
  for (const { end, verdict, hits } of results) {
    // A change that is not harmless disagrees only where an unread file should have made it breaking.
    const against = hits.filter(({ path }) => verdict !== "changing" || searched.has(path));
    if (!verdict.startsWith("breaking") && against.length > 0)
      console.log(
        `\n${verdict}: ${nameOf(end)}${against.map(({ path, line }) => `\n  ${shown(path, line)}`).join("")}`,
      );
  }
  const mentions = graph.gaps().filter(({ kind }) => kind === "unread-mention");
  console.log(`\n${mentions.length} mention gaps in ${new Set(mentions.map(({ file }) => file)).size} files, such as:`);
  for (const { datasets, file, line } of picked(mentions, GAPS, ({ id }) => id))
    console.log(`  ${datasets.slice(0, 3).join(", ")}\n    ${shown(file, line)}`);
}

await inTemporaryFolder(async (folder) => {
  const db = join(folder, "lineage.db");
  await scanInto({ cwd: root, root, db });
  readingStore(db, (store) => audit(cached(store)));
});
