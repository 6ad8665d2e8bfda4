// Columns of one name whose values begin in different places.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import type { Endpoint } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import type { SurveyReader } from "../../model/graph-reader.ts";
import { lastPart } from "../../model/names.ts";
import { closest } from "../../model/spelling.ts";
import { type Grounds, groundsOf } from "../walk/evidence.ts";
import { givesValue, Origins, type Roots } from "../walk/origins.ts";
import { keyOf, type Walk, type WalkNode, walk } from "../walk/walk.ts";

export interface Route {
  /** The datasets whose column of this name has these origins. */
  readonly datasets: readonly string[];
  readonly origins: readonly Endpoint[];
  /** From the first dataset's column up to an origin, one that the others lack if there is one. */
  readonly path: readonly Endpoint[];
  /** The nearest expression on that path. */
  readonly expression?: string | undefined;
  /** Some hop of that path is a guess. */
  readonly uncertain?: true | undefined;
}

export interface Fork {
  readonly name: string;
  readonly routes: readonly Route[];
  /** How many more routes it has. */
  readonly moreRoutes: number;
  /** The last columns that two routes share. With none, they have nothing in common. */
  readonly partAt: readonly Endpoint[];
}

export interface Routes extends Grounds {
  /** Likeliest to matter first. */
  readonly forks: readonly Fork[];
  /** How many more names there are, past `limit`. */
  readonly more: number;
}

interface Member extends Endpoint {
  readonly column: string;
  readonly roots: Roots;
}

const MOST_ROUTES = 6;

/** Keys, times and labels, which every table has its own of. */
const GENERIC =
  /(?:^|_)(?:id|ids|key|uuid|guid|pk|sk|at|date|time|datetime|timestamp|ts|day|week|month|year|name|type|status|code|description|version|value|count|n)$|^_|time$|^(?:created|updated|modified|deleted)/;

export function routes(graph: SurveyReader, name?: string, limit = 10): Routes {
  const columns = graph
    .datasets()
    .filter(({ kind }) => kind !== "file")
    .flatMap((dataset) => dataset.columns.map((column) => ({ dataset: dataset.name, column })));
  const byName = groupBy(columns, ({ column }) => column.toLowerCase());
  const wanted = name === undefined ? undefined : knownName(name, byName);
  const origins = new Origins(graph);
  const found = [...byName].flatMap(([key, namesakes]) => {
    if (namesakes.length < 2 || (wanted ?? key) !== key) return [];
    const members = namesakes.map((end) => ({ ...end, roots: origins.of(end) }));
    const clusters = [
      ...groupBy(
        members.filter(({ roots }) => roots.keys.length > 0),
        ({ roots }) => roots.keys.join("\n"),
      ).values(),
    ];
    const matters = wanted !== undefined || members.some(({ roots }) => roots.derived);
    return clusters.length > 1 && matters ? [{ key, clusters, score: scoreOf(key, clusters) }] : [];
  });
  found.sort((a, b) => b.score - a.score || compareText(a.key, b.key));
  const walks: Walk[] = [];
  // Keys, times and labels are left for those who ask.
  const likely = wanted !== undefined || !Number.isFinite(limit) ? found : found.filter(({ score }) => score > 0);
  const forks = likely.slice(0, limit).map(({ key, clusters }) => {
    const shown = clusters
      .toSorted((a, b) => weightOf(b) - weightOf(a))
      .slice(0, wanted === undefined ? MOST_ROUTES : undefined);
    const own = shown.map((cluster) => walk(graph, representative(cluster), "upstream", { follows: givesValue }));
    walks.push(...own);
    return { name: key, moreRoutes: clusters.length - shown.length, ...compared(shown, own, origins) };
  });
  return {
    forks,
    more: found.length - forks.length,
    ...groundsOf(
      graph,
      walks.flatMap(({ gaps }) => gaps),
    ),
  };
}

function knownName(typed: string, byName: ReadonlyMap<string, unknown>): string {
  const name = [typed.toLowerCase(), lastPart(typed.toLowerCase())].find((key) => byName.has(key));
  if (name !== undefined) return name;
  const [nearest] = closest(lastPart(typed), byName.keys(), 1);
  throw new InputError(
    `No column is called ${lastPart(typed)}. ${nearest ? `Did you mean ${nearest}?` : "Give a column's name, such as revenue."}`,
  );
}

function weightOf(cluster: readonly Member[]): number {
  return Math.max(
    ...cluster.map(({ roots }) => Number(roots.derived) + Number(roots.computed) + Number(roots.aggregated)),
  );
}

/** Two figures that are each worked out, from nothing in common, rank highest. A name that many tables have their own of ranks lowest. */
function scoreOf(name: string, clusters: readonly (readonly Member[])[]): number {
  const [first = [], second = []] = clusters.toSorted((a, b) => weightOf(b) - weightOf(a));
  const isApart = clusters.some(([other]) => !other?.roots.keys.some((key) => first[0]?.roots.keys.includes(key)));
  return (
    weightOf(first) + 2 * weightOf(second) + (isApart ? 2 : 0) + 2 / clusters.length - (GENERIC.test(name) ? 12 : 0)
  );
}

function representative(cluster: readonly Member[]): Endpoint {
  const { dataset, column } = cluster.find(({ roots }) => roots.derived) ?? (cluster[0] as Member);
  return { dataset, column };
}

function compared(
  clusters: readonly (readonly Member[])[],
  walks: readonly Walk[],
  roots: Origins,
): Pick<Fork, "routes" | "partAt"> {
  const uses = groupBy(
    walks.flatMap(({ start, nodes }) => [start, ...nodes]),
    keyOf,
  );
  const isShared = (node: Endpoint): boolean => (uses.get(keyOf(node))?.length ?? 0) > 1;
  const plain = ({ dataset, column }: Endpoint): Endpoint => ({ dataset, column });
  const partings = walks.flatMap(({ links }) =>
    links.filter(({ from, to }) => isShared(to) && !isShared(from)).map(({ to }) => to),
  );
  const routes = walks.map(({ start, nodes, links }, at): Route => {
    const inner = new Set(links.filter(({ from, to }) => from !== to).map(({ from }) => from));
    const origins = [start, ...nodes].filter((node) => !inner.has(node) || roots.isOrigin(node));
    const firstLinks = new Map(links.toReversed().map((link) => [link.to, link]));
    const path: WalkNode[] = [origins.find((node) => !isShared(node)) ?? origins[0] ?? start];
    while (path[0] !== start) path.unshift(firstLinks.get(path[0] as WalkNode)?.from ?? start);
    const hops = path.slice(1).map((node) => firstLinks.get(node)?.edges ?? []);
    const expression = hops.flat().find((edge) => edge.expression)?.expression;
    const uncertain = hops.some((edges) => !edges.some(({ certain }) => certain)) || undefined;
    const datasets = unique([start.dataset, ...(clusters[at] ?? []).map(({ dataset }) => dataset)]);
    return { datasets, origins: origins.map(plain), path: path.map(plain), expression, uncertain };
  });
  return { routes, partAt: [...new Map(partings.map((node) => [keyOf(node), plain(node)])).values()] };
}
