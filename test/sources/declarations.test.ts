import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { parse } from "yaml";
import { parseConfig } from "../../src/project/declarations/config.ts";
import { configJsonSchema } from "../../src/project/declarations/json-schema.ts";
import { kindsOf, project, REPOSITORY, scanned, storedBytes } from "../support/project.ts";

const fixture = (name) => readFileSync(join(REPOSITORY, "fixtures/declarations", name));
const WAREHOUSE = { "w.sql": fixture("warehouse.sql") };
const GROSS = "marts.revenue.gross -> finance.adjustments.delta transformation";
const REFUNDS = "marts.revenue.refunds -> finance.adjustments.delta transformation";
const MONTH = "marts.revenue.month -> finance.adjustments.month transformation";

const declared = (ending, content, files = {}) =>
  scanned({ ...WAREHOUSE, ...files, [`a.lineage.${ending}`]: content }, { dialect: "postgres" });
const stale = (made) => made.gaps().filter(({ kind }) => kind === "stale-declaration");
const workbook = (sheets) =>
  writeExcelFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

async function editedWorkbook(rows, edit) {
  const parts = unzipSync(await workbook({ Steps: rows }));
  const name = "xl/worksheets/sheet1.xml";
  return zipSync({ ...parts, [name]: strToU8(edit(strFromU8(parts[name]))) });
}

test.each(["steps.yaml", "steps.csv", "split.csv", "steps.xlsx", "map.json"])("%s is read", async (name) => {
  const made = await scanned({ ...WAREHOUSE, [name]: fixture(name), "lineage.yaml": `include: ${name}` });
  await made.scan({ paths: ["w.sql"] });
  expect(made.edges()).toEqual(["finance.adjustments -> Büro board table", GROSS, MONTH, REFUNDS]);
  expect(made.gaps()).toEqual([]);
  if (name === "map.json") return;
  expect(made.dataset("Büro board").kind).toBe("dashboard");
  expect(made.graph().steps).toContainEqual(
    expect.objectContaining({ name: "Refund adjustments", kind: "spreadsheet", owner: "finance" }),
  );
});

describe("a sheet", () => {
  const [gross, refunds, delta] = ["marts.revenue.gross", "marts.revenue.refunds", "finance.adjustments.delta"];

  test.each([
    ["semicolons", `Input;Output\r\n${gross}, ${refunds};${delta}\r\n;\r\n`],
    ["tabs in UTF-16", Buffer.from(`\uFEFFstep\tREADS\tWRITES\n\t${gross};${refunds}\t${delta}`, "utf16le")],
    ["a title and two headers", `Steps, 2025\n\nto,from\n${delta},${gross}\n\nfrom,to\n${refunds},${delta}`],
    ["a target left empty", `upstream,downstream\n${gross},${delta}\n${refunds},`],
    ["invisible characters", `from,to\n${gross}\u200b,${delta}\n${refunds},\u00a0${delta}`],
    ["quoted names", `from,to\n[marts].[revenue].[gross]|\`marts\`.revenue.refunds,${delta}`],
    ["a Markdown table", `| from | to |\n|:--|--|\n| ${gross}, ${refunds} | ${delta} |`],
    ["stacked headers", "Source,,Target,\nTable,Column,Table,Column\nrevenue,gross,adjustments,delta\n,refunds,,"],
    [
      "schemas and data types",
      "src_schema,src_table,src_col,Source Type,Target Table,Target Field\nmarts,revenue,gross;refunds,int,adjustments,delta",
    ],
  ])("with %s is read", async (_, csv) => {
    const made = await declared("csv", csv);
    expect(made.edges()).toEqual([GROSS, REFUNDS]);
    expect(kindsOf(made.gaps())).toEqual(["unmapped-column"]);
  });

  test.each([
    ["id,total\n1,2", "Its own are: id, total."],
    ["table_name,column_name\nt,a", "--schema a.lineage.csv"],
    ["query_text,start_time\nSELECT 1,2", "lineage import a.lineage.csv"],
    ["from,to\na,b,c", "a.lineage.csv:2: This row has more cells"],
    ["from,to\na,", "a.lineage.csv:2: This row has no target"],
    ["from,to\n#REF!,b", "a.lineage.csv:2: A formula gives #REF!"],
    ["from,source,to", '"from" and "source" head the same thing'],
    ["from_table,from_colum,to", 'Did you mean "from column"?'],
    ["from,to_column\na,b", "a.lineage.csv:2: The column b has no table"],
    ['from,to\n"a,b', "not valid CSV"],
    [Buffer.from("from,to\na,Büro", "latin1"), "is not in UTF-8"],
  ])("case %# is refused", async (csv, cause) => {
    await expect(declared("csv", csv)).rejects.toThrow(cause);
  });

  test("joins only what a row joins, and groups rows by name or else by target", async () => {
    const made = await declared("csv", "step,from,to\ns,revenue,x\ns,adjustments,y\n,revenue,z\n,adjustments,z");
    expect(made.upstream("x").nodes).toEqual(["marts.revenue"]);
    expect(made.graph().steps.flatMap(({ name }) => name ?? [])).toEqual(["s", "z"]);
  });

  test("says which rows it took for remarks", async () => {
    const made = await declared("csv", "from,to\nrevenue,board\nChecked by Ann");
    expect(made.gaps()).toMatchObject([{ severity: "info", line: 3 }]);
  });

  test("keeps no credential", async () => {
    const made = await declared("csv", "step,from,to\nhttps://u:hunter2@h/x,https://h/a.csv;jsessionid=hunter2,board");
    expect(storedBytes(made)).not.toContain("hunter2");
  });
});

