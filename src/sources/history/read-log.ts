// Recognises a log from its first bytes, and streams it to the reader of that format.

import { buffer } from "node:stream/consumers";
import { InputError } from "../../model/errors.ts";
import type { ImportedFile } from "../imported-file.ts";
import type { LogConsumer } from "./entry.ts";
import { readTable } from "./formats/delimited.ts";
import { readJson, recordReader } from "./formats/json.ts";
import { readLines } from "./formats/lines.ts";
import { generalLogReader, isGeneralLog, isSlowLog, slowLogReader } from "./formats/mysql-log.ts";
import { isStderrLog, stderrReader } from "./formats/postgres-log.ts";
import { type ColumnMap, unknownLayout } from "./formats/records.ts";
import { findTable } from "./formats/table-start.ts";

const MAX_LINES_ABOVE_JSON = 5;
const JSON_START = /^\s*(?:\{\s*"(?!")|\[\s*[{\]])/;

export async function readLog(file: ImportedFile, map: ColumnMap, consumer: LogConsumer): Promise<void> {
  try {
    if (file.head.startsWith("PAR1")) {
      const { readParquet } = await import("./formats/parquet.ts");
      await readParquet(file.path ?? (await buffer(file.bytes)), recordReader(map, consumer));
    } else await readText(file, map, consumer);
    consumer.times.release();
  } finally {
    consumer.times.close();
  }
}

async function readText({ head, text: chunks }: ImportedFile, map: ColumnMap, consumer: LogConsumer): Promise<void> {
  const lines = head.split(/\r\n?|\n/, 200);
  if (head.trim() === "") throw new InputError("it is empty.");
  if (head.slice(0, 1000).split("\0").length > 8)
    throw new InputError("it is not UTF-8 text, UTF-16 with a byte-order mark, gzip or Parquet.");
  if (JSON_START.test(head)) return readJson(chunks, head, recordReader(map, consumer), consumer);
  const table = findTable(lines, map, consumer);
  if (!Array.isArray(table)) return readTable(chunks, table, consumer);
  if (isSlowLog(lines)) return readLines(chunks, slowLogReader(consumer));
  if (isGeneralLog(lines)) return readLines(chunks, generalLogReader(consumer));
  if (isStderrLog(lines)) return readLines(chunks, stderrReader(consumer));
  const jsonAt = lines
    .slice(0, MAX_LINES_ABOVE_JSON)
    .findIndex((_, at) => JSON_START.test(lines.slice(at, at + 2).join("")));
  if (jsonAt > 0) throw new InputError(`its JSON starts in line ${jsonAt + 1}. Remove the text around it.`);
  throw unknownLayout(table);
}
