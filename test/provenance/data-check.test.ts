import { expect, test } from "vitest";
import { checkData } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { json, ORDERS, orderProject, orderRules, succeeding } from "./pipelines.ts";

const NOW = "2026-08-16 09:00";

async function outcomes(made, now = NOW) {
  const { results } = await checkData({ cwd: made.root, now });
  return results.map(({ status, rule, rows, message }) =>
    status === "error" ? message : [status, rule.kind, ...rule.columns, ...rows.map(({ row }) => row)].join(" "),
  );
}

function ruled(expectations, csv, data = "{}") {
  return project({ "a.csv": csv, "lineage.yaml": `datasets: { a.csv: { data: ${data}, expect: ${expectations} } }` });
}

const FOUND = [
  "failed unique order_id 7 8",
  "failed fresh ordered_at 11",
  "passed rows",
  "failed not_null price 3",
  "passed not_null product_id",
  "failed range quantity 5",
  "failed references product_id 6",
  "failed baseline price 9",
];

test("twelve orders: stale by 47.58 h, of the right volume, and with each of five faults found", async () => {
  const made = orderProject();
  const { status, stdout } = await made.run("check", "--data", "--now", NOW);
  expect(status).toBe(1);
  expect(stdout).toContain(
    "FAILED fresh ordered_at: the newest is 47.58 h old (2026-08-14 09:25 UTC), against a limit of 24 h (lineage.yaml:7)",
  );
  expect(stdout).toContain("ok rows: 12 rows, within 5 to 20");
  expect(stdout).toContain("row 3: order_id=1003, price=(empty)\n      Downstream: sales\n");
  expect(stdout).toContain("row 7: order_id=1007\n      row 8: order_id=1007\n      Downstream: sales, by_product\n");
  expect(stdout).toContain("row 5: order_id=1005, quantity=0");
  expect(stdout).toContain("row 6: order_id=1006, product_id=P9\n      Downstream: by_product\n");
  expect(stdout).toContain("row 9: order_id=1008, price=1999");
  expect(await outcomes(made)).toEqual(FOUND);
  expect((await made.run("check", "--data", "--now", NOW, "--format", "github")).stdout).toContain(
    "::error file=lineage.yaml,line=11,title=orders%3A range quantity::1 row",
  );

  const mended = ORDERS.replace("P3,1,\n", "P3,1,32.50\n")
    .replace("P2,0", "P2,1")
    .replace("P9", "P3")
    .replace("1007", "1012")
    .replace("1999", "19.99");
  made.write({ "orders.csv": mended });
  expect((await succeeding(made, "check", "--data", "--now", "2026-08-15T11:25+02:00")).stdout).toContain(
    "Passed: 8 of 8 rules",
  );
});

test("coverage lists the columns that have no rule", async () => {
  const made = orderProject({ "lineage.yaml": orderRules("orders.csv").replace("key: order_id", "") });
  await succeeding(made, "scan");
  expect((await json(made, "coverage", "orders")).withoutRule).toEqual([{ dataset: "orders", columns: ["order_id"] }]);
  expect((await made.run("coverage")).stdout).toContain("  - sales: order_id, total\n");
});

