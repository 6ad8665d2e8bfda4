// A file or a pipe that was given to `import`, unzipped and decoded as it is read.

import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { InputError } from "../model/errors.ts";
import { readFailure } from "../text/read-file.ts";

const SAMPLE_BYTES = 1 << 16;

/** Only one of `bytes` and `text` may be read, and only once. */
export interface ImportedFile {
  /** As the user knows it. */
  readonly name: string;
  /** Absolute. A pipe and a zipped file have none, since they cannot be read in place. */
  readonly path: string | undefined;
  /** The start of its text and, if it has a path, the end. They tell what it is. */
  readonly head: string;
  readonly tail: string;
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly text: AsyncIterable<string>;
  /** Of its bytes as they were given. Call it last. */
  sha256(): Promise<string>;
}

/** `from` is a path, or standard input. A byte-order mark overrules `encoding`. An error gains the file's name. */
export async function withImportedFile<Result>(
  name: string,
  from: string | AsyncIterable<Uint8Array>,
  encoding: string | undefined,
  read: (file: ImportedFile) => Promise<Result>,
): Promise<Result> {
  const hash = createHash("sha256");
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of typeof from === "string" ? createReadStream(from) : from) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const given = hashed();
  try {
    const raw = await withHead(given);
    const isGzip = raw.head[0] === 0x1f && raw.head[1] === 0x8b;
    // A failure destroys the pipeline's stream, and so reaches whoever reads it.
    const { head, bytes } = isGzip ? await withHead(pipeline(raw.bytes, createGunzip(), () => {})) : raw;
    const path = typeof from === "string" && !isGzip && statSync(from).isFile() ? from : undefined;
    const decoder = (): InstanceType<typeof TextDecoder> =>
      new TextDecoder(getBOMEncoding(head) ?? encoding ?? "utf-8");
    async function* text(): AsyncGenerator<string> {
      const own = decoder();
      for await (const chunk of bytes) yield own.decode(chunk, { stream: true });
    }
    const sha256 = async (): Promise<string> => {
      for await (const _ of given);
      return hash.digest("hex");
    };
    const tail = path === undefined ? "" : decoder().decode(await endOf(path));
    return await read({ name, path, head: decoder().decode(head), tail, bytes, text: text(), sha256 });
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${name}: ${error.message}`);
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code.startsWith("Z_")) throw new InputError(`${name}: its gzip data is damaged or cut short. Copy it again.`);
    throw /^E[A-Z]+$/.test(code) ? readFailure(error, name) : error;
  } finally {
    await given.return(undefined);
  }
}

/** The first bytes, and a stream that still starts with them. */
async function withHead(
  source: AsyncIterable<Uint8Array>,
): Promise<{ head: Buffer; bytes: AsyncIterable<Uint8Array> }> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < SAMPLE_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, bytes: bytes() };
}

function endOf(path: string): Promise<Buffer> {
  return buffer(createReadStream(path, { start: Math.max(0, statSync(path).size - SAMPLE_BYTES) }));
}
