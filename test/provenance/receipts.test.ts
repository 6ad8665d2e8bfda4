import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { addReceipt, correctReceipt, listReceipts } from "../../src/index.ts";
import { start } from "../support/command.ts";
import { commit, committed, git } from "../support/git.ts";
import { kindsOf, project, storedBytes } from "../support/project.ts";
import { read, recordsIn, succeeding } from "./pipelines.ts";

const RATES = "currency,rate\nEUR,1.1\nGBP,1.3\n";
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const LOAD =
  "CREATE TABLE rates (currency text, rate real); COPY rates FROM './data/rates.csv'; CREATE VIEW report AS SELECT rate FROM rates";

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

test("a receipt makes a file an origin, knows the same bytes, and is superseded by new ones", async () => {
  const made = project({ "data/rates.csv": RATES, "sql/load.sql": LOAD });
  await made.scan();
  expect(kindsOf(made.gaps())).toEqual(["unmapped-import"]);
  const add = (...more) => succeeding(made, "receipt", "add", "data/rates.csv", ...more);
  await add(
    "--publisher",
    "Central bank",
    "--license",
    "CC0",
    "--request",
    "Daily rates",
    "--retrieved",
    "2026-08-14 09:25+02:00",
  );
  expect(recordsIn(made, "receipts")).toMatchObject([
    {
      publisher: "Central bank",
      licence: "CC0",
      request: "Daily rates",
      retrieved: "2026-08-14T09:25:00+02:00",
      sha256: sha256(RATES),
      version: 1,
      rows: 2,
    },
  ]);
  expect(made.gaps()).toEqual([]);
  expect((await made.run("upstream", "report.rate")).stdout).toMatch(
    /rates.csv.rate \(file, source\).*\n +✓ receipt: version 1, from Central bank.*\n\nComplete/,
  );

  expect(await add("--licence", "MIT")).toMatchObject({
    stdout: expect.stringContaining("Same bytes"),
    stderr: expect.stringContaining("Its licence stayed as recorded"),
  });
  made.write({ "data/rates.csv": `${RATES}JPY,0.007\n` });
  expect(await made.run("receipt", "verify")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("the file has changed"),
  });
  expect((await add()).stdout).toMatch(
    /New bytes supersede version 1 .*: version 2, 3 rows\n.*licence CC0.*\nDownstream: rates, report\n/,
  );
  const [first, second] = recordsIn(made, "receipts");
  expect(second).toMatchObject({ supersedes: first.id, retrieved: expect.stringMatching(/T[\d:]{8}[+-]\d\d:\d\d$/) });
  expect((await succeeding(made, "receipt", "list")).stdout).toMatch(/version 1.*\(superseded\)[\s\S]*version 2/);
  await succeeding(made, "receipt", "verify");

  const copy = `lineage-records/raw/${sha256(RATES)}`;
  expect(read(made, copy)).toBe(RATES);
  chmodSync(made.path(copy), 0o644);
  made.write({ [copy]: "other" });
  expect(await made.run("receipt", "verify")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("version 1: its raw copy has changed"),
  });
});

test("a dbt seed's receipt is its table's", async () => {
  const made = project({
    "dbt_project.yml": "name: shop",
    "seeds/rates.csv": RATES,
    "models/report.sql": "SELECT rate FROM {{ ref('rates') }}",
  });
  await addReceipt("seeds/rates.csv", { cwd: made.root });
  expect(made.names()).toEqual(["rates", "report"]);
  expect(made.ask((graph) => graph.upstream("report").receipts)).toMatchObject([{ dataset: "rates" }]);
});

