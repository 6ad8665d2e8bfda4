// A log's times. Rows with dates such as 03/04/2026 wait until a later row shows whether the day or the month is first.

import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { DATE_ORDERS } from "../../model/data.ts";
import { InputError } from "../../model/errors.ts";
import { isZoneName } from "../../text/time-zones.ts";
import { type TimeOptions, TimeReader } from "../../text/times.ts";
import type { RowReader } from "./formats/records.ts";
import { Row } from "./formats/row.ts";

const ROWS_IN_MEMORY = 500;

export function checkTimeOptions({ dateOrder, timeZone }: TimeOptions): void {
  if (dateOrder !== undefined && !DATE_ORDERS.includes(dateOrder))
    throw new InputError(`--date-order takes dmy (25/12/2026), mdy (12/25/2026) or ymd (26/12/25), not ${dateOrder}.`);
  if (timeZone !== undefined && !isZoneName(String(timeZone)))
    throw new InputError(`--time-zone takes UTC or a name such as Europe/Berlin, and not ${timeZone}.`);
}

export class LogTimes extends TimeReader {
  private waiting: WaitingRows | undefined;

  /** `read`, put off while the order of dates is not settled. `fields` are those that hold times. */
  onceSettled(fields: readonly (string | undefined)[], read: RowReader): RowReader {
    return (row, line) => {
      for (const field of fields) this.observe(row.value(field), line);
      if (this.isUnsettled) {
        this.waiting ??= new WaitingRows(read);
        return this.waiting.add(row, line);
      }
      this.release();
      read(row, line);
    };
  }

  /** Reads the rows that wait. At the end of a log, a date that still has two readings breaks its row. */
  release(): void {
    this.waiting?.read();
    this.close();
  }

  close(): void {
    this.waiting?.close();
    this.waiting = undefined;
  }
}

/** A pipe cannot be read twice, and a log may not fit in memory, so all but the last rows wait in a file. */
class WaitingRows {
  private readonly reader: RowReader;
  private batch: [Pick<Row, "cells" | "positions">, number][] = [];
  private readonly batchSizes: number[] = [];
  private file: number | undefined;

  constructor(reader: RowReader) {
    this.reader = reader;
  }

  add(row: Row, line: number): void {
    if (this.batch.push([row, line]) < ROWS_IN_MEMORY) return;
    const bytes = serialize(this.batch);
    this.file ??= namelessFile();
    writeFileSync(this.file, bytes);
    this.batchSizes.push(bytes.length);
    this.batch = [];
  }

  read(): void {
    const readBatch = (batch: WaitingRows["batch"]): void => {
      for (const [{ cells, positions }, line] of batch) this.reader(new Row(cells, positions), line);
    };
    let position = 0;
    for (const size of this.batchSizes) {
      const bytes = Buffer.alloc(size);
      position += readSync(this.file as number, bytes, 0, size, position);
      readBatch(deserialize(bytes));
    }
    readBatch(this.batch);
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
  }
}

/** The rows still hold their values. A file with no name is gone once it is closed, even if the process is killed. */
function namelessFile(): number {
  const path = join(tmpdir(), `lineage-${randomUUID()}`);
  const file = openSync(path, "wx+", 0o600);
  rmSync(path);
  return file;
}
