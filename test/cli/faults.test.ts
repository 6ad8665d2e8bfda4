import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeWarehouse } from "../../bench/generate/warehouse.js";
import { snowflakeLog } from "../support/logs.ts";
import { COMMAND, kindsOf, project, REPOSITORY, scanned } from "../support/project.ts";

const GOOD = { "a.sql": "CREATE TABLE b AS SELECT x FROM a;" };

test("writers at once each finish or refuse clearly, and readers go on", async () => {
  const made = await scanned(GOOD);
  for (const name of ["one", "two", "three"]) writeWarehouse(made.path(name), 100);
  const start = async (...args) => {
    const child = spawn(process.execPath, [COMMAND, ...args], { cwd: made.root });
    const [[status], stderr] = await Promise.all([once(child, "exit"), child.stderr.toArray()]);
    return { args, outcome: status === 0 ? "done" : `${status} ${stderr}` };
  };
  const writing = Promise.all(["one", "two", "three"].map((name) => start("scan", name)));
  expect((await start("upstream", "b")).outcome).toBe("done");
  const writers = await writing;
  for (const { outcome } of writers) expect(outcome).toMatch(/^done$|^2 .* is locked by another process/);
  const folders = new Set(made.graph().steps.map(({ file }) => file.split("/")[0]));
  const done = writers.filter(({ outcome }) => outcome === "done").map(({ args }) => args[1]);
  expect(done).not.toEqual([]);
  expect(folders).toEqual(new Set(["a.sql", ...done]));
});

test("a full disk is a clear error, and the last graph stays", async () => {
  const made = await scanned(GOOD);
  const before = made.edges();
  writeWarehouse(made.path("more"), 300);
  // A limit on the size of files fails a write as a full disk does, and needs no rights to set up.
  const limited = ["-c", 'ulimit -f 400; exec "$@"', "sh", process.execPath, COMMAND, "scan"];
  const { status, stderr } = spawnSync("sh", limited, { cwd: made.root, encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining("the disk or your quota is full")]);
  expect(made.edges()).toEqual(before);
});

test.runIf(existsSync("/dev/full"))("an export to a full disk is a clear error", async () => {
  const { status, stderr } = await (await scanned(GOOD)).run("export", "--out", "/dev/full");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/Cannot write \/dev\/full: .*no space left/)]);
});

test("a read-only folder is a clear error", () => {
  const made = project(GOOD);
  chmodSync(made.root, 0o555);
  // Root may write anywhere. It gives up its rights once the modules are loaded, since they may lie where only it can read.
  const script = `import { scan } from ${JSON.stringify(join(REPOSITORY, "dist/index.js"))};
    if (process.getuid() === 0) process.setuid(65534);
    await scan().catch((error) => console.log(error.name, error.message));`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: made.root,
    encoding: "utf8",
  });
  chmodSync(made.root, 0o755);
  expect(stdout).toMatch(/^InputError .*lineage\.db cannot be opened or written\. Check its permissions/);
});

test("damage anywhere in the store gives an answer or a clear error", async () => {
  const made = project();
  writeWarehouse(made.root, 100);
  await made.scan();
  const whole = readFileSync(made.db);
  const damage = fc.tuple(fc.nat(whole.length / 512 - 1), fc.constantFrom(0, 0x41, 0xff));
  await fc.assert(
    fc.asyncProperty(damage, async ([block, byte]) => {
      writeFileSync(made.db, Buffer.from(whole).fill(byte, block * 512, (block + 1) * 512));
      for (const use of [async () => made.exported("json"), () => made.scan()])
        await use().catch((error) => expect(error.name, error.stack).toBe("InputError"));
    }),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 60) },
  );
});

test("symlink loops, binary files and a 1 GB dump do no harm, in 128 MB", () => {
  const noise = Buffer.from(fc.sample(fc.nat(255), { seed: 1, numRuns: 200_000 }));
  const made = project({ ...GOOD, "noise.sql": noise, "dump.sql": "INSERT INTO t VALUES (1);\n", "deep/x.txt": "" });
  truncateSync(made.path("dump.sql"), 2 ** 30);
  symlinkSync(made.root, made.path("deep/back"));
  symlinkSync(made.path("self.sql"), made.path("self.sql"));
  const { status } = spawnSync(process.execPath, ["--max-old-space-size=128", COMMAND, "scan"], { cwd: made.root });
  expect(status).toBe(0);
  expect(made.edges()).toEqual(["a.x -> b.x identity"]);
  const unread = made.gaps().filter(({ kind }) => kind !== "unknown-origin");
  expect(unread.map(({ file }) => file)).toEqual(["dump.sql", "noise.sql", "self.sql"]);
  expect(kindsOf(unread)).toEqual(["unparsed", "unparsed", "unparsed"]);
});

test("repeating a scan or an import does not grow the store", async () => {
  const made = project({ "history.csv": snowflakeLog(["INSERT INTO t SELECT x FROM s"]) });
  writeWarehouse(made.root, 100);
  // A file's time is stored only once it is no longer recent, which would grow the store in whichever round that came.
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => vi.useRealTimers());
  const sizes = [];
  for (let round = 0; round < 40; round++) {
    await made.scan();
    await made.import(["history.csv"]);
    sizes.push(statSync(made.db).size);
  }
  expect(new Set(sizes.slice(1)).size).toBe(1);
});
