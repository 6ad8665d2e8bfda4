import { existsSync } from "node:fs";
import type { Dataset } from "../model/dataset.ts";
import { InputError } from "../model/errors.ts";
import type { GapKind, GraphGap } from "../model/gap.ts";
import type { Evidence } from "../model/graph-reader.ts";
import type { ImportedLog } from "../model/runs.ts";
import type { Step } from "../model/step.ts";
import { codeOwners } from "../project/codeowners.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { readRecords } from "../project/records.ts";
import { TransferFiles } from "../project/transfer-files.ts";
import { type Check, type CheckOptions, check } from "../questions/gaps/check.ts";
import { type GapReport, gapReport } from "../questions/gaps/gap-report.ts";
import { type Impact, impact } from "../questions/impact/impact.ts";
import { type Coverage, coverage } from "../questions/survey/coverage.ts";
import { type Drift, drift } from "../questions/survey/drift.ts";
import { type Routes, routes } from "../questions/survey/routes.ts";
import { type Sensitive, sensitive } from "../questions/survey/sensitive.ts";
import { type Unused, type UnusedOptions, unused } from "../questions/survey/unused.ts";
import { type GraphData, type GraphStream, graphAround, wholeGraph } from "../questions/walk/extract.ts";
import { completions, findEndpoint } from "../questions/walk/find-name.ts";
import { type Walk, type WalkOptions, walk } from "../questions/walk/walk.ts";
import { graphProv } from "../report/formats/prov.ts";
import { graphPage, type PageOptions } from "../report/page/html.ts";
import { explained } from "../store/connection.ts";
import { StoreReader } from "../store/reader.ts";
import { StepTexts } from "../store/step-texts.ts";

/** The graph as the last scan left it. Close it when you are done. */
export function openGraph(options: ProjectOptions = {}): LineageGraph {
  const { db } = findProject(options);
  const graph = existsSync(db) ? new LineageGraph(db) : undefined;
  if (graph?.snapshot) return graph;
  graph?.close();
  throw new InputError(`There is no graph at ${db} yet. Run \`lineage scan PATH\` first.`);
}

/** A store that was made only to answer from. */
interface Copy {
  readonly asOf: Date;
  remove(): void;
}

/** A name is a dataset or `dataset.column`, by any unique suffix and in any case. A wrong one throws an InputError. */
export class LineageGraph {
  readonly snapshot: number;
  private readonly path: string;
  private readonly copy: Copy | undefined;
  private readonly reader: StoreReader;
  private texts: StepTexts | undefined;

  constructor(path: string, copy?: Copy) {
    this.copy = copy;
    this.path = path;
    this.reader = new StoreReader(path);
    try {
      this.snapshot = this.ask((reader) => reader.snapshot());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  upstream(name: string, options?: WalkOptions): Walk {
    return this.ask((reader) => walk(reader, findEndpoint(reader, name), "upstream", options));
  }

  downstream(name: string, options?: WalkOptions): Walk {
    return this.ask((reader) => walk(reader, findEndpoint(reader, name), "downstream", options));
  }

  /** By its full name, as answers give it. */
  dataset(name: string): Dataset | undefined {
    return this.ask((reader) => reader.dataset(name));
  }

  /** The names of datasets and columns that go on from what has been typed. */
  completions(typed: string): string[] {
    return this.ask((reader) => completions(reader, typed));
  }

  /** Worst first. With a name, those that touch its dataset, then those that could involve any. */
  gaps(name?: string): readonly GraphGap[] {
    return this.ask((reader) => {
      if (name === undefined) return reader.gaps();
      const own = reader.gapsAt(findEndpoint(reader, name).dataset);
      return [...own, ...reader.projectWideGaps().filter(({ id }) => !own.some((gap) => gap.id === id))];
    });
  }

  /** The same by cause, ranked by what depends on them, with the suspected manual stages. */
  gapReport(name?: string, kinds?: readonly GapKind[]): GapReport {
    const chosen = this.gaps(name).filter(({ kind }) => kinds?.includes(kind) ?? true);
    return this.ask((reader) =>
      gapReport(reader, chosen, name === undefined && !kinds ? chosen : reader.gaps(), new TransferFiles(this.root)),
    );
  }

  impact(...names: readonly string[]): Impact {
    return this.ask((reader) =>
      impact(
        reader,
        names.map((name) => findEndpoint(reader, name)),
        codeOwners(this.root),
      ),
    );
  }

  unused(options: UnusedOptions = {}): Unused {
    return this.ask((reader) => unused(reader, { ...options, until: options.until ?? this.copy?.asOf }));
  }

  sensitive(tags?: readonly string[]): Sensitive {
    return this.ask((reader) => sensitive(reader, tags));
  }

  /** `column` is a bare name, such as `revenue`. Without it, the first `limit` names. */
  routes(column?: string, limit?: number): Routes {
    return this.ask((reader) => routes(reader, column, limit));
  }

  /** With `limit`, a large graph's answer lists only that many columns, which are not mapped. */
  coverage(name?: string, limit?: number): Coverage {
    return this.ask((reader) => coverage(reader, name === undefined ? undefined : findEndpoint(reader, name), limit));
  }

  check(options: CheckOptions = {}): Check {
    return this.ask((reader) => check(reader, options));
  }

  evidence(): Evidence {
    return this.ask((reader) => reader.evidence());
  }

  /** The folder that files' paths start from. */
  get root(): string {
    return this.ask((reader) => reader.root() as string);
  }

  /** The whole graph or, with a name, what is upstream and downstream of it. */
  extract(name?: string, options: WalkOptions = {}): GraphData {
    return this.ask((reader) =>
      name === undefined
        ? wholeGraph(reader, [...reader.edges()])
        : graphAround(reader, findEndpoint(reader, name), options),
    );
  }

  /** The whole graph for `formatGraph`, with its edges read as they are used, while the graph is open. */
  stream(): GraphStream {
    return this.ask((reader) => wholeGraph(reader, reader.edges()));
  }

  /** The dialect of most of its SQL. */
  get dialect(): string | undefined {
    return this.ask((reader) => reader.dialect());
  }

  /** As it is written, so a template is not rendered. A logged statement has no values. */
  sqlOf(step: Step): string | undefined {
    this.texts ??= this.ask((reader) => new StepTexts(reader));
    return this.texts.of(step);
  }

  /** One HTML file that draws the graph and answers from it. */
  page(options: PageOptions = {}): string {
    return this.ask((reader) =>
      graphPage(reader, { root: this.root, files: reader.files(), asOf: this.copy?.asOf }, options),
    );
  }

  /** The same with its receipts and recorded runs, as W3C PROV-JSON, in pieces. */
  prov(name?: string, options: WalkOptions = {}): Iterable<string> {
    return graphProv(this.extract(name, options), readRecords(this.root));
  }

  logs(): readonly ImportedLog[] {
    return this.ask((reader) => reader.logs());
  }

  drift(): Drift {
    if (this.logs().length === 0)
      throw new InputError("There is no query history to compare with. Run `lineage import FILE` first.");
    return this.ask(drift);
  }

  close(): void {
    this.reader.close();
    this.copy?.remove();
  }

  private ask<Answer>(question: (reader: StoreReader) => Answer): Answer {
    try {
      return question(this.reader);
    } catch (error) {
      throw explained(error, this.path);
    }
  }
}
