// JSON Lines, a JSON list, and a list inside an object as the AWS and ClickHouse clients print it.

import { JSONParser } from "@streamparser/json";
import { InputError } from "../../../model/errors.ts";
import type { LogConsumer } from "../entry.ts";
import { readLines } from "./lines.ts";
import { isStructuredLog, structuredLogReader } from "./postgres-log.ts";
import { type ColumnMap, layoutOf, type RowReader, rowReader, unknownLayout } from "./records.ts";
import { type HeaderPositions, positionsOf, Row } from "./row.ts";

/** Takes a parsed record. */
export type RecordReader = (record: unknown, line: number) => void;

const LIST_IN_OBJECT = /"(QueryExecutions|data|rows|records|results|entries|queries)"\s*:\s*\[/;
/** An id past 2^53 would be rounded, and two connections could become one. */
const LONG_ID = /(_?id"\s*:\s*)(-?\d{16,})(?=\s*[,}])/gi;

/** The first record decides the layout. */
export function recordReader(map: ColumnMap, consumer: LogConsumer): RecordReader {
  let read: RowReader | undefined;
  let keys: readonly string[] = [];
  let positions: HeaderPositions = new Map();
  return (record, line) => {
    if (typeof record !== "object" || record === null || Array.isArray(record))
      return consumer.broken(line, "it is not a JSON object");
    const own = Object.keys(record);
    if (own.length !== keys.length || own.some((key, at) => key !== keys[at]))
      [keys, positions] = [own, positionsOf(own)];
    const row = new Row(Object.values(record), positions);
    if (!read) {
      const layout = isStructuredLog(row) ? undefined : layoutOf(row, map);
      if (!layout && !isStructuredLog(row)) throw unknownLayout(own);
      read = layout ? rowReader(layout, consumer) : structuredLogReader("jsonlog", consumer);
    }
    read(row, line);
  };
}

export async function readJson(
  chunks: AsyncIterable<string>,
  head: string,
  read: RecordReader,
  consumer: LogConsumer,
): Promise<void> {
  const isList = head.trimStart().startsWith("[");
  const member = isList ? undefined : LIST_IN_OBJECT.exec(head.slice(0, 20_000))?.[1];
  const oneOnEachLine =
    !isList && /^\s*\{[^\r\n]*"/.test(head) && (member === undefined || /\}[ \t]*[\r\n]\s*\{/.test(head));
  if (!oneOnEachLine) return readDocument(chunks, isList ? "$.*" : member ? `$.${member}.*` : "$", read);
  await readLines(chunks, {
    line(text, line) {
      if (text.trim() === "") return;
      let record: unknown;
      try {
        record = JSON.parse(text.replace(LONG_ID, '$1"$2"'));
      } catch {
        return consumer.broken(line, "it is not valid JSON");
      }
      read(record, line);
    },
    end() {},
  });
}

/** Records are numbered, since a document may be all on one line. */
async function readDocument(chunks: AsyncIterable<string>, path: string, read: RecordReader): Promise<void> {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: "" });
  const records: unknown[] = [];
  let count = 0;
  parser.onValue = ({ value }): void => void records.push(value);
  const feed = (write: () => void): void => {
    try {
      write();
    } catch {
      throw new InputError(
        `it is not valid JSON after record ${count + records.length}. Export it again, or as JSON Lines, where one bad record costs no others.`,
      );
    }
    for (const record of records.splice(0)) read(record, ++count);
  };
  for await (const chunk of chunks) feed(() => parser.write(chunk.replace(LONG_ID, '$1"$2"')));
  if (!parser.isEnded) feed(() => parser.end());
}
