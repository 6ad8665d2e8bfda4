// Events as text: JSON Lines, a JSON list, or one event after another over many lines.

import { InputError } from "../../../model/errors.ts";
import type { LogConsumer } from "../../history/entry.ts";
import { readJson } from "../../history/formats/json.ts";
import { EventIntake, type EventLog } from "./event-log.ts";

/** `chunks` are the whole text, and `head` is its start. */
export async function readEvents(file: string, chunks: AsyncIterable<string>, head: string): Promise<EventLog> {
  const intake = new EventIntake(file);
  const consumer = { broken: (line, reason) => intake.broken(line, reason) } as LogConsumer;
  // Shown only the first key, the reader cannot take a list inside a facet for the list of records.
  const opening = /^[^"]*"?/.exec(head)?.[0] ?? "";
  await readJson(chunks, opening, (record, line) => intake.add(record, line), consumer);
  const log = intake.finish();
  const [problem] = log.problems;
  if (log.events > 0) return log;
  throw new InputError(
    `it holds no usable OpenLineage event.${problem ? ` In line ${problem.line}, ${problem.reason}.` : ""}`,
  );
}
