import { existsSync } from "node:fs";
import { type Drift, drift } from "./graph/drift.ts";
import { type GraphData, graphAround, wholeGraph } from "./graph/extract.ts";
import { findEndpoint } from "./graph/find.ts";
import { type Walk, type WalkOptions, walk } from "./graph/walk.ts";
import type { Dataset } from "./model/dataset.ts";
import { InputError } from "./model/errors.ts";
import type { GraphGap } from "./model/gap.ts";
import type { ImportedLog } from "./model/runs.ts";
import { findProject, type ProjectOptions } from "./sources/project.ts";
import { explained } from "./store/connection.ts";
import { StoreReader } from "./store/reader.ts";

/** The graph as the last scan left it. Close it when you are done. */
export function openGraph(options: ProjectOptions = {}): LineageGraph {
  const { db } = findProject(options);
  const graph = existsSync(db) ? new LineageGraph(db) : undefined;
  if (graph?.snapshot) return graph;
  graph?.close();
  throw new InputError(`There is no graph at ${db} yet. Run \`lineage scan PATH\` first.`);
}

/** A name is a dataset or `dataset.column`, by any unique suffix and in any case. A wrong one throws an InputError. */
export class LineageGraph {
  readonly snapshot: number;
  private readonly path: string;
  private readonly onClose: (() => void) | undefined;
  private readonly reader: StoreReader;

  /** `onClose` removes a store that was made only to answer from. */
  constructor(path: string, onClose?: () => void) {
    this.onClose = onClose;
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

  /** Worst first. With a name, those that touch its dataset, then those that could involve any. */
  gaps(name?: string): readonly GraphGap[] {
    return this.ask((reader) => {
      if (name === undefined) return reader.gaps();
      const own = reader.gapsAt(findEndpoint(reader, name).dataset);
      return [...own, ...reader.projectWideGaps().filter(({ id }) => !own.some((gap) => gap.id === id))];
    });
  }

  /** The whole graph or, with a name, what is upstream and downstream of it. */
  extract(name?: string, options: WalkOptions = {}): GraphData {
    return this.ask((reader) =>
      name === undefined ? wholeGraph(reader) : graphAround(reader, findEndpoint(reader, name), options),
    );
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
    this.onClose?.();
  }

  private ask<Answer>(question: (reader: StoreReader) => Answer): Answer {
    try {
      return question(this.reader);
    } catch (error) {
      throw explained(error, this.path);
    }
  }
}
