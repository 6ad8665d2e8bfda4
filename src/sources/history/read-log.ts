// Recognises a log from its first bytes, and streams it to the reader of that format.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { InputError } from "../../model/errors.ts";
import { readFailure } from "../../text/read-file.ts";
import type { EventLog } from "../openlineage/events/event-log.ts";
import { startsWithEvents } from "../openlineage/events/recognise.ts";
import type { LogConsumer } from "./entry.ts";
import { readTable } from "./formats/delimited.ts";
import { readJson, recordReader } from "./formats/json.ts";
import { readLines } from "./formats/lines.ts";
import { generalLogReader, isGeneralLog, isSlowLog, slowLogReader } from "./formats/mysql-log.ts";
import { isStderrLog, stderrReader } from "./formats/postgres-log.ts";
import { type ColumnMap, unknownLayout } from "./formats/records.ts";
import { findTable } from "./formats/table-start.ts";

const HEAD_BYTES = 1 << 16;
const MAX_LINES_ABOVE_JSON = 5;
const JSON_START = /^\s*(?:\{\s*"(?!")|\[\s*[{\]])/;

export interface LogSource {
  /** As the user knows it. */
  readonly name: string;
  /** A file, or the bytes of standard input. */
  readonly from: string | AsyncIterable<Uint8Array>;
  /** By default UTF-8. A byte-order mark overrules it. */
  readonly encoding?: string | undefined;
}

export interface LogRead {
  readonly sha256: string;
  /** Set where it held OpenLineage's events, and so gave the consumer nothing. */
  readonly events?: EventLog | undefined;
}

export async function readLog(
  { name, from, encoding }: LogSource,
  map: ColumnMap,
  consumer: LogConsumer,
): Promise<LogRead> {
  const hash = createHash("sha256");
  let events: EventLog | undefined;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of typeof from === "string" ? createReadStream(from) : from) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    const raw = await withHead(hashed());
    const isGzip = raw.head[0] === 0x1f && raw.head[1] === 0x8b;
    const { head, chunks } = isGzip ? await withHead(gunzipped(raw.chunks)) : raw;
    if (head.toString("latin1", 0, 4) === "PAR1") {
      const { readParquet } = await import("./formats/parquet.ts");
      const inPlace = typeof from === "string" && !isGzip;
      if (inPlace) for await (const _ of chunks);
      await readParquet(inPlace ? from : await buffer(chunks), recordReader(map, consumer));
    } else {
      const text = decoded(head, chunks, getBOMEncoding(head) ?? encoding ?? "utf-8");
      if (!startsWithEvents(text.head)) await readText(text, map, consumer);
      else events = await (await import("../openlineage/events/read.ts")).readEvents(name, text.chunks, text.head);
    }
    consumer.times.release();
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${name}: ${error.message}`);
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code.startsWith("Z_")) throw new InputError(`${name}: its gzip data is damaged or cut short. Copy it again.`);
    throw /^E[A-Z]+$/.test(code) ? readFailure(error, name) : error;
  } finally {
    consumer.times.close();
  }
  return { sha256: hash.digest("hex"), events };
}

function gunzipped(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  // A failure destroys the stream, and so reaches whoever reads it.
  return pipeline(chunks, createGunzip(), () => {});
}

/** The first bytes, and a stream that still starts with them. */
async function withHead(
  source: AsyncIterable<Uint8Array>,
): Promise<{ head: Buffer; chunks: AsyncIterable<Uint8Array> }> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, chunks: chunks() };
}

interface Text {
  readonly head: string;
  readonly chunks: AsyncIterable<string>;
}

function decoded(first: Buffer, bytes: AsyncIterable<Uint8Array>, encoding: string): Text {
  async function* chunks(): AsyncGenerator<string> {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  }
  return { head: new TextDecoder(encoding).decode(first), chunks: chunks() };
}

async function readText({ head, chunks }: Text, map: ColumnMap, consumer: LogConsumer): Promise<void> {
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
