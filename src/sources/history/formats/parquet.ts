import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError } from "../../../model/errors.ts";
import type { RecordReader } from "./json.ts";

/** One row group at a time. `source` is a path, or the bytes where they came through a pipe or gzip. */
export async function readParquet(source: string | Uint8Array, read: RecordReader): Promise<void> {
  const file =
    typeof source === "string" ? await asyncBufferFromFile(source) : (Uint8Array.from(source).buffer as ArrayBuffer);
  const invalid = (error: Error): never => {
    throw new InputError(`it is not a whole Parquet file (${error.message}).`);
  };
  const metadata = await parquetMetadataAsync(file).catch(invalid);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    for (const record of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }).catch(invalid))
      read(record, ++rowStart);
  }
}
