// Dates that do not show the order of their parts, and times that do not show their zone.

import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkData } from "../../src/index.ts";
import { parseTime, TimeReader } from "../../src/text/times.ts";
import { csv, postgresLog, snowflakeRows } from "../support/logs.ts";
import { project } from "../support/project.ts";

const INSERT = "INSERT INTO s.b (x) SELECT x FROM s.a";
const rowsAt = (times) =>
  times.map((START_TIME, at) => ({ ...snowflakeRows([INSERT])[0], QUERY_ID: `q${at}`, START_TIME }));
const logAt = (...times) => csv(rowsAt(times));

async function report(log, options = {}) {
  return (await project({ "h.log": log }).import(["h.log"], options)).logs[0];
}

test("a log that Excel saved with American dates is imported, and the guessed zone is said", async () => {
  const made = project({ "h.csv": logAt("12/25/2026 2:17", "12/26/2026 2:17").replaceAll("\n", "\r\n") });
  expect(await made.run("import", "h.csv")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/2 statements.*with no zone were taken as UTC.*--time-zone/s),
  });
  const { stdout } = await made.run("import", "h.csv", "--time-zone", "America/Chicago", "--json");
  expect(JSON.parse(stdout).logs).toMatchObject([{ repeated: false, first: "2026-12-25T08:17:00.000Z" }]);
  expect(stdout).not.toContain("guessedZone");
  expect(made.ask((graph) => graph.logs())).toHaveLength(1);
});

test.each([
  [["03/04/2026 10:00", "03/13/2026 10:00"], {}, "2026-03-04"],
  [["03/04/2026 10:00", "13/04/2026 10:00"], {}, "2026-04-03"],
  [["3/4/26 10:00 AM", "3/13/26 10:00 AM"], {}, "2026-03-04"],
  [["03.04.2026 10:00", "04.04.2026 10:00"], {}, "2026-04-03"],
  [["03.04.2026 10:00", "03.13.2026 10:00"], {}, "2026-03-04"],
  [["03-04-2026 10:00", "05-05-2026 10:00"], { dateOrder: "mdy" }, "2026-03-04"],
  [["26/04/03 10:00", "26/04/05 10:00"], { dateOrder: "ymd" }, "2026-04-03"],
])("%j with %j starts on %s", async (times, options, day) => {
  expect(await report(logAt(...times), options)).toMatchObject({
    entries: 2,
    broken: 0,
    first: `${day}T10:00:00.000Z`,
  });
});

test.each([
  ["gzipped CSV", (rows) => gzipSync(csv(rows))],
  ["JSON Lines", (rows) => rows.map((row) => JSON.stringify(row)).join("\n")],
])("the last of many rows in %s settles those before it", async (_, save) => {
  const rows = rowsAt([...new Array(1234).fill("03/04/2026 10:00"), "13/04/2026 10:00"]);
  expect(await report(save(rows))).toMatchObject({ entries: 1235, broken: 0, first: "2026-04-03T10:00:00.000Z" });
});

test.each([
  [["03/04/2026 10:00", "03/05/2026 10:00"], {}, /line 2, its date 03\/04\/2026 .*--date-order dmy or mdy/],
  [["25/12/26 10:00"], {}, /25\/12\/26 could have the year first or last.*--date-order dmy or ymd/],
  [["12/25/2026", "1/2/2026", "25/12/2026"], {}, /25\/12\/2026 in line 4 .* 12\/25\/2026 in line 2.*--date-order/],
  [["12/25/2026"], { dateOrder: "dmy" }, /line 2, its date 12\/25\/2026 is not a day in the order dmy/],
  [["46357.08"], {}, /line 2, its time is a spreadsheet's number of days/],
  [["2026-12-25"], { dateOrder: "us" }, /--date-order takes dmy/],
  [["2026-12-25"], { timeZone: "CST" }, /--time-zone takes/],
])("%j with %j is refused with the cause", async (times, options, message) => {
  await expect(report(logAt(...times), options)).rejects.toThrow(message);
});

test.each([
  [logAt("2026-12-01 02:00 +01:00", "1796090400", "2026-12-01 02:00 CET"), undefined],
  [logAt("2026-12-01 02:00"), { takenAs: "UTC", withoutZone: true, abbreviations: [] }],
  [logAt("Dec 1, 2026 2:00 AM CST"), { takenAs: "UTC", withoutZone: false, abbreviations: ["CST"] }],
  [postgresLog([INSERT]).replace("UTC", "IST"), { takenAs: "UTC", withoutZone: false, abbreviations: ["IST"] }],
])("the report of a log says which zones were guessed (%#)", async (log, guessed) => {
  expect((await report(log)).guessedZone).toEqual(guessed);
});

test.each([
  "Tue Dec 01 14:00:00 UTC 2026",
  "Tue, 01 Dec 2026 15:00:00 +0100",
  "Tue Dec 01 2026 15:00:00 GMT+0100 (Central European Standard Time)",
  "01-Dec-2026 14:00",
  "1 December 2026 3:00 PM CET",
  "Tue Dec  1 14:00:00 2026",
])("%j is a time", (text) => {
  expect(parseTime(text)).toBe(Date.UTC(2026, 11, 1, 14));
});

test("dates in one order are read rightly or refused, and never misread", () => {
  const days = fc.array(fc.date({ min: new Date("2001-01-01"), max: new Date("2040-01-01"), noInvalidDate: true }));
  const spelling = fc.constantFrom("$3/$2/$1", "$2/$3/$1", "$3-$2-$1");
  const property = fc.property(days, spelling, fc.boolean(), (dates, pattern, isShortYear) => {
    const isoDays = dates.map((date) => date.toISOString().slice(0, 10));
    const written = isoDays.map((day) => day.slice(isShortYear ? 2 : 0).replace(/(\d+)-(\d+)-(\d+)/, pattern));
    const times = new TimeReader();
    for (const text of written) times.observe(text);
    if (!isShortYear && isoDays.some((day) => day.slice(8) > "12")) expect(times.isUnsettled).toBe(false);
    if (!times.isUnsettled) expect(written.map((text) => times.read(text))).toEqual(isoDays.map(Date.parse));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["08/09/2026\n08/13/2026", { within: "1d" }, /newest is 24 h old.*no zone were taken as UTC/],
  ["09/08/2026\n13/08/2026", { zone: "Europe/Berlin" }, /newest is 26 h old.*1?\d h$/],
  ["08/12/2026", { date_order: "mdy" }, /newest is 48 h old/],
  ["2026-08-01\n08/12/2026", {}, /Row 2 has "08\/12\/2026".*date_order of dmy or mdy/],
  ["08/13/2026\n13/08/2026", {}, /Row \d has .*not all in one order.*date_order/],
])("fresh reads %j with %j", async (values, more, message) => {
  const a = { data: "a.csv", expect: { fresh: { column: "at", within: "3d", ...more } } };
  const { root } = project({ "a.csv": `at\n${values}\n`, "lineage.yaml": JSON.stringify({ datasets: { a } }) });
  expect((await checkData({ cwd: root, now: "2026-08-14" })).results[0].message).toMatch(message);
});