describe("a name in one cell", () => {
  test.each([
    ["a known dataset", "revenue,finance.adjustments", "finance.adjustments"],
    ["a file's column", ",model.xlsx.total", "model.xlsx"],
    ["a new table in a known schema", `revenue.gross,finance.plan`, "finance.plan"],
    ["a column of what another row names", ",board.total\nrevenue,board", "board"],
    ["a column, as its source is", "revenue.gross,board.total\n,board.note", "board"],
    ["a dataset, as its source is", "revenue,crm.contacts\n,crm.deals", "crm.deals"],
  ])("is %s", async (_, rows, dataset) => {
    const made = await declared("csv", `from,to\n${rows}`);
    expect(made.names()).toContain(dataset);
    expect(kindsOf(made.gaps())).not.toContain("ambiguous-name");
  });

  test("that nothing settles is a gap, until lineage.yaml does", async () => {
    const made = await declared("csv", "from,to,from_kind\ncrm.deals,tool.list,salesforce");
    expect(made.gaps()).toContainEqual(expect.objectContaining({ kind: "ambiguous-name", line: 2 }));
    expect(made.graph().edges).toMatchObject([{ certain: false }]);
    await made.write({ "lineage.yaml": "sources: crm.deals" }).scan();
    expect(made.gaps()).toEqual([]);
  });
});

describe("a workbook", () => {
  test("is read from every worksheet with headers, and a gap names the worksheet", async () => {
    const sheets = {
      About: [["Read me"]],
      One: [
        ["from", "to", "step"],
        ["revenue.gross", "adjustments.delta", new Date(Date.UTC(2025, 0, 2))],
      ].map((row) => row.map((value) => (value instanceof Date ? { value, format: "dd/mm/yyyy" } : value))),
      Two: [["Title"], [], ["from", "to"], ["revenu", 2025]],
    };
    const made = await declared("xlsx", await workbook(sheets), { "~$a.lineage.xlsx": "Excel's lock" });
    expect(made.edges()).toEqual([GROSS, "revenu -> 2025 table"]);
    expect(made.graph().steps.map(({ name }) => name)).toContain("2025-01-02");
    expect(stale(made)).toMatchObject([{ line: 4, excerpt: 'Worksheet "Two"' }]);
  });

  test("tells a merged source from an empty one", async () => {
    const rows = [
      ["from", "to"],
      [{ value: "revenue", rowSpan: 2 }, "x"],
      [null, "y"],
      [null, "z"],
    ];
    expect((await declared("xlsx", await workbook({ rows }))).downstream("revenue").nodes).toEqual(["x", "y"]);
  });

  const withCell = (xml) => () =>
    editedWorkbook(
      [
        ["from", "to"],
        ["a", "b"],
      ],
      (sheet) => sheet.replace(/<c r="A2".*?<\/c>/, xml),
    );
  test.each([
    ["a failed formula", withCell('<c r="A2" t="e"><f>X</f><v>#N/A</v></c>'), ":2: A formula gives #N/A"],
    ["a formula with no result", withCell('<c r="A2"><f>X</f></c>'), ":2: A formula gives"],
    ["a far-off cell", withCell('<c r="XFD1048576"><v>1</v></c>'), "5,000,000 cells"],
    ["a huge part", () => zipSync({ "a.xml": new Uint8Array(51 * 2 ** 20) }, { level: 1 }), "50 MB unpacked"],
    ["a huge file", () => Buffer.alloc(6 * 2 ** 20), "5 MB"],
    ["a password", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), "encrypted"],
    ["its end cut off", () => fixture("steps.xlsx").subarray(0, 900), "damaged"],
    ["no worksheets", () => zipSync({ "a.txt": strToU8("a") }), "not an .xlsx workbook"],
  ])("with %s is refused", async (_, bytes, cause) => {
    await expect(declared("xlsx", await bytes())).rejects.toThrow(cause);
  });

  test("in the old format is refused by the command", async () => {
    const { status, stderr } = await project({ "steps.xls": "" }).run("scan", "steps.xls");
    expect([status, stderr]).toEqual([2, expect.stringContaining("Save it as .xlsx or CSV")]);
  });
});

