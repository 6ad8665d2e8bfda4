import { expect, test } from "vitest";
import { addReceipt, correctReceipt, recordRun } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { succeeding } from "./pipelines.ts";

/** What each relation's arguments must be, by PROV-DM. */
const RELATIONS = {
  used: { "prov:activity": ["activity"], "prov:entity": ["entity"] },
  wasGeneratedBy: { "prov:entity": ["entity"], "prov:activity": ["activity"] },
  wasDerivedFrom: { "prov:generatedEntity": ["entity"], "prov:usedEntity": ["entity"] },
  wasAttributedTo: { "prov:entity": ["entity"], "prov:agent": ["agent"] },
  wasAssociatedWith: { "prov:activity": ["activity"], "prov:agent": ["agent"] },
  wasInfluencedBy: { "prov:influencee": ["entity"], "prov:influencer": ["entity", "activity"] },
  specializationOf: { "prov:specificEntity": ["entity"], "prov:generalEntity": ["entity"] },
};

function expectValid({ prefix, entity, activity, agent, ...relations }) {
  const things = { entity, activity, agent };
  const name = new RegExp(`^(?:prov|${Object.keys(prefix).join("|")}):(?:[\\w/.~-]|%[\\dA-F]{2})+(?<!\\.)$`);
  for (const [id, attributes] of Object.values(things).flatMap((all) => Object.entries(all ?? {})))
    for (const word of [id, ...Object.keys(attributes)]) expect(word).toMatch(name);
  for (const [kind, statements] of Object.entries(relations)) {
    for (const statement of Object.values(statements))
      for (const [role, kinds] of Object.entries(RELATIONS[kind]))
        expect(
          kinds.some((one) => things[one][statement[role]]),
          `${kind} ${statement[role]}`,
        ).toBe(true);
  }
  const generated = Object.values(relations.wasGeneratedBy).map((statement) => statement["prov:entity"]);
  expect(generated).toEqual([...new Set(generated)]);
}

test("PROV-JSON has the graph, each version, and who and what made it, and keeps PROV's constraints", async () => {
  const made = project({
    "lineage.yaml": "datasets: { totals: { owner: finance } }",
    "a (1).csv": "id,x\n1,2\n",
    "load.sql": `CREATE TABLE t (id int, x int); COPY t FROM 'b.csv'; CREATE TABLE totals AS SELECT sum(x) AS "x." FROM t;
      INSERT INTO t SELECT 0, "x." FROM totals; CREATE VIEW apart AS SELECT y FROM elsewhere`,
  });
  const cwd = made.root;
  const copy = (work) => recordRun({ cwd, name: "copy", inputs: ["a (1).csv"], outputs: ["b.csv"] }, work);
  const write = ({ count }) => count("rows kept", 1) ?? made.write({ "b.csv": "id,x\n1,2\n" });
  await addReceipt("a (1).csv", { cwd, publisher: "Bank", licence: "CC0" });
  await copy(write);
  made.write({ "a (1).csv": "id,x\n1,3\n" });
  await correctReceipt("a (1).csv", { cwd, by: "support", reason: "A slip" });
  await copy(write);
  await copy(() => Promise.reject(new Error("no"))).catch(() => {});

  const document = JSON.parse((await succeeding(made, "export", "--format", "prov")).stdout);
  expectValid(document);
  const label = (id) => (document.entity[id] ?? document.activity[id] ?? document.agent[id])["prov:label"];
  const pairs = (kind) =>
    Object.values(document[kind]).map((statement) =>
      Object.keys(RELATIONS[kind])
        .map((role) => label(statement[role]))
        .join(" < "),
    );
  expect(pairs("wasDerivedFrom")).toEqual(
    expect.arrayContaining([
      "b.csv, version 1 < a (1).csv, version 1",
      "a (1).csv, version 2 < a (1).csv, version 1",
      "t < b.csv",
      "apart.y < elsewhere.y",
    ]),
  );
  expect(pairs("wasDerivedFrom").filter((pair) => /^(?:t < totals|totals < t|b.csv.x .*)$/.test(pair))).toHaveLength(1);
  expect(pairs("wasAttributedTo")).toEqual(expect.arrayContaining(["totals < finance", "a (1).csv, version 1 < Bank"]));
  expect(pairs("wasAssociatedWith")).toEqual(["Correction of a (1).csv < support"]);
  const runs = Object.values(document.activity).filter((one) => one["prov:label"] === "copy");
  expect(runs.map((run) => [run["lineage:exitStatus"].$, run["lineage:count/rows%20kept"]?.$])).toEqual([
    ["0", "1"],
    ["0", "1"],
    ["1", undefined],
  ]);
  expect(JSON.stringify(document.entity)).toContain("elsewhere is read, but no known step fills it");

  const part = JSON.parse((await succeeding(made, "export", "apart", "--format", "prov")).stdout);
  expectValid(part);
  expect(JSON.stringify(part)).not.toContain("b.csv");
});
