import { expect } from "vitest";
import { card, drawn, eventually, opened, select, test } from "../support/browser.ts";
import { scannedCopy } from "../support/project.ts";

const heading = (page) => eventually(() => page.innerText("aside h2"));

test("search works by keyboard alone", async () => {
  const page = await opened(await scannedCopy("queries"));
  const options = () => page.getByRole("option").allTextContents();
  await page.keyboard.type("/MEMBERS");
  await eventually(async () => (await options()).slice(0, 2)).toEqual(["raw.members", "staging.members"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await eventually(() => drawn(page, ".card.selected")).toEqual(["staging.members"]);

  await page.keyboard.press("Control+k");
  await page.keyboard.type("weekly rev");
  await eventually(options).toEqual(["reports.weekly_report.revenue"]);
  await page.keyboard.press("Escape");
  await eventually(options).toEqual([]);

  await page.keyboard.type("/weekly_reprot");
  await page.keyboard.press("Enter");
  await eventually(() => page.getByRole("alert").innerText()).toContain("reports.weekly_report");
});

test("the selection is in the fragment, and back, forward and reload follow it", async () => {
  const page = await opened(await scannedCopy("queries"));
  const first = await page.innerText("aside h2");
  await card(page, "marts.sales_revenue").locator(".head").click();
  await card(page, "marts.sales_revenue").locator(".row", { hasText: "revenue" }).click();
  await heading(page).toBe("revenue");
  expect(new URL(page.url()).hash).toBe("#dataset=marts.sales_revenue&column=revenue");
  await page.locator(".break.lit .mark").click();
  await heading(page).toBe("Unmapped import");
  await page.reload();
  await heading(page).toBe("Unmapped import");
  for (const title of ["revenue", "sales_revenue", first]) {
    await page.goBack();
    await heading(page).toBe(title);
  }
  await page.goForward();
  await heading(page).toBe("sales_revenue");
});

test("a selection does not shuffle the cards of a whole graph", async () => {
  const page = await opened(await scannedCopy("queries"));
  const order = () =>
    page.$$eval(".card", (cards) =>
      cards
        .map((each) => [each.transform.baseVal[0].matrix, each.dataset.name])
        .sort(([a], [b]) => a.e - b.e || a.f - b.f)
        .map(([, name]) => name),
    );
  const before = await order();
  await select(page, "weekly_report.revenue");
  expect(await order()).toEqual(before);
});

test.for([
  ["#dataset=raw.members&column=gone", "gone"],
  ["#dataset=nowhere", "nowhere"],
  ["#gap=g0", "no gap g0"],
])("a link to what is not there, %s, says so", async ([fragment, words]) => {
  const page = await opened(await scannedCopy("queries"), { fragment });
  expect(await page.getByRole("alert").innerText()).toMatch(new RegExp(words, "i"));
  expect(await drawn(page, ".card.selected")).toEqual([]);
});
