import { expect, onTestFinished, test } from "vitest";
import { checkData, probe, trace } from "../../src/index.ts";
import { DataSources } from "../../src/provenance/data/sources.ts";
import { project } from "../support/project.ts";

function open(csv) {
  const data = new DataSources(project({ "a.csv": csv }).root);
  onTestFinished(() => data.close());
  return data.open({ file: "a.csv" });
}

test.each([
  ["id;amt\n1;10\n2;5\nSumme;15\n", "total"],
  ["id,amt\n1,10\n2,5\n,15\n", "total"],
  ["id,amt\n1,10\n2,5\nTotal,14\n", "total"],
  ["firm,amt\nShell,10\nBP,5\nTotal,15\n", "total"],
  ["amt,firm\n10,Shell\n5,BP\n15,Total\n", "total"],
  ["firm;amt\nShell;1.200,50\nBP;5,25\nGesamt;1.205,75\n", "total"],
  ["firm,amt\nA,10\nB,5\nC,7\nD,9\nAll firms,31\n", "total"],
  ['id,item,amt\n1,"open,10\n2,bolt,-5\n3,"nail",30\n4,x,1\n', "a quote on line 2 is never closed"],
  ['id,item\r\n1,"a\r\nb"\r\n\r\n2,"open\r\n3,7" nail\r\n', "a quote on line 5 is never closed"],
  ["<!doctype html>\n<html><body>Sign in</body>\n</html>\n", "web page"],
])("%j is refused", async (csv, cause) => {
  await expect(open(csv)).rejects.toThrow(cause);
});

test.each([
  ["firm,amt\nShell,10\nBP,5\nTotal,7\n", 3],
  ["firm,land,amt\nShell,UK,10\nBP,UK,5\nTotal,,7\n", 3],
  ["firm,amt\nA,1\nB,2\nC,3\n", 3],
  ["id,amt\n1,10\n2,20\n3,30\n", 3],
  ["id,amt\n1,10\n2,5\n,7\n", 3],
  ['id,item,amt\n1,"""a""\r\nb",3\n2,5" nail\n3,"big" nail,4\n', 3],
])("%j is all data", async (csv, rows) => {
  expect(await (await open(csv)).count()).toBe(rows);
});

test.each([
  ["id;amt\n1;1.200\n2;950\n3;2.500\n", undefined, "error", 950],
  ["id;amt\n1;1.200\n2;950\n3;2.500\n", ",", "passed", 4650],
  ["id;amt\n1;1.200\n2;950\n3;2.500\n", ".", "passed", 953.7],
  ["id;amt\n1;1.200\n2;950\n3;2.5\n", undefined, "passed", 953.7],
  ["id,amt\n1,1.200\n2,950\n3,2.500\n", undefined, "passed", 953.7],
])("%j with the decimal mark %s", async (csv, decimal, status, sum) => {
  const a = { data: { file: "a.csv", decimal }, expect: { range: { amt: { min: 0 } } } };
  const { root: cwd } = project({ "a.csv": csv, "lineage.yaml": JSON.stringify({ datasets: { a } }) });
  expect((await checkData({ cwd })).results).toMatchObject([{ status }]);
  const { hops, unjudged } = await probe("a.amt", { cwd });
  expect([hops[0].sum, unjudged.length]).toEqual([sum, Number(status === "error")]);
});

test("trace finds several rows for just the keys that unique says repeat", async () => {
  const ids = ["1E5", "100000", "1.1", "1.10", "007", "7", "7.0", "2026-08-01", "2026-08-01T00:00:00", "70"];
  const { root: cwd } = project({
    "a.csv": `id,n\n${ids.map((id) => `${id},1\n`).join("")}`,
    "lineage.yaml": "datasets: { a: { data: a.csv, key: id } }",
  });
  const found = [];
  for (const id of ids) found.push((await trace("a", { id }, { cwd })).hops[0].rows.map(({ row }) => row));
  expect(found).toEqual([[1], [2], [3], [4], [5], [6, 7], [6, 7], [8, 9], [8, 9], [10]]);
  expect((await checkData({ cwd })).results[0].rows.map(({ row }) => row)).toEqual([6, 7, 8, 9]);
});
