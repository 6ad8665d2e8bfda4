// Makes the README's picture, docs/page.png, from the example project. Build first.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openGraph, scan } from "../dist/index.js";
import { launch } from "./browser.js";

const browser = await launch();
const folder = mkdtempSync(join(tmpdir(), "lineage-"));
try {
  const project = { cwd: "queries", db: join(folder, "lineage.db") };
  await scan(project);
  const graph = openGraph(project);
  const html = graph.page({ name: "sales_revenue.revenue" });
  graph.close();
  const page = await browser.newPage({ viewport: { width: 1600, height: 760 } });
  await page.setContent(html);
  await page.waitForSelector(".row.selected");
  await page.screenshot({ path: "docs/page.png" });
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
