import { code, groundsSection, named, names, sql } from "../../report/answers/parts.ts";
import { type Document, type Line, type Section, span } from "../../report/document.ts";
import { counted, endpointName, figure } from "../../report/text.ts";
import type { Finding, Probe, ProbeHop, Unjudged } from "../probe/probe.ts";
import { OUT_OF_STEP, stepNames, unreadLine, warningSection } from "./parts.ts";

export function probeDocument(probe: Probe, limit: number): Document {
  const { hops, findings, unjudged, warnings } = probe;
  const [first, ...others] = findings;
  const row = (hop: ProbeHop): Line[] => {
    const { rows, distinctKeys, sum, key, steps, expression } = hop;
    const isFirst = first && endpointName(first) === endpointName(hop);
    const keyName = key && `${key.columns.join(", ")}${key.from === "named" || key.from === "guessed" ? "?" : ""}`;
    return [
      [isFirst && span("red", "→")],
      [named(hop)],
      ...[rows, distinctKeys, sum].map((number): Line => [number === undefined ? "-" : figure(number)]),
      [keyName && code(keyName)],
      [...stepNames(steps), sql(expression)],
    ];
  };
  const notes = hops.flatMap((hop): Line[] => [
    ...(hop.problem ? [unreadLine(hop)] : []),
    ...hop.lostFilters.map(({ filter, reason }) => [
      "The filter",
      span("literal", filter),
      "could not be carried to",
      named(hop.dataset),
      `, because ${reason}. From there up, the figures are without it.`,
    ]),
    ...hop.notes.map((note) => [named(hop.dataset), ":", note]),
  ]);
  const start = hops.at(-1) as ProbeHop;
  if (start.rows === 0 && start.filters.length > 0)
    notes.push(["No row of", named(start.dataset), "passes the filter."]);
  if (hops.some(({ key }) => key?.from === "named" || key?.from === "guessed"))
    notes.push([span("dim", "A key with ? is a guess. Give --key, or key in lineage.yaml.")]);
  return [
    {
      heading: [named(probe.start), start.filters.length > 0 && "where", code(start.filters.join(" AND "))],
      table: { header: ["", "Hop", "Rows", "Keys", "Sum", "Key", "Step"], numeric: [2, 3, 4], rows: hops.map(row) },
    },
    notes.length > 0 && { lines: notes },
    first ? { lines: [findingLine(first, first.certain ? "Look at" : "Look first at")] } : calm(probe),
    others.length > 0 && { heading: ["Also"], items: others.map((finding) => ({ line: findingLine(finding, "") })) },
    unjudged.length > 0 && {
      heading: ["Not judged"],
      items: unjudged.map((one) => ({ line: [...subjectOf(one), ":", one.reason] })),
    },
    warningSection(warnings),
    groundsSection(probe, limit, shortfallOf(probe)),
  ];
}

function subjectOf({ dataset, steps }: Finding | Unjudged): Line {
  return steps.length === 0
    ? ["the source", named(dataset)]
    : ["the step", ...stepNames(steps), ", which makes", named(dataset)];
}

function findingLine(finding: Finding, lead: string): Line {
  const { certain, message } = finding;
  return [span(certain ? "red" : "yellow", lead), ...subjectOf(finding), !certain && "(not certain)", ":", message];
}

/** What keeps the answer from being an all-clear. */
function shortfallOf({ hops, unjudged, warnings }: Probe): string | undefined {
  const unread = hops.filter(({ problem }) => problem).length;
  if (unread > 0)
    return `${counted(unread, "hop")} could not be read, so the steps into and out of ${unread === 1 ? "it" : "them"} were not judged.`;
  if (warnings.length > 0) return OUT_OF_STEP;
  return unjudged.length > 0 ? `${counted(unjudged.length, "hop")} could not be judged.` : undefined;
}

function calm(probe: Probe): Section {
  const shortfall = shortfallOf(probe);
  if (shortfall) return { lines: [[span("yellow", "No verdict"), ":", shortfall]] };
  return {
    lines: [
      [
        span("green", "Nothing moves unexpectedly"),
        ". If the figure is wrong, look at the steps' own filters and expressions, and at the source:",
        ...names(probe.origins),
        ".",
      ],
    ],
  };
}