test.each([
  ["semicolons, a byte-order mark and CR LF", `\ufeff${ORDERS.replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
  ["UTF-16 with tabs", Buffer.from(`\ufeff${ORDERS.replaceAll(",", "\t")}`, "utf16le")],
  ["a title, empty rows and a row count", `Orders, August\n\n${ORDERS.replace("\n1005", "\n,,,,\n\n1005")}(12 rows)\n`],
  ["spaces, and a last cell left out", ORDERS.replace("P3,1,\n", "P3,1\n").replaceAll(",", ", ")],
  [
    "mixed line ends, and its header again",
    ORDERS.replace("\n1003", "\r\n1003").replace("1008", `${ORDERS.split("\n")[0]}\n1008`),
  ],
  ["ids that became decimals, and NULL", ORDERS.replace(/^\d+/gm, "$&.0").replace("P3,1,\n", "P3,1,NULL\n")],
])("a file with %s gives the same", async (_, csv) => {
  expect(await outcomes(orderProject({ "orders.csv": csv }))).toEqual(FOUND);
});

test("numbers and dates that could be read in two ways are not guessed at", async () => {
  const [range, german] = ["{ range: { x: { max: 1000 } } }", "id;x\n1;12,5\n2;1.200,5\n"];
  expect(await outcomes(ruled(range, german))).toEqual([
    expect.stringMatching(/such as "12,5" in row 1. State the decimal mark/),
  ]);
  expect(await outcomes(ruled(range, german, '{ decimal: "," }'))).toEqual(["failed range x 2"]);
  expect(await outcomes(ruled(range, 'id,x\n1,"1,200.5"\n2,about 5\n3,\n4,7\n', '{ decimal: "." }'))).toEqual([
    "failed range x 1 2",
  ]);
  expect(await outcomes(ruled("{ fresh: { column: x, within: 1d } }", "id,x\n1,08/09/2026\n"))).toEqual([
    expect.stringContaining("day or the month first"),
  ]);
});

test("freshness follows zones, and a time in the future does not count", async () => {
  const age = async (values, more = "") => {
    const made = ruled(`{ fresh: { column: x, within: 90m${more} } }`, `x\n${values.join("\n")}\n`);
    const [{ observed, status }] = (await checkData({ cwd: made.root, now: NOW })).results;
    return [observed, status];
  };
  expect(await age(["2026-08-16T09:30:00+02:00", "2026-08-16 07:00"])).toEqual([1.5, "passed"]);
  expect(await age(["2026-08-16 08:00"], ", zone: Europe/Berlin")).toEqual([3, "failed"]);
  expect(await age(["2062-08-16", "2026-07-17 09:00", "2020-01-01"])).toEqual([720, "failed"]);
  expect(await age([])).toEqual([undefined, "failed"]);
});

test("keys of several columns, and baselines for each row and from another dataset", async () => {
  const made = project({
    "a.csv": "day,shop,x\n1,a,10\n1,b,11\n1,b,900\n,b,9\n,b,10\n",
    "b.csv": "total\n935\n",
    "lineage.yaml": `datasets:
  b.csv: { expect: { baseline: { total: { sum: a.csv.x, tolerance: 5 } } } }
  a.csv: { expect: { unique: [[day, shop]], baseline: { x: { each: 10, tolerance: 10% } } } }`,
  });
  expect(await outcomes(made)).toEqual(["failed unique day shop 2 3", "failed baseline x 3", "passed baseline total"]);
});

test("a rule that cannot be tested fails the check, and costs no other", async () => {
  const made = orderProject({
    "products.csv": null,
    "lineage.yaml": orderRules("orders.csv").replace("[price,", "[prise,"),
  });
  expect(await outcomes(made)).toEqual(
    FOUND.with(3, "orders.csv has no column prise. Did you mean price?").with(
      6,
      "Cannot read products.csv: it does not exist.",
    ),
  );
  made.write({ "orders.csv": null });
  expect(await made.run("check", "--data")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("ERROR 8 rules: Cannot read orders.csv"),
  });
  expect((await made.run("check", "--data", "--now", "soon")).stderr).toContain("--now takes a time");
  expect((await project({ "a.sql": "SELECT 1" }).run("check", "--data")).stderr).toContain("There is no rule to check");
});

test.each([
  ["expect: { fresh: { column: at, within: 24 } }", "must be a length of time"],
  ["expect: { rows: { min: 9, max: 2 } }", "lower bound over its upper one"],
  ["expect: { notnull: a }", 'Did you mean "not_null"?'],
  ["expect: { references: { a: products } }", "must name a column as dataset.column"],
  ["expect: { baseline: { a: { tolerance: 5% } } }", "one of average, sum and each"],
  ["data: postgres://ana:hunter2@db/shop", "put the URL in an environment variable"],
  ["data: { env: postgres://ana:hunter2@db/shop }", "and not its value"],
])("%s is refused with its line", async (entry, message) => {
  const error = await project({ "lineage.yaml": `datasets:\n  a:\n    ${entry}` })
    .scan()
    .catch((thrown) => thrown);
  expect(error.message).toMatch(/^lineage.yaml:3: /);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("hunter2");
});
