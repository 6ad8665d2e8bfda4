// The graph that a page holds, read as the store's is. Edges are unpacked when a walk first asks for them.

import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import type { Dataset } from "../model/dataset.ts";
import type { GraphEdge } from "../model/edge.ts";
import type { Direction, GraphGap } from "../model/gap.ts";
import type { Evidence, GraphReader } from "../model/graph-reader.ts";
import { lastWord } from "../model/names.ts";
import type { ImportedLog } from "../model/runs.ts";
import type { Step } from "../model/step.ts";
import type { LineNumber, PackedGraph, PackedLink } from "../report/page/contents.ts";
import { unpackEdges } from "../store/edge-rows.ts";

type PageLink = PackedLink<LineNumber>;

export class PageReader implements GraphReader {
  private readonly packed: PackedGraph<LineNumber>;
  private readonly lineAt: (line: LineNumber) => string;
  private readonly datasetAt: ReadonlyMap<string, number>;
  private readonly stepAt: ReadonlyMap<string, number>;
  private readonly links: Record<Direction, ReadonlyMap<string, readonly PageLink[]>>;
  private readonly writers = new Map<string, Step[]>();
  private readonly unpacked = new Map<PageLink, readonly GraphEdge[]>();

  constructor(packed: PackedGraph<LineNumber>, lineAt: (line: LineNumber) => string) {
    this.lineAt = lineAt;
    this.packed = packed;
    this.datasetAt = new Map(packed.datasets.map(({ name }, at) => [name, at]));
    this.stepAt = new Map(packed.steps.map(({ id }, at) => [id, at]));
    this.links = {
      upstream: groupBy(packed.links, ([, target]) => this.nameAt(target)),
      downstream: groupBy(packed.links, ([source]) => this.nameAt(source)),
    };
    for (const step of packed.steps) for (const name of step.writes) getOrAdd(this.writers, name, () => []).push(step);
  }

  dataset(name: string): Dataset | undefined {
    return this.packed.datasets[this.datasetAt.get(name) ?? -1];
  }

  datasetsEndingIn(word: string): Dataset[] {
    return this.packed.datasets.filter(({ name }) => lastWord(name) === word);
  }

  datasets(): Dataset[] {
    return [...this.packed.datasets];
  }

  edgesAt(name: string, direction: Direction): GraphEdge[] {
    return (this.links[direction].get(name) ?? []).flatMap((link) => this.edgesOf(link));
  }

  edgesBetween(source: string, target: string): GraphEdge[] {
    const links = this.links.upstream.get(target) ?? [];
    return links.filter(([at]) => this.nameAt(at) === source).flatMap((link) => this.edgesOf(link));
  }

  *edges(): Iterable<GraphEdge> {
    for (const link of this.packed.links) yield* this.edgesOf(link);
  }

  /** The other datasets one hop away, without the cost of their edges. */
  neighbours(name: string, direction: Direction): string[] {
    const links = this.links[direction].get(name) ?? [];
    const far = links.map(([source, target]) => this.nameAt(direction === "upstream" ? source : target));
    return unique(far).filter((other) => other !== name);
  }

  pairs(): [string, string][] {
    return [...this.links.downstream.keys()].flatMap((source) =>
      this.neighbours(source, "downstream").map((target): [string, string] => [source, target]),
    );
  }

  step(id: string): Step | undefined {
    return this.packed.steps[this.stepAt.get(id) ?? -1];
  }

  steps(): Step[] {
    return [...this.packed.steps];
  }

  stepsInto(name: string): readonly Step[] {
    return this.writers.get(name) ?? [];
  }

  stepsNamed(ids: readonly string[]): Step[] {
    const places = unique(ids).flatMap((id) => this.stepAt.get(id) ?? []);
    return places.sort((a, b) => a - b).map((at) => this.packed.steps[at] as Step);
  }

  gap(id: string): GraphGap | undefined {
    return this.packed.gaps.find((gap) => gap.id === id);
  }

  gaps(): GraphGap[] {
    return this.packed.gaps.filter(({ onlyInWalks }) => !onlyInWalks);
  }

  gapsAt(name: string): GraphGap[] {
    return (this.packed.gapsAt[this.datasetAt.get(name) ?? -1] ?? []).map((at) => this.packed.gaps[at] as GraphGap);
  }

  projectWideGaps(): GraphGap[] {
    return this.packed.gaps.filter(({ projectWide }) => projectWide);
  }

  evidence(): Evidence {
    return this.packed.evidence;
  }

  logs(): ImportedLog[] {
    return [...this.packed.evidence.logs];
  }

  private nameAt(at: number): string {
    return (this.packed.datasets[at] as Dataset).name;
  }

  private edgesOf(link: PageLink): readonly GraphEdge[] {
    return getOrAdd(this.unpacked, link, () => {
      const [source, target, step, edges, query] = link;
      const { id, file } = this.packed.steps[step] as Step;
      const place = { step: id, file, query };
      return unpackEdges(this.lineAt(edges), this.nameAt(source), this.nameAt(target)).map((edge) =>
        Object.assign(edge, place),
      );
    });
  }
}
