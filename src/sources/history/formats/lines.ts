import { stripVTControlCharacters } from "node:util";
import { InputError } from "../../../model/errors.ts";
import { type LineEnding, MAX_RECORD_MEGABYTES } from "../../../text/csv/reader.ts";

export interface LineReader {
  line(text: string, number: number): void;
  end(): void;
}

/** How the first line ends. Undefined where the text does not show it. */
export function lineEndingOf(text: string): LineEnding | undefined {
  return /\n|\r(?=[^\r\n])/.exec(text)?.[0] as LineEnding | undefined;
}

/** A log that was copied from a terminal, or from `docker logs`, may have colours. */
export function plainLine(line: string): string {
  const text = line.includes("\x1b") ? stripVTControlCharacters(line) : line;
  return text.endsWith("\r") ? text.slice(0, -1) : text;
}

export async function readLines(chunks: AsyncIterable<string>, reader: LineReader): Promise<void> {
  let unfinished = "";
  let number = 0;
  let ending: LineEnding | undefined;
  const give = (line: string): void => reader.line(plainLine(line), ++number);
  for await (const chunk of chunks) {
    ending ??= lineEndingOf(chunk);
    const lines = chunk.split(ending ?? "\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    if (unfinished.length > MAX_RECORD_MEGABYTES * 2 ** 20)
      throw new InputError(`line ${number + 1} is over the limit of ${MAX_RECORD_MEGABYTES} MB.`);
    for (const line of lines) give(line);
  }
  if (unfinished !== "") give(unfinished);
  reader.end();
}
