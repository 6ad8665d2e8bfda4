import { code, groundsSection, named, names, sql } from "../../report/answers/parts.ts";
import { type Document, type Line, type Section, span } from "../../report/document.ts";
import { endpointName, figure } from "../../report/text.ts";
import type { Finding, Probe, ProbeHop, Unjudged } from "../probe/probe.ts";
import { stepNames, unreadLine, warningSection } from "./parts.ts";

const MAX_PERIODS = 14;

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
  const shortfall = probe.unmet.find(({ condition }) => condition !== "sound" && condition !== "traced");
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
    periodSection(probe, limit),
    notes.length > 0 && { lines: notes },
    probe.time !== undefined && { lines: [jumpLine(probe)] },
    first ? { lines: [findingLine(first, first.certain ? "Look at" : "Look first at")] } : calm(probe),
    others.length > 0 && { heading: ["Also"], items: others.map((finding) => ({ line: findingLine(finding, "") })) },
    unjudged.length > 0 && {
      heading: ["Not judged"],
      items: unjudged.map((one) => ({ line: [...subjectOf(one), ":", one.reason] })),
    },
    warningSection(warnings),
    groundsSection(probe, limit, shortfall && `${shortfall.reason}.`),
  ];
}

function subjectOf({ dataset, steps }: Finding | Unjudged): Line {
  return steps.length === 0
    ? ["the source", named(dataset)]
    : ["the step", ...stepNames(steps), ", which makes", named(dataset)];
}

function findingLine(finding: Finding, lead: string): Line {
  const { certain, message, period } = finding;
  return [
    span(certain ? "red" : "yellow", lead),
    ...subjectOf(finding),
    period && `, in ${period}`,
    !certain && "(not certain)",
    ":",
    message,
  ];
}

/** A column for each hop, and a row for the periods around the jump, or else for the last ones. */
function periodSection({ hops, jump, time }: Probe, limit: number): Section | false {
  const shown = hops.filter(({ periods }) => periods);
  const periods = shown[0]?.periods ?? [];
  const at = periods.findIndex(({ period }) => period === jump?.period);
  const most = Number.isFinite(limit) ? MAX_PERIODS : periods.length;
  const first = Math.max(0, Math.min(periods.length - most, at < 0 ? periods.length : at - (most >> 1)));
  const cell = ({ periods: own = [], sum: total }: ProbeHop, place: number): Line => [
    figure((total === undefined ? own[place]?.rows : own[place]?.sum) ?? 0),
  ];
  const rows = periods
    .map(({ period }, place): Line[] => [
      [place === at && span("red", "→")],
      [period],
      ...shown.map((hop) => cell(hop, place)),
    ])
    .slice(first, first + most);
  return (
    time !== undefined && {
      heading: [
        "By",
        code(time),
        rows.length < periods.length && `(${rows.length} of ${periods.length} periods; --all shows all)`,
      ],
      table: {
        header: ["", "Period", ...shown.map(({ dataset }) => dataset)],
        numeric: shown.map((_, place) => place + 2),
        rows,
      },
    }
  );
}

function jumpLine({ jump }: Probe): Line {
  if (!jump) return ["No period stands out from those around it."];
  const figures = `${figure(jump.figure)}, where the periods around it have about ${figure(jump.usual)}.`;
  return [jump.period, "jumps to", figures, "It first does at", named(jump), "."];
}

function calm({ unmet, origins, lookups }: Probe): Section {
  const failed = unmet.map(({ condition, reason }) => `${reason} (not ${condition})`);
  if (failed.length > 0) return { lines: [[span("yellow", "No verdict"), ":", `${failed.join("; ")}.`]] };
  return {
    lines: [
      [
        span("green", "Nothing moves unexpectedly"),
        ". If the figure is wrong, look at the steps' own filters and expressions, and at the source:",
        ...names(origins),
        ".",
        ...(lookups.length > 0 ? ["The steps also go by", ...names(lookups), "."] : []),
      ],
    ],
  };
}
