// Holds the answers of `diff` and `impact` against what PostgreSQL really does.

import { copyFileSync, rmSync } from "node:fs";
import { scanInto } from "../../src/commands/scan.ts";
import { diff } from "../../src/questions/diff/diff.ts";
import { impact } from "../../src/questions/impact/impact.ts";
import { readingStore } from "../../src/store/reader.ts";
import { filesOf } from "./projects.ts";

const NO_OWNERS = () => [];

/** Scans versions of a project in one folder, as the `diff` command does once git has given it the older one. */
export class Scanner {
  private files = {};
  private scanned;

  constructor(private readonly folder) {}

  private async scan(project, name) {
    const { root, path, write } = this.folder;
    const files = filesOf(project);
    const paths = Object.keys({ ...this.files, ...files }).filter((file) => this.files[file] !== files[file]);
    write.call(this.folder, Object.fromEntries(paths.map((file) => [file, files[file] ?? null])));
    this.files = files;
    await scanInto({ root, cwd: root, db: path(name) });
    return path(name);
  }

  private async base(project) {
    const db = this.folder.path(".lineage/before.db");
    if (this.scanned === project) return db;
    rmSync(db, { force: true });
    this.scanned = project;
    return this.scan(project, ".lineage/before.db");
  }

  async diff(project, changed) {
    const before = await this.base(project);
    copyFileSync(before, this.folder.path(".lineage/after.db"));
    const after = await this.scan(changed, ".lineage/after.db");
    return readingStore(before, (old) => readingStore(after, (fresh) => diff(old, fresh, NO_OWNERS, [])));
  }

  async impact(project, subject) {
    return readingStore(await this.base(project), (graph) => impact(graph, [subject], NO_OWNERS));
  }
}

/** The tables whose rows differ, leaving out the columns that `isExcused` and those that only one version has. */
function differing(before, after, isExcused = (_table, _column) => false) {
  return [...before].flatMap(([table, old]) => {
    const fresh = after.get(table) ?? old;
    const columns = Object.keys(old[0] ?? {}).filter(
      (column) => column in (fresh[0] ?? {}) && !isExcused(table, column),
    );
    const [a, b] = [old, fresh].map((rows) =>
      rows
        .map((row) => JSON.stringify(columns.map((column) => row[column])))
        .sort()
        .join(),
    );
    return a === b ? [] : [table];
  });
}

/** `wrong` says how the answer gave a false assurance, if it did. `counts` are the tallies that the trial adds to. */
export async function schemaTrial(server, scanner, project, { rows }, mutation) {
  const changed = mutation.apply(project);
  const real = await server.run(changed);
  // Other values may now break a key, which no reading of the SQL could tell.
  if (/^2[123]/.test(real.error?.code ?? "")) return undefined;
  const { changes, complete, breaking } = await scanner.diff(project, changed);
  // An edit to a scratch table may show only as a new error.
  const worst = changes[0]?.class;
  const said = breaking && worst !== "harmless" ? "breaking" : (worst ?? "harmless");
  const altered = real.rows ? differing(rows, real.rows) : [];
  const wrong =
    (real.error && said !== "breaking" && `${said}, but: ${real.error.message}`) ||
    (altered.length > 0 && said === "harmless" && `harmless, but ${altered.join(", ")} changed`);
  const isAlarm = breaking && !real.error && altered.length === 0;
  return {
    wrong: complete && wrong,
    cause: real.error?.message,
    alarm: isAlarm && "breaking, but nothing failed or changed",
    counts: {
      [mutation.change]: true,
      failed: real.error,
      [said]: true,
      definite: complete || said === "breaking",
      "breaking, and only values changed": breaking && altered.length > 0,
      "false alarm": isAlarm,
    },
  };
}

export async function valueTrial(server, scanner, project, { rows }, mutation) {
  const real = await server.run(mutation.apply(project));
  if (real.error) return undefined;
  const answer = await scanner.impact(project, mutation.subject);
  const listed = [mutation.subject, ...answer.values];
  const isListed = (table, name) =>
    listed.some(({ dataset, column }) => dataset === table && [name, "*"].includes(column));
  const missed = differing(rows, real.rows, isListed).filter((table) => !answer.rows.includes(table));
  const reached = differing(rows, real.rows).filter((table) => table !== mutation.subject.dataset);
  return {
    wrong: answer.complete && missed.length > 0 && `${missed.join(", ")} changed, beyond what impact lists`,
    counts: { definite: answer.complete, "reached another table": reached.length > 0 },
  };
}

/** The project without each statement that `stillShows` does not need. */
export async function shrunk(project, stillShows) {
  let least = project;
  for (const phase of ["jobs", "schema"]) {
    for (let at = least[phase].length - 1; at >= 0; at--) {
      const smaller = { ...least, [phase]: least[phase].toSpliced(at, 1) };
      if (await stillShows(smaller)) least = smaller;
    }
  }
  return least;
}