test("a download keeps its request and response, and none of its credentials", async () => {
  const seen = [];
  const mirror = await serve((request, response) => {
    seen.push(request.headers);
    response.writeHead(200, { etag: '"v1"', "set-cookie": "id=hunter5" }).end(RATES);
  });
  const host = await serve((request, response) => {
    seen.push({ ...request.headers, url: request.url });
    response.writeHead(302, { location: `http://${mirror}/r.csv?X-Amz-Signature=hunter4` }).end();
  });
  const made = project();
  const url = `http://ana:hunter%401@${host}/v1/rates.csv?year=2026&api_key=hunter2&k=a1b2c3d4e5f6a7b8c9d0hunter`;
  const { status, stdout, stderr } = await start(made, [
    "receipt",
    "add",
    url,
    "--header",
    "X-Api-Key: hunter3",
    "--json",
  ]).done;
  expect([status, stderr, read(made, "rates.csv")]).toEqual([0, "", RATES]);
  expect(seen[0]).toMatchObject({
    authorization: `Basic ${btoa("ana:hunter@1")}`,
    "x-api-key": "hunter3",
    url: expect.stringContaining("hunter2"),
  });
  expect(JSON.stringify(seen[1])).not.toMatch(/hunter|authorization/);
  expect(recordsIn(made, "receipts")[0]).toMatchObject({
    url: `http://${host}/v1/rates.csv?year=2026&api_key=***&k=***`,
    headers: { "X-Api-Key": "***" },
    response: { status: 200, url: `http://${mirror}/r.csv?X-Amz-Signature=***`, headers: { etag: '"v1"' } },
  });
  expect(stdout + read(made, "lineage-records/receipts.jsonl") + storedBytes(made)).not.toMatch(/hunter|ana[:@]/);
});

test("a download that is cut off, refused or interrupted leaves nothing", async () => {
  let onRequest = () => {};
  const host = await serve((request, response) => {
    if (request.url.startsWith("/gone")) return void response.writeHead(404).end("No");
    response.writeHead(200, { "content-length": 1000 });
    response.write(RATES, () => (request.url.startsWith("/cut") ? response.destroy() : onRequest()));
  });
  const made = project();
  const add = (name) => start(made, ["receipt", "add", `http://${host}/${name}.csv?token=hunter2`]);
  expect(await add("cut").done).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/No receipt was made for .* because the download was interrupted/),
  });
  expect((await add("gone").done).stderr).toMatch(/gone.csv\?\*\*\* because the server answered 404/);
  const slow = add("slow");
  onRequest = () => slow.child.kill("SIGINT");
  expect(await slow.done).toMatchObject({ status: 2, stderr: expect.stringContaining("interrupted") });
  expect(readdirSync(made.root).sort()).toEqual([".lineage", "lineage-records"]);
  expect(readdirSync(made.path("lineage-records")).sort()).toEqual([".gitattributes", ".gitignore"]);
});

test("a correction says who and why, keeps the original, and outlasts a download of the same bytes", async () => {
  let body = RATES;
  const url = `http://${await serve((_, response) => response.end(body))}/rates.csv`;
  const made = project({ "rates.csv": "mine", "lineage.yaml": "" });
  const cwd = made.root;
  await expect(addReceipt(url, { cwd })).rejects.toThrow("rates.csv holds bytes of which there is no raw copy");
  expect(read(made, "rates.csv")).toBe("mine");
  made.write({ "rates.csv": null });
  await addReceipt(url, { cwd });
  const correction = { by: "finance", reason: "GBP was of the day before" };
  await expect(correctReceipt("rates.csv", { cwd, ...correction })).rejects.toThrow("still matches its receipt");

  const corrected = RATES.replace("1.3", "1.31");
  made.write({ "rates.csv": corrected });
  expect((await made.run("receipt", "correct", "rates.csv", "--by", "finance")).stderr).toContain("reason");
  await succeeding(made, "receipt", "correct", "rates.csv", "--by", correction.by, "--reason", correction.reason);
  expect(await addReceipt(url, { cwd })).toMatchObject({
    outcome: "unchanged",
    receipt: { version: 2, correction, url },
  });
  expect([read(made, "rates.csv"), read(made, `lineage-records/raw/${sha256(RATES)}`)]).toEqual([corrected, RATES]);
  expect(await correctReceipt("rates.csv", { cwd, ...correction, licence: "CC0" })).toMatchObject({
    receipt: { version: 2, licence: "CC0" },
  });

  body = `${RATES}JPY,0.007\n`;
  expect(await addReceipt(url, { cwd })).toMatchObject({
    outcome: "superseded",
    receipt: { version: 3 },
    warnings: [expect.stringContaining("correction by finance")],
  });
  expect(read(made, "rates.csv")).toBe(body);
});

test("two branches' receipts merge, with the copies that were asked for", async () => {
  const made = committed({
    "a.csv": RATES,
    "b.csv": "x\n1\n",
    "c.csv": "x\n2\n",
    "people.csv": "email\nx\n",
    ".gitignore": "people.csv\n",
  });
  const add = async (file) =>
    commit((await addReceipt(file, { cwd: made.root, commitCopy: file !== "people.csv" })) && made);
  await add("a.csv");
  git(made, "checkout", "-qb", "other");
  await add("b.csv");
  git(made, "checkout", "-q", "main");
  await add("c.csv");
  git(made, "merge", "-q", "other", "-m", "Merge");
  await add("people.csv");
  expect(listReceipts([], { cwd: made.root })).toMatchObject({
    receipts: ["a", "b", "c", "people"].map((name) => ({ file: `${name}.csv` })),
    damaged: [],
  });
  expect(git(made, "ls-files", "lineage-records/raw").trim().split("\n")).toHaveLength(3);
  expect(existsSync(made.path(`lineage-records/raw/${sha256("email\nx\n")}`))).toBe(true);
});

