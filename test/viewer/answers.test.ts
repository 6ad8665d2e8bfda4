import { expect } from "vitest";
import { copied, drawn, eventually, litColumns, opened, select, test } from "../support/browser.ts";
import { snowflakeLog } from "../support/logs.ts";
import { nameOf, scanned, scannedCopy } from "../support/project.ts";

test("every column of the example has the route and the verdict that the store gives", async () => {
  const made = await scannedCopy("queries");
  const page = await opened(made);
  const names = made.graph().datasets.flatMap(({ name, columns }) => columns.map((column) => `${name}.${column}`));
  expect(names.length).toBeGreaterThan(50);
  for (const name of names) {
    const walks = made.ask((graph) => [graph.upstream(name), graph.downstream(name)]);
    const nodes = walks.flatMap(({ start, nodes }) => [start, ...nodes]);
    await select(page, name);
    expect(await litColumns(page)).toEqual([...new Set(nodes.filter(({ column }) => column).map(nameOf))].sort());
    expect(await drawn(page, ".card.lit")).toEqual([...new Set(nodes.map(({ dataset }) => dataset))].sort());
    expect(await page.$$eval(".reach", (both) => both.map((reach) => reach.matches(".good")))).toEqual(
      walks.map(({ complete }) => complete),
    );
  }
}, 180_000);

test.for(["raw.members.email", "marts.monthly_revenue"])(
  "the impact of %s copies as the command prints it",
  async (name) => {
    const made = await scannedCopy("queries");
    const page = await opened(made);
    await select(page, name);
    await page.getByRole("tab", { name: "Impact" }).click();
    expect(await copied(page, "Copy as Markdown")).toBe((await made.run("impact", name, "--markdown", "--all")).stdout);
    expect(await page.locator(".impact h3").first().textContent()).toContain("Breaks if it is renamed or dropped");
  },
);

test("a gap gives its cause, and YAML that closes it", async () => {
  const made = await scanned({ "load.sql": "CREATE TABLE deals (id int);\nCOPY deals FROM 'deals.csv';" });
  const [gap] = made.gaps();
  const page = await opened(made);
  await page.locator(".break .mark").click();
  await eventually(() => page.innerText("aside")).toContain(gap.message);
  expect(await page.innerText("aside")).toContain("load.sql:2");
  const yaml = await copied(page, "Copy for lineage.yaml");
  expect((await made.run("gaps", "--suggest")).stdout).toContain(yaml);
  await made.write({ "lineage.yaml": yaml }).scan();
  expect(made.gaps().map(({ id }) => id)).not.toContain(gap.id);
});

test("the panel has the expression, the SQL at its line, the owner, the tags and the usage", async () => {
  const made = await scanned({
    "totals.sql": "CREATE TABLE dw.public.totals AS\nSELECT\n  sum(price) AS total\nFROM dw.public.orders;",
    "lineage.yaml": `dialect: snowflake
sources: [orders]
datasets: { totals: { owner: finance, columns: { total: { tags: [audited] } } } }`,
    "history.csv": snowflakeLog([{ sql: "SELECT total FROM totals", user: "ANA" }]),
  });
  await made.import(["history.csv"]);
  const page = await opened(made);
  await select(page, "totals.total");
  expect(await page.innerText(".expression")).toBe("sum(price)");
  expect(await page.innerText(".place summary")).toBe("totals.sql:3");
  expect(await page.innerText(".sql .marked")).toBe("sum(price) AS total");
  expect(await page.innerText("aside header")).toMatch(/owner: finance\s+audited\s+Selected once by ANA/);
  expect(await page.innerText(".verdict")).toMatch(/^Complete/);
});

test("SQL that changed after the scan is not shown as the step's", async () => {
  const made = await scanned({ "a.sql": "CREATE TABLE b AS SELECT x FROM a" });
  const page = await opened(made.write({ "a.sql": "SELECT something_else" }));
  await select(page, "b.x");
  expect(await page.innerText("aside")).toContain("The file has changed since the scan");
  expect(await page.locator(".sql").count()).toBe(0);
});

test("a page of one part never calls a route complete that leaves it", async () => {
  const made = await scanned({
    "a.sql": "CREATE TABLE b AS SELECT x FROM a; CREATE TABLE c AS SELECT x FROM b; CREATE TABLE d AS SELECT x FROM b;",
    "lineage.yaml": "sources: [a]",
  });
  const page = await opened(made, { args: ["c.x"] });
  await eventually(() => page.innerText(".verdict")).toMatch(/^Complete/);
  expect(await litColumns(page)).toEqual(["a.x", "b.x", "c.x"]);
  await select(page, "a.x");
  expect(await drawn(page)).toEqual(["a", "b", "c"]);
  expect(await page.innerText(".verdict")).toBe("Incomplete It goes on outside this page.");
  await page.getByRole("tab", { name: "Impact" }).click();
  expect(await copied(page, "Copy as Markdown")).toMatch(/Incomplete.*This page leaves out/s);
});

test("a route too long to walk at once gets its verdict from the whole of it", async () => {
  const columns = Array.from({ length: 200 }, (_, at) => `c${at}`).join(", ");
  const chain = Array.from({ length: 60 }, (_, at) => `CREATE TABLE t${at + 1} AS SELECT ${columns} FROM t${at};`);
  const page = await opened(await scanned({ "a.sql": chain.join("\n") }));
  await select(page, "t60.c7");
  expect(await page.innerText(".verdict")).toBe("Incomplete 1 gap could hide more, 1 not drawn.");
  expect(await page.locator(".reach").first().innerText()).toContain("From 60 datasets");
});

test("a route leaves out what was written after the read", async () => {
  const made = await scanned({
    "job.sql": "CREATE TABLE t AS SELECT v FROM a; CREATE TABLE snap AS SELECT v FROM t; UPDATE t SET v = b.v FROM b;",
  });
  const page = await opened(made);
  await select(page, "snap.v");
  expect(await litColumns(page)).toEqual(["a.v", "snap.v", "t.v"]);
});
