import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { DataSources } from "../../src/provenance/data/sources.ts";
import { inline } from "../../src/report/formats/yaml.ts";
import { CsvReader, csvText } from "../../src/text/csv/reader.ts";
import { imported, project, scanned, tableEdges } from "../support/project.ts";

const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\r\n') });
const grid = fc.array(fc.tuple(cell, cell), { minLength: 1 });

test("records are the same in chunks of any size, with any line ends", () => {
  const ending = fc.constantFrom("\n", "\r\n", "\r");
  const property = fc.property(grid, ending, fc.integer({ min: 1, max: 20 }), (rows, record_delimiter, size) => {
    const text = stringify(rows, { record_delimiter, quoted_match: /[\r\n]/, eof: false });
    const found = [];
    const reader = new CsvReader({ delimiter: "," }, ({ cells }) => found.push(cells) > 0);
    for (let at = 0; at < text.length; at += size) reader.add(text.slice(at, at + size));
    reader.end();
    expect(found).toEqual(rows);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("another parser reads the CSV and the YAML that we write", () => {
  fc.assert(
    fc.property(grid, (rows) => void expect(parse(csvText(rows), { record_delimiter: "\n" })).toEqual(rows)),
    { seed: 1 },
  );
  const name = fc.oneof(fc.string(), cell, fc.constantFrom("no", "1e3", "null", "a: b", "---", "a #b", "<<"));
  const property = fc.property(name, (text) => {
    expect(inline([text]) + inline(text)).not.toContain("\n");
    expect(parseYaml(`- ${inline(text)}\n- ${inline(`t.${text}`)}: ${inline([text])}`)).toEqual([
      text,
      { [`t.${text}`]: [text] },
    ]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

async function rowCount(csv) {
  const data = new DataSources(project({ "a.csv": csv }).root);
  onTestFinished(() => data.close());
  return (await data.open({ file: "a.csv" })).count();
}

const withFirstRow = (row) => `item,day,weight,price\n${row}\nbolt,2026-08-01,1.5,3\nnut,2026-08-02,2,4\n`;

test.each([",,kg,EUR", "-,-,-,$", ",,kg", "text,yyyy-mm-dd,[m/s²],(€)", "Units,UTC,°C,per mille"])(
  "%j under a header is units",
  async (row) => expect(await rowCount(withFirstRow(row))).toBe(2),
);

test.each([
  "nail,,kg,",
  "m,,,",
  ",,unknown,pending",
  "-,,N/A,N/A",
  ",,kg,5",
  "[deleted],,[deleted],",
  ",2026-08-01,g,",
])("%j under a header is data", async (row) => expect(await rowCount(withFirstRow(row))).toBe(3));

test("a list of columns may have a row of units and a total", async () => {
  const files = {
    "q.sql": "SELECT * FROM t",
    "c.csv": "table_name,column_name,length\n,,bytes\nt,a,4\nt,b,8\nTotal,,12\n",
  };
  expect((await scanned(files, { paths: ["q.sql"], schema: ["c.csv"] })).dataset("t").columns).toEqual(["a", "b"]);
});

test("NULs after a log's SQL, and two ways to write an accent, change nothing", async () => {
  const rows = ["INSERT INTO b SELECT x FROM a\0\0,caf\u00e9,s", "INSERT INTO c SELECT x FROM b,cafe\u0301,s"];
  const map = { sql: "body", database: "db", schema: "area" };
  const made = await imported(`body,db,area\n${rows.join("\n")}`, { map, dialect: "snowflake" });
  expect(tableEdges(made.graph())).toEqual(["café.s.a -> café.s.b", "café.s.b -> café.s.c"]);
});
