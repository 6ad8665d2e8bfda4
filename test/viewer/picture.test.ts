import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { card, drawn, eventually, flaws, litColumns, opened, select, test } from "../support/browser.ts";
import { scanned, scannedCopy } from "../support/project.ts";

const times = (count, text) => Array.from({ length: count }, (_, at) => text(at)).join("\n");
const hub = () =>
  scanned({
    "a.sql": `CREATE TABLE core.hub AS SELECT id FROM raw.people;
      ${times(300, (at) => `CREATE TABLE marts.reader_${at} AS SELECT id FROM core.hub;`)}
      CREATE TABLE marts.last AS SELECT id FROM marts.reader_299;
      COPY marts.last TO 'out.csv';`,
  });

test("a small graph opens whole, from left to right, with its gaps where they are", async () => {
  const made = await scannedCopy("queries");
  const page = await opened(made);
  expect(await drawn(page)).toEqual(made.names().sort());
  const box = (name) => card(page, name).boundingBox();
  const mark = (title) => page.locator(".break", { hasText: title }).locator(".mark").boundingBox();
  expect((await box("raw.payments")).x).toBeLessThan((await box("staging.payments")).x);
  expect((await mark("import")).x).toBeLessThan((await box("shared/deals_FINAL_v3.csv")).x);
  expect((await mark("export")).x).toBeGreaterThan((await box("shared/accounts.csv")).x);
  expect(await page.locator(".frame .broken").count()).toBe(2);
  expect(await page.innerText(".verdict")).toBe("Incomplete 2 gaps could hide more.");
});

test("a large graph opens on search, schemas and the worst gaps", async () => {
  const page = await opened(await hub());
  expect(await drawn(page)).toEqual([]);
  expect(await page.evaluate(() => document.activeElement.role)).toBe("combobox");
  expect(await page.locator(".schemas summary").first().textContent()).toBe("marts301");
  expect(await page.locator(".gap-link b").allInnerTexts()).toEqual(["Unmapped export", "Unknown origin"]);
  await page.locator(".gap-link").first().click();
  await page.locator(".break.selected").first().waitFor();
});

test("a hub shows a handful, and its handles lead to the rest and to the gap among them", async () => {
  const page = await opened(await hub());
  await select(page, "core.hub");
  expect(await drawn(page)).toHaveLength(8);
  expect(await page.innerText(".verdict")).toContain("2 gaps could hide more, 1 not drawn.");
  expect(await page.innerText(".extent")).toBe("Showing 8 of 304 datasets.");
  expect(await page.locator(".handle text").allTextContents()).toEqual(["+294 more"]);
  for (const name of ["core.hub", "marts.reader_299", "marts.last"])
    await card(page, name).locator(".handle.warning").click();
  await eventually(() => page.innerText(".verdict")).toBe("Incomplete 2 gaps could hide more.");
  expect(await page.locator(".handle:not(.warning) text").allTextContents()).toEqual(["+288 more"]);
  expect(await flaws(page)).toEqual([]);
});

test("choosing a gap that is not drawn draws the way to it", async () => {
  const page = await opened(await hub());
  await select(page, "core.hub");
  await page.getByRole("tab", { name: "Gaps" }).click();
  await page.locator(".gap-link", { hasText: "Unmapped export" }).click();
  await page.locator(".break.selected").waitFor();
  expect(await drawn(page)).toEqual(expect.arrayContaining(["core.hub", "marts.reader_299", "marts.last", "out.csv"]));
});

test("a table opens to its columns, and a column lights its route both ways and dims the rest", async () => {
  const page = await opened(await scannedCopy("queries"));
  const table = card(page, "sales.closed_deals");
  await page.getByRole("button", { name: "Show columns of sales.closed_deals" }).click();
  await eventually(() => table.locator(".row").count()).toBe(4);
  await table.locator(".row", { hasText: "months" }).click();
  await eventually(() => litColumns(page)).toEqual([
    "marts.sales_revenue.revenue",
    "reports/board_slide.sql.revenue",
    "sales.closed_deals.months",
    "shared/deals_FINAL_v3.csv.months",
  ]);
  const opacity = (name) =>
    card(page, name)
      .locator(".head")
      .evaluate((head) => Number(getComputedStyle(head).opacity));
  expect(await opacity("marts.sales_revenue")).toBe(1);
  expect(await opacity("raw.decks")).toBeLessThan(0.6);
  await page.getByRole("button", { name: "Only this route" }).click();
  await eventually(() => drawn(page)).toHaveLength(4);
});

