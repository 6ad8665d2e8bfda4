import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { styleText } from "node:util";
import { InputError } from "../model/errors.ts";
import { type Paint, PLAIN, printable } from "../report/text.ts";

/** Exit statuses: a check found something, and a wrong call or unusable input. */
export const FOUND_SOMETHING = 1;
export const WRONG_CALL = 2;

const CHUNK_LENGTH = 1 << 16;

export const paint: Paint =
  process.stdout.isTTY && process.stdout.hasColors() ? (style, text) => styleText(style, text) : PLAIN;

export function warn(text: string): void {
  process.stderr.write(`lineage: ${text}\n`);
}

export function warnOfAll(warnings: readonly string[]): void {
  for (const warning of new Set(warnings)) warn(printable(warning));
}

function* chunked(pieces: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

/** Writes to a file, or to standard output. A reader that stops early, as `head` does, is no error. */
export async function print(text: string | Iterable<string>, file?: string): Promise<void> {
  const source = Readable.from(typeof text === "string" ? [text] : chunked(text));
  try {
    await (file === undefined
      ? pipeline(source, process.stdout, { end: false })
      : pipeline(source, createWriteStream(file)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (code !== "EPIPE") throw new InputError(`Cannot write ${file ?? "the output"}: ${message}.`);
  }
}
