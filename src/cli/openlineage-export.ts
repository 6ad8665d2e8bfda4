// `export --format openlineage`

import type { EventOptions } from "../commands/graph-events.ts";
import type { LineageGraph } from "../commands/lineage-graph.ts";
import { InputError } from "../model/errors.ts";
import { counted } from "../report/text.ts";
import { textOption } from "./options.ts";
import { print } from "./output.ts";

export const OPENLINEAGE_OPTIONS = {
  namespace: textOption("OpenLineage: the tables' server, such as postgres://host:5432"),
  "job-namespace": textOption("OpenLineage: the namespace of jobs. By default sql-lineage"),
  url: textOption("OpenLineage: a catalog to send to. Its key goes in OPENLINEAGE_API_KEY"),
};

export function refuseOpenLineageOptions(options: Readonly<Record<string, unknown>>): void {
  const given = Object.keys(OPENLINEAGE_OPTIONS).find((name) => options[name] !== undefined);
  if (given) throw new InputError(`--${given} needs --format openlineage.`);
}

export async function exportEvents(
  graph: LineageGraph,
  options: EventOptions & { readonly out: string | undefined; readonly url: string | undefined },
): Promise<void> {
  const { out, url } = options;
  const { graphEvents } = await import("../commands/graph-events.ts");
  const events = [...graphEvents(graph, options)];
  if (url === undefined || out !== undefined)
    await print(
      events.map((event) => `${JSON.stringify(event)}\n`),
      out,
    );
  if (url === undefined) return;
  const { sendEvents } = await import("../report/openlineage/send.ts");
  const summary = await sendEvents(events, { url, apiKey: process.env.OPENLINEAGE_API_KEY });
  await print(`Sent ${counted(summary.sent, "event")} to ${summary.url}.\n`);
}
