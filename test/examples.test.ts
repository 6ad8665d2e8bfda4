import { describe, expect, test } from "vitest";
import { nameOf, scannedCopy } from "./support/project.ts";

describe("the example in queries/", () => {
  test("revenue comes from de-duplicated payments", async () => {
    const example = await scannedCopy("queries");
    expect(example.upstream("monthly_revenue.revenue")).toMatchObject({
      nodes: ["marts.account_payments.amount", "raw.payments.amount_cents", "staging.payments.amount"],
      complete: true,
    });
    expect(example.upstream("monthly_revenue.revenue", { rows: true }).nodes).toEqual(
      expect.arrayContaining(["raw.payments.received_at", "raw.payments.status", "raw.accounts.is_internal"]),
    );
  });

  test("the second revenue figure goes cold at a hand-typed file", async () => {
    const example = await scannedCopy("queries");
    const walk = example.upstream("sales_revenue.revenue");
    expect(walk).toMatchObject({ complete: false, gaps: ["unmapped-import"] });
    expect(walk.nodes).toContain("sales.closed_deals.contract_value");
    expect(walk.nodes.join()).not.toContain("payments");
  });

  test("the declared spreadsheet step is an edge, and the undeclared one is two gaps", async () => {
    const example = await scannedCopy("queries");
    expect(example.edges()).toContain("marts.monthly_revenue.revenue -> finance.adjustments.delta transformation");
    expect(example.upstream("weekly_report.revenue").complete).toBe(true);
    expect(example.gaps().map(({ kind, datasets }) => [kind, ...datasets])).toEqual([
      ["unmapped-export", "marts.account_owners", "shared/accounts.csv"],
      ["unmapped-import", "sales.closed_deals", "shared/deals_FINAL_v3.csv"],
    ]);
  });

  test("email travels two hops, and is not in the export", async () => {
    const example = await scannedCopy("queries");
    expect(example.downstream("raw.members.email")).toMatchObject({
      nodes: ["marts.account_owners.owner_email", "staging.members.email"],
      complete: true,
    });
  });

  test("nothing reads the unused table, while the exported one only looks unused", async () => {
    const example = await scannedCopy("queries");
    expect(example.downstream("plan_mix_2025")).toMatchObject({ nodes: [], complete: true });
    expect(example.downstream("account_owners")).toMatchObject({ complete: false, gaps: ["unmapped-export"] });
  });
});

test("all 15 columns of the shop warehouse are mapped", async () => {
  const shop = await scannedCopy("fixtures/shop");
  const sources = {};
  for (const { from, to, kind } of shop.graph().edges) {
    if (to.column === null || !/^(?:fact|dim)_/.test(to.dataset)) continue;
    sources[nameOf(to)] = [...(sources[nameOf(to)] ?? []), `${kind} ${nameOf(from)}`].sort();
  }
  const copied = (target, source, columns) =>
    Object.fromEntries(columns.split(" ").map((column) => [`${target}.${column}`, [`identity ${source}.${column}`]]));
  expect(sources).toEqual({
    ...copied("fact_orders", "orders", "order_id order_date product_id store_id quantity unit_price"),
    ...copied("dim_product", "products", "product_id product_name category list_price"),
    ...copied("dim_store", "stores", "store_id store_name city"),
    "fact_orders.revenue": ["transformation orders.quantity", "transformation orders.unit_price"],
    "dim_store.country": [expect.stringMatching(/^(?:conditional|transformation) stores\.city$/)],
  });
  expect(shop.upstream("dim_store.country")).toMatchObject({
    nodes: ["stores.city", "stores.csv.city"],
    complete: true,
  });
  expect(shop.gaps()).toEqual([]);
});