test("a damaged line is reported with its place, and costs no other", async () => {
  const made = project({ "a.csv": RATES, "b.csv": RATES, "c.csv": RATES });
  for (const name of ["a.csv", "b.csv"]) await addReceipt(name, { cwd: made.root, licence: "CC0" });
  const file = "lineage-records/receipts.jsonl";
  const [a, b] = read(made, file).split("\n");
  made.write({ [file]: `\ufeff${a}\r\n${a}\r\n${b.replace("CC0", "MIT")}\r\nnull\r\n${b.slice(0, 50)}` });
  expect((await addReceipt("c.csv", { cwd: made.root })).warnings).toHaveLength(3);
  const { status, stdout } = await made.run("receipt", "verify");
  expect(status).toBe(1);
  expect(stdout).toContain(`${file}:3: This record was left out, because it was changed after it was written.`);
  expect(stdout).toContain("2 of 2 receipts verified, and 3 records could not be read");
  expect(made.gaps().map(({ kind, line }) => `${kind} ${line}`)).toEqual(
    [3, 4, 5].map((line) => `damaged-record ${line}`),
  );
});

test.each([
  [["add", "nothing.csv"], "Cannot read nothing.csv: it does not exist."],
  [["add", "."], "it is a folder"],
  [["add", "a.csv", "--retrieved", "2026-08-14 09:25"], "with its zone"],
  [["add", "s3://bucket/a.csv"], "Only an http or https URL"],
  [["correct", "a.csv", "--by", "x", "--reason", "y"], "has no receipt to correct"],
  [["verify"], "There is no receipt to verify"],
])("receipt %j is refused", async (args, message) => {
  expect(await project({ "a.csv": RATES }).run("receipt", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["gzip", gzipSync, "a.csv"],
  ["deflate", deflateSync, "a.csv"],
  ["br", brotliCompressSync, "a.csv"],
  ["identity", gzipSync, "a.csv.gz"],
])("half of a %s body with no length is refused, and the whole is kept", async (encoding, compress, name) => {
  const whole = compress(`id,v\n${Array.from({ length: 3000 }, (_, n) => `${n},${(n * 7919) % 1013}\n`).join("")}`);
  let body = whole.subarray(0, whole.length / 2);
  const head = `HTTP/1.1 200 OK\r\nContent-Encoding: ${encoding}\r\nConnection: close\r\n\r\n`;
  const url = `http://${await serve(({ socket }) => socket.end(Buffer.concat([Buffer.from(head), body])))}/${name}`;
  const made = project();
  await expect(addReceipt(url, { cwd: made.root })).rejects.toThrow(/interrupted|cut short/);
  expect(readdirSync(made.root).sort()).toEqual([".lineage", "lineage-records"]);
  expect(readdirSync(made.path("lineage-records")).sort()).toEqual([".gitattributes", ".gitignore"]);
  body = whole;
  expect((await addReceipt(url, { cwd: made.root })).receipt.rows).toBe(3000);
});

test("a web page gets no receipt as data, though data that is sent as HTML does", async () => {
  const page = "\n<!DOCTYPE html>\n<html><body>Sign in</body>\n</html>\n";
  const host = await serve(({ url }, response) => {
    if (url.startsWith("/login")) response.writeHead(302, { location: "/signin" }).end();
    else response.writeHead(200, { "content-type": "text/html" }).end(url === "/rates.csv" ? RATES : page);
  });
  const made = project({ "saved.json": page });
  const add = (source) => addReceipt(source, { cwd: made.root });
  for (const source of [`http://${host}/login.csv`, "saved.json"])
    await expect(add(source)).rejects.toThrow("web page");
  expect(existsSync(made.path("login.csv"))).toBe(false);
  await add(`http://${host}/rates.csv`);
  await add(`http://${host}/terms.html`);
  expect(recordsIn(made, "receipts").map(({ file }) => file)).toEqual(["rates.csv", "terms.html"]);
});