describe("JSON", () => {
  test.each([
    [{ $schema: "x", steps: [{ name: "s", columns: { "adjustments.delta": "revenue.gross" } }] }],
    [[{ from: ["revenue.gross"], to: "adjustments.delta" }]],
  ])("%j is read", async (data) => {
    expect((await declared("json", JSON.stringify(data, null, "\t"))).edges()).toEqual([GROSS]);
  });

  test.each([
    ['{\n"a.b": [\n1]}', ':3: "a.b" needs a list of names'],
    ['{"a.b": [],\n"a.b": []}', ':2: "a.b" is already on line 1'],
    ['{\n// note\n"a.b": []}', ":2: Comments"],
    ['[{"table_name": "t", "column_name": "a"}]', "--schema"],
  ])("%j is refused", async (json, cause) => {
    await expect(declared("json", json)).rejects.toThrow(cause);
  });
});

describe("YAML", () => {
  test.each(["", "---\n"])("adds up repeated keys after %j", async (marker) => {
    const part = (n) =>
      `sources: in${n}\ndatasets:\n  out${n}: { kind: board }\naccept:\nsteps:\n  - name: s${n}\n    reads: [in${n}, revenu${n}]\n    writes: out${n}\n`;
    const made = await declared("yaml", part(1) + marker + part(2));
    expect(made.dataset("out2").kind).toBe("board");
    expect(made.dataset("in1").source).toBe(true);
    expect(made.gaps().map(({ line }) => line)).toEqual([7, marker ? 16 : 15]);
  });

  test.each([
    ["dialect: mysql\n---\ndialect: tsql", ':3: "dialect" is already on line 1'],
    ["datasets: { a: }\ndatasets: { a: }", ':2: "a" is already on line 1'],
    ["steps:\n- name: a\n  name: b", ':3: "name" is already on line 2'],
    ["steps: [{ name: a, writes: b }]\nsteps:\n- nam: a", ':3: Unknown key "nam"'],
    ["datasets: {}\ndatasets: [a]", ":2: datasets must be a map"],
    ["sources:\u00a0a\nsteps:", ":1: A no-break space"],
  ])("%j is refused", async (yaml, cause) => {
    await expect(declared("yaml", yaml)).rejects.toThrow(cause);
  });

  const validate = new Ajv({ allowUnionTypes: true }).compile(configJsonSchema());
  test.each([
    [true, ""],
    [true, fixture("steps.yaml").toString()],
    [true, readFileSync(join(REPOSITORY, "queries/lineage.yaml"), "utf8")],
    [true, "sources: a\nsteps:\ndefaults:\ndatasets: { a: , b: { owner: , columns: [c], tags: pii } }"],
    [true, "datasets: { a: &a { owner: x }, b: { <<: *a } }\naccept: [{ kind: template, reason: r }]"],
    [false, "sorces: a"],
    [false, "sources: { a: b }"],
    [false, "steps: [{ name: a }]"],
    [false, "steps: [{ writes: a }]"],
    [false, "accept: [{ gap: g1 }]"],
    [false, "accept: [{ reason: r }]"],
    [false, "accept: [{ kind: nope, reason: r }]"],
  ])("the JSON Schema and the reader both say %s of case %#", (isValid, yaml) => {
    expect(validate(parse(yaml, { merge: true }))).toBe(isValid);
    const read = expect(() => parseConfig(yaml, "lineage.yaml"));
    (isValid ? read.not : read).toThrow();
  });

  test("the JSON Schema describes every key", () => {
    JSON.stringify(configJsonSchema(), (key, value) => {
      if (key === "properties") for (const property of Object.values(value)) expect(property.description).toBeTruthy();
      return value;
    });
  });
});

