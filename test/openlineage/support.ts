// Events in, a linked graph out, with no store between.

import { link } from "../../src/link/link.ts";
import { spelling } from "../../src/model/dataset.ts";
import { openLineageEvents } from "../../src/report/openlineage/events.ts";
import { EventIntake } from "../../src/sources/openlineage/event-log.ts";
import { openLineageInputs } from "../../src/sources/openlineage/inputs.ts";

const asJson = (value) => JSON.parse(JSON.stringify(value));

/** As it comes back from a store. */
export function logOf(events, file = "events.jsonl") {
  const intake = new EventIntake(file);
  for (const [at, event] of events.entries()) intake.add(event, at + 1);
  return asJson(intake.finish());
}

export function graphOf(logs, others = []) {
  const { inputs, counts } = openLineageInputs(logs);
  const { datasets, names, gaps } = link(
    [...asJson(inputs).map((input) => ({ ...input, kind: "log" })), ...others],
    [],
  );
  const columns = new Map(datasets.map((dataset) => [dataset.name, dataset.columns]));
  const named = ({ dataset, column }) => ({
    dataset: names.get(dataset),
    column: column === null ? null : (spelling(columns.get(names.get(dataset)), column) ?? column),
  });
  const edges = inputs
    .flatMap(({ steps }) => steps.flatMap((step) => step.edges))
    .map((edge) => ({ ...edge, from: named(edge.from), to: named(edge.to) }));
  return { inputs, counts, datasets, edges, gaps: gaps.filter(({ onlyInWalks }) => !onlyInWalks) };
}

export function imported(events, others) {
  return graphOf([logOf(events)], others);
}

export function exported(graph, options = {}) {
  return [...openLineageEvents(graph, { eventTime: new Date("2026-03-01T00:00:00Z"), ...options })].map(asJson);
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
