import fc from "fast-check";
import { expect, test } from "vitest";
import { safeShell } from "../../src/text/secrets/command.ts";
import { keptNames, recordedCommand, recordedNote, recordedRequest } from "../../src/text/secrets/records.ts";
import { redact, redactComments, safeLocation } from "../../src/text/secrets/redact.ts";
import { COMMANDS, wordsOf } from "./passwords.ts";

const SEEDED = { seed: 13, numRuns: 3000 };
/** No command holds these, so any one that is left came from the password. */
const MARKS = /zq|qz|ZQ|79/;
const passwordsWith = (punctuation) =>
  fc
    .array(fc.tuple(fc.constantFrom("", ...punctuation), fc.constantFrom("zq", "qz", "ZQ", "79")), { minLength: 1 })
    .map((pieces) => pieces.flat().join(""));
const inSql = (text) => `'${text.replaceAll("'", "''")}'`;

test("nothing of any password is left of a command, and what is left is stable", () => {
  // In a URL, punctuation is escaped. A first argument that starts with a dash is a flag to the program too.
  const forms = COMMANDS.filter((command) => /[\s=:/,%]-\S* ?§|[=:,%/]§/.test(command) && !command.includes("://"));
  fc.assert(
    fc.property(fc.constantFrom(...forms), passwordsWith("@#!%+=_.:,"), (form, password) => {
      const words = wordsOf(form).map((word) => word.replace("§", password));
      expect(recordedCommand(words, keptNames(), () => false).join(" ")).not.toMatch(MARKS);
      const command = form.replace("§", password);
      const safe = safeShell(command);
      expect(safe).not.toMatch(MARKS);
      expect(safeShell(safe)).toBe(safe);
      expect(redact(`COPY t FROM PROGRAM ${inSql(command)} CSV`)).toBe(`COPY t FROM PROGRAM ${inSql(safe)} CSV`);
    }),
    SEEDED,
  );
});

test("a quoted password may hold blanks and operators, or start with dashes", () => {
  const flags = fc.constantFrom("-p ", "-P ", "--password ", "--password=", "-p", "--api-key ");
  fc.assert(
    fc.property(flags, fc.constantFrom("", "-", "--"), passwordsWith(" ;|&<>()$`\\/-"), (flag, dashes, password) => {
      const command = `load ${flag}'${dashes}${password}' --out x.csv`;
      expect(safeShell(command)).toBe(`load ${flag}*** --out x.csv`);
      expect(redact(`EXEC xp_cmdshell ${inSql(command)}`)).not.toMatch(MARKS);
    }),
    SEEDED,
  );
});

test("nothing of any password is left of a URL or a connection string", () => {
  const forms = fc.constantFrom(
    "postgres://ann:§@db/shop",
    "https://ann:§@example.com/x.csv",
    "https://example.com/x.csv?year=2026&k=§",
    "jdbc:oracle:thin:scott/§@db:1521:orcl",
    "jdbc:sqlserver://db:1433;user=ann;password={§};databaseName=shop",
    "host=db password='§' dbname=shop",
    "Driver={SQL Server};Server=db;Pwd={§}",
  );
  fc.assert(
    fc.property(forms, passwordsWith("@#!%+_.:,/?;"), (form, password) => {
      const location = form.replace("§", `zq${password}`);
      const safe = safeLocation(location);
      expect(safe).not.toMatch(MARKS);
      expect(safeLocation(safe)).toBe(safe);
      expect(redact(`ATTACH ${inSql(location)} AS s`)).not.toMatch(MARKS);
    }),
    SEEDED,
  );
});

test("every line of any text keeps its number", () => {
  const pieces = fc.constantFrom(
    ...["\n", "\n", " ", "'", '"', "(", ")", ",", "--", "/*", "*/", "\\", "x", " -p ", "<<", "#", "=", "@"],
    ...["from program '", "curl ", "https://h/", "'host=h ", "password ", "http(", "options (user ", "\\! ", "sh -c "],
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 25, size: "max" }), (parts) => {
      const text = parts.join("");
      expect(redactComments(redact(text)).split("\n")).toHaveLength(text.split("\n").length);
    }),
    SEEDED,
  );
});

test.each([
  "See https://docs.example.com/reference/schema#field-types.",
  "[The ticket](https://tracker.example.com/browse/DATA-1234?page=2) and https://tinyurl.com/2dp96um7",
  "https://docs.google.com/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit#gid=0",
  "Host name of the server\nSystem that sent it\nConnect to the VPN first, as ann@example.com",
  "CASE WHEN method IN ('token', 'card') THEN 'paid' WHEN tag LIKE 'host=%' THEN '-x' END",
  "concat('https://example.com/orders/', id, '/lines')",
  "CREATE TABLE order_header (status text DEFAULT 'new') OPTIONS (description = 'One row for each order')",
  "COPY t FROM 'abfss://raw@lake.dfs.core.windows.net/dt=2026-01-01/part-0f3a9c0de1b24c5d6e7f.parquet'",
  "EXEC ('DELETE FROM t WHERE uid = 7')",
  "'host=web1/dt=2026/part.csv'",
  "'{{ var('start_date') }}'",
])("%j stays as it is", (text) => {
  expect(redact(text)).toBe(text);
});

test.each([
  'AES_DECRYPT(a, "xyzzy")',
  "AES_DECRYPT(a, 0xF3229A0B371ED2D9)",
  "crypt('xyzzy', gen_salt('bf'))",
  "aws_commons.create_aws_credentials('xyzzy', 'xyzzy', '')",
])("the key in %s is dropped", (text) => {
  expect(redact(text)).not.toMatch(/xyzzy|F3229/);
});

test.each(["isql dsn ann xyzzy", "db2 connect to s user ann using xyzzy", "sqlldr userid=scott/xyzzy"])(
  "a request that starts with a program that logs in is a command: %s",
  (request) => expect(recordedRequest(request)).not.toContain("xyzzy"),
);

test("a person's reason stays as it is, unless it quotes a login", () => {
  const reason = "Ran it again with --fix, since row 7 was in cents";
  expect(recordedNote(reason)).toBe(reason);
  expect(recordedNote("From curl -u bob:xyzzy -O")).toBe("From curl -u *** -O");
});