describe("a wrong name gives its line and the nearest", () => {
  const forms = {
    yaml: (from, to) => `steps:\n- name: s\n  columns: { ${to}: ${from} }`,
    csv: (from, to) => `from,to,notes\r\n\r\n${from},${to},"two\r\nlines"`,
    json: (from, to) => `{\n\n"${to}": ["${from}"]}`,
    xlsx: (from, to) => workbook({ Steps: [["from", "to"], [], [from, to]] }),
  };
  const files = { "io.sql": "COPY finance.adjustments FROM 'in.csv'; COPY marts.revenue TO 'out/revenue.csv';" };
  describe.each(Object.keys(forms))("in %s", (ending) => {
    test.each([
      ["marts.revenu.gross", "finance.adjustments.delta", "marts.revenue"],
      ["dw.mrats.revenue.gross", "finance.adjustments.delta", "marts.revenue"],
      ["marts.revenue.gros", "finance.adjustments.delta", "gross"],
      ["revenu.csv.gross", "finance.adjustments.delta", "out/revenue.csv"],
      ["marts.revenue.gross", "finance.adjustmnets.delta", "finance.adjustments"],
      ["marts.revenue.gross", "finance.adjustments.detla", "delta"],
    ])("%s -> %s", async (from, to, meant) => {
      expect(stale(await declared(ending, await forms[ending](from, to), files))).toMatchObject([
        { file: `a.lineage.${ending}`, line: 3, fix: expect.stringContaining(`Did you mean ${meant}?`) },
      ]);
    });
  });

  test("but not where a step writes something new", async () => {
    const files = { "b.sql": "CREATE TABLE plan_2024 (x int)" };
    expect(stale(await declared("csv", "from,to\n,marts.revenues\n,plan_2025", files))).toEqual([]);
  });

  test("under sources, as information", async () => {
    expect((await declared("yaml", "sources:\n- finanse.*\n- revenu")).gaps()).toMatchObject([
      { severity: "info", line: 2, fix: expect.stringContaining("finance.*?") },
      { severity: "info", line: 3, fix: expect.stringContaining("marts.revenue?") },
    ]);
  });
});

test("the same steps give the same edges in every form", async () => {
  const source = fc.constantFrom("marts.revenue.gross", "MARTS.REVENUE.MONTH", "revenue.refunds", "adjustments.reason");
  const target = fc.constantFrom("finance.adjustments.delta", "finance.plan.total", "m.xlsx.a", "m.xlsx.b", "board.n");
  const maps = fc.dictionary(target, fc.uniqueArray(source, { maxLength: 3 }), { minKeys: 1 });
  const property = fc.asyncProperty(maps, async (map) => {
    const entries = Object.entries(map);
    const rows = [["from", "to"], ...entries.map(([to, from]) => [from.join("; "), to])];
    const steps = entries.map(([to, from]) => `- name: s\n  columns:\n    ${to}: [${from}]\n`);
    const expected = (await declared("yaml", `steps:\n${steps.join("")}`)).edges();
    expect(expected).toHaveLength(entries.flatMap(([, from]) => from).length);
    const others = { csv: rows.join("\n"), xlsx: await workbook({ rows }), json: JSON.stringify(map) };
    for (const [ending, content] of Object.entries(others))
      expect((await declared(ending, content)).edges()).toEqual(expected);
  });
  await fc.assert(property, { seed: 20_260_901, numRuns: 20 });
});
