import { FORMS, type Form, type Sensitive, type Sighting, type Trail } from "../../questions/survey/sensitive.ts";
import { type Document, type Item, type Section, span } from "../document.ts";
import { activityText } from "../text.ts";
import { andMore, groundsSection, named, place, route, sql } from "./parts.ts";

const LABELS: Readonly<Record<Form, Parameters<typeof span>>> = {
  copy: ["red", "copy"],
  transformed: ["red", "transformed"],
  unknown: ["yellow", "unknown form"],
  hashed: ["green", "hashed"],
  aggregated: ["green", "aggregated"],
};

export function sensitiveDocument(answer: Sensitive, limit: number): Document {
  const { trails } = answer;
  const hint =
    "No column is tagged. Under `datasets` in lineage.yaml, write: raw.members: { columns: { email: { tags: [pii] } } }";
  return [
    trails.length === 0 && { lines: [[hint]] },
    ...trails.map((trail) => trailSection(trail, limit)),
    groundsSection(answer, limit),
  ];
}

function trailSection(trail: Trail, limit: number): Section {
  const { tags, sightings, selected } = trail;
  // Those that have left the warehouse come first, so that a limit never hides them behind the rest.
  const order = ({ form, leaves }: Sighting): number => 2 * FORMS.indexOf(form) + (leaves === undefined ? 3 : 0);
  const counts = FORMS.map(
    (form) => [sightings.filter((sighting) => sighting.form === form).length, LABELS[form][1]] as const,
  );
  const outside = sightings.filter(({ leaves }) => leaves !== undefined).length;
  const summary = `${counts
    .filter(([count]) => count > 0)
    .map(([count, label]) => `${label}: ${count}`)
    .join(", ")}; outside the warehouse: ${outside}`;
  return {
    heading: [named(trail), `(${tags.join(", ")})`],
    lines: [
      [sightings.length === 0 ? "No known step passes its values on." : span("dim", summary)],
      selected && [`Selected ${activityText(selected)}`],
    ],
    items: [
      ...sightings
        .toSorted((a, b) => order(a) - order(b))
        .slice(0, limit)
        .map(sightingItem),
      ...andMore(sightings.length - limit),
    ],
  };
}

function sightingItem(sighting: Sighting): Item {
  const { form, path, expression, certain, leaves, selected } = sighting;
  return {
    line: [
      span(...LABELS[form]),
      ":",
      named(sighting),
      leaves !== undefined && span("yellow", `leaves the warehouse (${leaves})`),
      !certain && "(uncertain)",
      sql(expression),
      place(sighting),
    ],
    details: [path.length > 2 && route(path, "→"), selected && [`Selected ${activityText(selected)}`]],
  };
}
