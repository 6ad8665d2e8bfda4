import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { addReceipt } from "../../src/index.ts";
import { read, recordsIn, succeeding } from "../provenance/pipelines.ts";
import { commit, committed, git } from "../support/git.ts";
import { project, storedBytes } from "../support/project.ts";

const PEOPLE = "id,email\n1,jane@example.com\n";

function stagedCopies(made) {
  git(made, "add", "-A");
  return git(made, "ls-files", "lineage-records/raw").split("\n").filter(Boolean);
}

function cloneOf(made) {
  const clone = project();
  git(clone, "clone", "-q", made.root, ".");
  return clone;
}

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.each([
  ["nothing is ignored", {}],
  ["the file has a filter", { ".gitattributes": "*.csv filter=crypt\n" }],
  ["the project's .gitignore takes everything", { ".gitignore": "!*\n!lineage-records/**\n" }],
  ["the records' .gitignore is an earlier release's", { "lineage-records/.gitignore": "*.part" }],
])("a raw copy stays out of git where %s", async (_, files) => {
  const made = committed({ "lineage.yaml": "", "p.csv": PEOPLE, ...files });
  const { stdout } = await succeeding(made, "receipt", "add", "p.csv");
  expect(stdout).toMatch(/raw copy is lineage-records\/raw\/\w{64}, which stays out of git/);
  expect(stagedCopies(made)).toEqual([]);
});

test("a raw copy stays out of git for a file behind a link, and where git comes later", async () => {
  const made = project({ "lineage.yaml": "", "p.csv": `${PEOPLE}2,x\n`, ".gitignore": "data\n" });
  symlinkSync(project({ "p.csv": PEOPLE }).root, made.path("data"));
  for (const file of ["data/p.csv", "p.csv"]) {
    const { copy } = await addReceipt(file, { cwd: made.root });
    expect([copy.inGit, read(made, copy.path)]).toEqual([false, read(made, file)]);
  }
  git(made, "init", "-q");
  expect(stagedCopies(made)).toEqual([]);
});

test("a fresh clone checks the file, and says that the copy is elsewhere", async () => {
  const made = committed({ "lineage.yaml": "", "p.csv": PEOPLE });
  await addReceipt("p.csv", { cwd: made.root });
  commit(made);
  const clone = cloneOf(made);
  expect((await succeeding(clone, "receipt", "verify")).stdout).toMatch(/the file matches, .* elsewhere/);
  clone.write({ "p.csv": "id\n" });
  expect(await clone.run("receipt", "verify")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("the file has changed"),
  });
});

test("--commit-copy commits one copy, whose loss then fails verify until it is taken out of git", async () => {
  const made = committed({ "lineage.yaml": "", "p.csv": PEOPLE, "rates.csv": "rate\n1\n" });
  await addReceipt("p.csv", { cwd: made.root });
  expect((await succeeding(made, "receipt", "add", "rates.csv", "--commit-copy")).stdout).toContain("git will take");
  const [copy, other] = stagedCopies(made);
  expect([read(made, copy), other]).toEqual(["rate\n1\n", undefined]);
  commit(made);
  const clone = cloneOf(made).write({ [copy]: null });
  expect((await clone.run("receipt", "verify")).status).toBe(1);
  commit(clone);
  await succeeding(clone, "receipt", "verify");
});

test("in a fresh clone a download replaces the committed file, and keeps a copy of it", async () => {
  let body = PEOPLE;
  const url = `${await serve((_, response) => response.end(body))}/p.csv`;
  const made = committed({ "lineage.yaml": "" });
  const { copy } = await addReceipt(url, { cwd: made.root });
  commit(made);
  const clone = cloneOf(made);
  body += "2,x\n";
  expect((await addReceipt(url, { cwd: clone.root })).outcome).toBe("superseded");
  expect([read(clone, copy.path), read(clone, "p.csv")]).toEqual([PEOPLE, body]);
});

test("a receipt keeps only the harmless parts of its URL, headers and request", async () => {
  const host = await serve(({ url }, response) => response.end(`url\n${url.length}\n`));
  const made = project({ "lineage.yaml": "" });
  const url = `${host}/v6/0f3a9c0de1b24c5dxyzzy/rates.csv?year=2026&u=xyzzy&station=north`;
  const request = "Asked the bank, then ran fetch -k xyzzy scott/xyzzy@orcl";
  const options = { cwd: made.root, request, headers: { "X-Who": "xyzzy", "X-Api-Version": "2" } };
  await addReceipt(url, { ...options, keep: ["station", "x-api-version"] });
  expect(recordsIn(made, "receipts")[0]).toMatchObject({
    url: expect.stringMatching(/\/v6\/\*{3}\w{6}\/rates.csv\?year=2026&u=\*{3}&station=north$/),
    headers: { "X-Who": "***", "X-Api-Version": "2" },
    request: "Asked the bank, then ran fetch -k *** ***",
  });
  expect(read(made, "lineage-records/receipts.jsonl") + storedBytes(made)).not.toContain("xyzzy");
});

test("a URL that differs only in a dropped parameter does not replace another's file", async () => {
  const host = await serve(({ url }, response) => response.end(`url\n${url}\n`));
  const made = project({ "lineage.yaml": "" });
  await addReceipt(`${host}/rain.csv?station=north`, { cwd: made.root });
  await expect(addReceipt(`${host}/rain.csv?station=south`, { cwd: made.root })).rejects.toThrow("--out FILE");
  expect(read(made, "rain.csv")).toContain("north");
});
