// Events into a new store, and out of one by the command.

import { expect } from "vitest";
import { project } from "../support/project.ts";

export const asLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

export const parsedLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The graph of these events, after a scan of `sql` if there is any. */
export async function imported(events, sql) {
  const made = project({ "events.jsonl": asLines(events), "x.sql": sql ?? null });
  if (sql) await made.scan();
  const { jobs } = await made.import(["events.jsonl"]);
  return { ...made.graph(), counts: jobs, made };
}

export async function exported(made, ...options) {
  const { status, stdout, stderr } = await made.run("export", "--format", "openlineage", ...options);
  expect([status, stderr]).toEqual([0, ""]);
  return parsedLines(stdout);
}

export function withoutOwnFacet(events) {
  return JSON.parse(JSON.stringify(events, (key, value) => (key === "sqlLineage_details" ? undefined : value)));
}

/** Each distinct edge with all that is known of it, except its evidence. */
export function described(edges) {
  const end = ({ dataset, column }) => (column === null ? dataset : `${dataset}.${column}`);
  const text = ({ from, to, kind, certain, assumed, starred, opaque, masked, path, except }) =>
    [
      `${end(from)} -> ${end(to)} ${kind}${certain ? "" : "?"}`,
      ...Object.entries({ assumed, starred, opaque, masked, path, except })
        .filter(([, value]) => value)
        .map(([name, value]) => (value === true ? name : `${name}=${value}`)),
    ].join(" ");
  return [...new Set(edges.map(text))].sort();
}