test("kinds of dataset and of edge differ in more than colour", async () => {
  const made = await scanned({
    "a.sql": `CREATE TABLE l (id int); COPY l FROM 'l.csv'; COPY l TO 'l.xlsx';
      CREATE TABLE guess AS SELECT x FROM p, q;
      CREATE VIEW v AS SELECT l.id FROM l WHERE l.id IN (SELECT p.id FROM p);`,
    "lineage.yaml": `datasets: { plan: { kind: spreadsheet }, board: { kind: dashboard } }
steps: [{ name: Paste it, reads: [v], writes: [plan, board] }]`,
  });
  const page = await opened(made);
  const iconOf = (name) => card(page, name).locator(".head .icon").innerHTML();
  expect(new Set(await Promise.all(["l", "v", "l.csv", "plan", "board"].map(iconOf))).size).toBe(5);
  expect(await iconOf("l.xlsx")).toBe(await iconOf("plan"));
  expect(await card(page, "plan").textContent()).toContain("By hand: Paste it");

  const dashesOf = (wire) => wire.locator(".line").evaluate((line) => getComputedStyle(line).strokeDasharray);
  const meanings = { "l → v": "value", "p → v": "Filters", "v → plan": "by hand", "q → guess": "Uncertain" };
  const seen = new Set();
  for (const [ends, meaning] of Object.entries(meanings)) {
    const dashes = await dashesOf(page.locator(".frame .wire", { hasText: `${ends}:` }));
    expect(dashes).toBe(await dashesOf(page.locator(".legend span", { hasText: meaning })));
    seen.add(dashes);
  }
  expect(seen.size).toBe(4);
});

test.for([1440, 820, 380])("nothing overlaps or is cut off in a window %i wide", async (width) => {
  const page = await opened(await scannedCopy("queries"), { viewport: { width, height: 800 } });
  expect(await flaws(page)).toEqual([]);
  for (const name of ["weekly_report", "weekly_report.revenue", "raw.members.email", "sales_revenue.revenue"]) {
    await select(page, name);
    expect(await flaws(page)).toEqual([]);
  }
});

test("long names wrap, and lose nothing", async () => {
  const [table, column] = [`${"very_long_".repeat(20)}name`, "W".repeat(150)];
  const sql = `CREATE TABLE \`${"p".repeat(70)}.${table}\` AS SELECT ${column} FROM source`;
  const page = await opened(await scanned({ "a.sql": sql }, { dialect: "bigquery" }));
  await select(page, `${table}.${column}`);
  expect(await page.locator(".card.selected text").allTextContents()).toEqual(expect.arrayContaining([table, column]));
  expect(await flaws(page)).toEqual([]);
});

test("nothing overlaps in random graphs, with cycles and gaps", async () => {
  const table = fc.nat(11);
  const graphs = fc.sample(fc.array(fc.tuple(table, table, table), { minLength: 4, maxLength: 14, size: "max" }), {
    seed: 7,
    numRuns: 12,
  });
  const name = (graph, at) => `g${graph}.t${at}${"_wide".repeat(at % 5)}`;
  const sql = graphs.flatMap((steps, graph) =>
    steps
      .map((step) => step.map((at) => name(graph, at)))
      .map(([to, a, b]) => `INSERT INTO ${to} (x, y) SELECT a.x + b.y, y FROM ${a} a JOIN ${b} b ON a.x = b.x;`),
  );
  const page = await opened(await scanned({ "a.sql": sql.join("\n") }));
  for (const [graph, [[first]]] of graphs.entries()) {
    for (const column of ["", ".x"]) {
      await select(page, name(graph, first) + column);
      expect(await drawn(page, ".card.selected")).toEqual([name(graph, first)]);
      expect(await flaws(page)).toEqual([]);
    }
  }
});

test("a picture too large for the window says so, and can be fitted and zoomed", async () => {
  const page = await opened(await scannedCopy("queries"), { viewport: { width: 600, height: 800 } });
  const width = async () => (await page.locator(".frame > svg").boundingBox()).width;
  await page.getByRole("button", { name: "Fit it all" }).click();
  await eventually(width).toBeLessThanOrEqual(600);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await eventually(width).toBeGreaterThan(600);
});

test.for(["light", "dark"])("the page and its saved image follow a %s system, and the switch", async (colorScheme) => {
  const page = await opened(await scannedCopy("queries"), { colorScheme });
  await select(page, "sales_revenue.revenue");
  for (const isDark of [colorScheme === "dark", colorScheme !== "dark"]) {
    const ground = await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(Number(/\d+/.exec(ground)) < 128).toBe(isDark);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Save as an image").click()]);
    expect(download.suggestedFilename()).toBe("marts.sales_revenue.revenue.png");
    const gap = await page.$eval(".break.lit .body", (body) => getComputedStyle(body).fill);
    const [commonest, ...others] = await page.evaluate(coloursIn, readFileSync(await download.path(), "base64"));
    expect(commonest).toBe(ground);
    expect(others).toContain(gap);
    await page.getByLabel("Light or dark").click();
  }
});

/** Runs in the page. Those that fill some area, commonest first. */
async function coloursIn(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]), { resizeWidth: 500 });
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  const counts = new Map();
  for (let at = 0; at < data.length; at += 4) {
    const colour = `rgb(${data.subarray(at, at + 3).join(", ")})`;
    counts.set(colour, (counts.get(colour) ?? 0) + 1);
  }
  return [...counts.keys()].filter((colour) => counts.get(colour) > 50).sort((a, b) => counts.get(b) - counts.get(a));
}
