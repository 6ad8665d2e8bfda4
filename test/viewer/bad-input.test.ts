import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { drawn, eventually, opened, select, test } from "../support/browser.ts";
import { scanned } from "../support/project.ts";

const MARKUP = `</script><img src=x onerror=alert(1)><!-- '&amp;`;

test("markup in names, SQL and notes shows as text", async () => {
  const notes = { owner: MARKUP, description: MARKUP, kind: MARKUP, tags: [MARKUP] };
  const made = await scanned({
    "a'&amp;.sql": `CREATE TABLE "${MARKUP}" AS SELECT x || '</script><u>' AS "<u>""c" FROM source;\nSELEC </script><u>;`,
    "lineage.yaml": JSON.stringify({
      dialect: "postgres",
      datasets: { noted: notes },
      steps: [{ name: MARKUP, reads: ["source"], writes: ["noted"] }],
    }),
  });
  const page = await opened(made);
  const shown = async () => {
    expect(await page.locator("img, u").count()).toBe(0);
    return page.innerText("aside");
  };
  expect(await drawn(page)).toContain(MARKUP);
  await page.keyboard.type("/<u>");
  await eventually(() => page.getByRole("option").allTextContents()).toEqual([`${MARKUP}.<u>"c`]);
  await page.keyboard.press("Enter");
  await eventually(() => page.innerText("aside h2")).toBe('<u>"c');
  expect(await shown()).toContain(`x || '</script><u>' AS "<u>""c"`);
  expect(await shown()).toContain("a'&amp;.sql:1");
  await Promise.all([page.waitForEvent("download"), page.getByLabel("Save as an image").click()]);

  await select(page, "noted");
  expect(await shown()).toContain(`owner: ${MARKUP}`);
  expect(await shown()).toContain(`By hand: ${MARKUP}`);
  await page.locator(".brand").click();
  await page.locator(".gap-link", { hasText: "Unreadable" }).click();
  await eventually(shown).toContain("SELEC </script><u>");
});

test("names that mean something to JavaScript or to a URL are only names", async () => {
  const names = ["__proto__", "constructor", "a&gap=b#c%20+d"];
  const sql = names.map((name) => `CREATE TABLE "${name}" AS SELECT x AS "${name}" FROM source;`);
  const page = await opened(await scanned({ "a.sql": sql.join("\n") }, { dialect: "postgres" }));
  for (const name of names) {
    await page.getByRole("link", { name: `${name}, table` }).click();
    await page.locator(".card.selected .row", { hasText: name }).click();
    await eventually(() => page.locator(".row.selected").allTextContents()).toEqual([name]);
  }
});

test("an empty graph says what to run", async () => {
  const page = await opened(await scanned({ "a.sql": "-- nothing yet" }));
  expect(await page.innerText("main")).toMatch(/The graph is empty\s+Run lineage scan PATH/);
});

test("a damaged file says so", async () => {
  const made = await scanned({ "a.sql": "CREATE TABLE b AS SELECT x FROM a" });
  const page = await opened(made);
  made.write({ "page.html": readFileSync(made.path("page.html"), "utf8").replace(/(octet-stream">.{40}).{40}/, "$1") });
  await page.reload();
  await eventually(() => page.innerText("body")).toContain("This file is damaged");
});
