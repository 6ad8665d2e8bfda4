// The parts of an event that lineage depends on. Everything else, SQL text included, is dropped as it is parsed.

import * as z from "zod";
import { EDGE_KINDS, type EdgeKind } from "../../../model/edge.ts";
import { GAP_KINDS, type GapKind } from "../../../model/gap.ts";
import { redact } from "../../../text/secrets/redact.ts";
import { cleanNamespace, OWN_FACET } from "../vocabulary.ts";

/** Producers leave a field out, or send null. */
function maybe<Type extends z.ZodType>(type: Type) {
  return type.nullish().transform((value) => value ?? undefined);
}

function listOf<Item extends z.ZodType>(item: Item) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** As a list of entries, because an object cannot hold every column name. */
function byColumn<Value extends z.ZodType>(value: Value) {
  const entries = (fields: unknown): unknown =>
    fields && typeof fields === "object" ? Object.entries(fields) : fields;
  return z.preprocess(entries, listOf(z.tuple([z.string(), value]))).default([]);
}

const text = z.string().transform(redact);
/** A signed URL's query is in the name, apart from the scheme by which `redact` would know it. */
const name = z
  .string()
  .min(1)
  .transform((given) => redact(given.replace(/\?[\w.-]+=.*/s, "?***")));
const namespace = z.string().transform((given) => redact(cleanNamespace(given)));
const identity = z.object({ namespace, name });
const flag = z.literal(true).optional();

const ownDataset = identity.extend({
  /** The name in our graph, by which the rest of the facet refers to it. */
  id: text,
  kind: text,
  read: flag,
  written: flag,
  /** This job gives it rows, or it is a declared source. */
  filled: flag,
  /** A file that SQL writes, which is a different node from one that SQL loads. */
  exported: flag,
  /** Another dataset's name differs only in case. */
  exactCase: flag,
  /** Other datasets' names end in this one's, and it is none of them. */
  standsAlone: flag,
  /** The columns that are known, where there may be more. */
  someColumns: z.array(z.string()).optional(),
});

/** Edges that differ only in their columns. */
const ownEdges = z.object({
  from: text,
  to: text,
  kind: z.enum(EDGE_KINDS as EdgeKind[]),
  certain: z.boolean(),
  assumed: flag,
  starred: flag,
  opaque: flag,
  masked: z.enum(["hash", "summary"]).optional(),
  path: z.string().optional(),
  except: z.array(z.string()).readonly().optional(),
  columns: z.array(z.tuple([z.string().nullable(), z.string().nullable()])),
});

const ownGap = z.object({
  id: z.string(),
  kind: z.enum(Object.keys(GAP_KINDS) as GapKind[]),
  message: text,
  fix: text,
  accepted: text.optional(),
  projectWide: flag,
  /** Linking finds it again after an import, unless another input closes it. */
  derived: flag,
  touches: z.array(
    z.object({
      dataset: text,
      column: z.string().optional(),
      except: z.array(z.string()).readonly().optional(),
      hides: z.enum(["upstream", "downstream"]).optional(),
    }),
  ),
});

const ownFacet = z.object({
  complete: z.boolean(),
  /** Only the lineage around one name was exported. */
  excerpt: flag,
  datasets: z.array(ownDataset),
  edges: z.array(ownEdges),
  gaps: z.array(ownGap),
});

/** Before version 1-1 of the facet, a column or an input had one `transformationType`. */
const source = identity.extend({
  field: maybe(z.string()),
  transformationType: maybe(z.string()),
  transformations: listOf(
    z.object({ type: maybe(z.string()), subtype: maybe(z.string()), masking: maybe(z.boolean()) }),
  ),
});

/** The `lineage` facet can also name jobs, which are no nodes here. */
function datasetsOf<Item extends z.ZodType>(item: Item) {
  const withoutJobs = (items: unknown): unknown =>
    Array.isArray(items) ? items.filter((each) => each?.type !== "JOB") : items;
  return z.preprocess(withoutJobs, listOf(item)).default([]);
}

const explicitLineage = z.object({
  inputs: datasetsOf(source),
  fields: byColumn(z.object({ inputs: datasetsOf(source) })),
});

const dataset = identity.extend({
  facets: maybe(
    z.object({
      schema: maybe(z.object({ fields: listOf(z.object({ name: z.string(), type: maybe(z.string()) })) })),
      columnLineage: maybe(
        z.object({
          fields: byColumn(z.object({ inputFields: listOf(source), transformationType: maybe(z.string()) })),
          dataset: listOf(source),
        }),
      ),
      lineage: maybe(explicitLineage),
      symlinks: maybe(z.object({ identifiers: listOf(identity.extend({ type: maybe(z.string()) })) })),
      datasetType: maybe(z.object({ datasetType: maybe(z.string()) })),
      lifecycleStateChange: maybe(
        z.object({ lifecycleStateChange: maybe(z.string()), previousIdentifier: maybe(identity) }),
      ),
      [OWN_FACET]: maybe(ownFacet),
    }),
  ),
});

export const eventSchema = z.object({
  eventTime: z.string(),
  eventType: maybe(z.enum(["START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER"])),
  run: maybe(
    z.object({
      runId: name,
      facets: maybe(z.object({ extractionError: maybe(z.object({ failedTasks: maybe(z.number()) })) })),
    }),
  ),
  job: maybe(
    z.object({
      namespace: text,
      name,
      facets: maybe(
        z.object({
          jobType: maybe(z.object({ integration: maybe(text), jobType: maybe(text) })),
          ownership: maybe(z.object({ owners: listOf(z.object({ name: text })) })),
          lineage: maybe(z.object({ entries: datasetsOf(explicitLineage.extend(identity.shape)) })),
          [OWN_FACET]: maybe(ownFacet),
        }),
      ),
    }),
  ),
  inputs: listOf(dataset),
  outputs: listOf(dataset),
  dataset: maybe(dataset),
});

export type ParsedEvent = z.output<typeof eventSchema>;
export type EventDataset = z.output<typeof dataset>;
export type EventSource = z.output<typeof source>;
export type ExplicitLineage = z.output<typeof explicitLineage>;
export type OwnFacet = z.output<typeof ownFacet>;
export type OwnDataset = z.output<typeof ownDataset>;
export type OwnEdges = z.output<typeof ownEdges>;
export type OwnGap = z.output<typeof ownGap>;
