// Bytes that are plainly not the data that their file's name promises.

import { createReadStream } from "node:fs";
import { Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../../model/errors.ts";
import { dataFileKind } from "../../text/file-kinds.ts";
import { isHtml } from "../data/html.ts";

const HEAD_BYTES = 4096;

/** `path` holds the bytes that are meant for `file`. */
export async function requireData(file: string, path: string): Promise<void> {
  const head = await buffer(createReadStream(path, { end: HEAD_BYTES }));
  const refusal = (why: string): InputError => new InputError(`No receipt was made for ${file} because ${why}.`);
  // Some programs really do export a web page as .txt or .xls.
  if (dataFileKind(file) && !/\.(?:txt|xls)$/i.test(file) && isHtml(legacyHookDecode(head)))
    throw refusal(
      "it is a web page (HTML), and not data. The site may want you to sign in, or the link may be to a page about the file",
    );
  if (head[0] !== 0x1f || head[1] !== 0x8b) return;
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  await pipeline(createReadStream(path), createGunzip(), nowhere).catch(({ code }) => {
    if (code === "Z_BUF_ERROR") throw refusal("its gzip data is cut short. Fetch it again");
  });
}
