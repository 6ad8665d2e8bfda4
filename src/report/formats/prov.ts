// W3C PROV-JSON (https://www.w3.org/submissions/prov-json/).

import { ACTIONS } from "../../model/action.ts";
import { getOrAdd, groupBy } from "../../model/collections.ts";
import { type Endpoint, isValueKind, STAR } from "../../model/edge.ts";
import { type DataState, type Receipt, type RecordedRun, type Records, versionsIn } from "../../model/records.ts";
import { sourcesFirst } from "../../model/topological-order.ts";
import type { GraphData } from "../../questions/walk/extract.ts";

type Attributes = Readonly<Record<string, unknown>>;

const PREFIXES = { lineage: "urn:lineage:", dcterms: "http://purl.org/dc/terms/" };

/** A qualified name's local part may hold only some characters, and may not end in a dot. */
function id(...parts: readonly (string | number | undefined)[]): string {
  const escaped = (part: unknown): string =>
    encodeURIComponent(Buffer.from(String(part)).toString()).replace(
      /[!'()*]|\.$/g,
      (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  return `lineage:${parts.map(escaped).join("/")}`;
}

const typed = (type: string, value: unknown): object | undefined =>
  value === undefined ? undefined : { $: String(value), type };
const qualified = (name: string): object | undefined => typed("xsd:QName", name);
const whole = (count: number | undefined): object | undefined => typed("xsd:long", count);
const versionId = ({ name, version, sha256 }: DataState): string => id("version", name, version, sha256?.slice(0, 12));

class ProvDocument {
  readonly parts = new Map<string, Map<string, Attributes>>();
  private readonly related = new Set<string>();

  /** The first description of a thing stands. */
  add(kind: "entity" | "activity" | "agent", name: string, attributes: Attributes): string {
    getOrAdd(
      getOrAdd(this.parts, kind, () => new Map()),
      name,
      () => attributes,
    );
    return name;
  }

  relate(kind: string, attributes: Attributes): void {
    const key = kind + JSON.stringify(attributes);
    if (this.related.has(key)) return;
    this.related.add(key);
    getOrAdd(this.parts, kind, () => new Map()).set(`_:r${this.related.size}`, attributes);
  }

  derive(made: string, source: string, more: Attributes = {}): void {
    this.relate("wasDerivedFrom", { "prov:generatedEntity": made, "prov:usedEntity": source, ...more });
  }

  influence(made: string, source: string): void {
    this.relate("wasInfluencedBy", { "prov:influencee": made, "prov:influencer": source });
  }

  agent(name: string, type?: string): string {
    return this.add("agent", id("agent", name), { "prov:label": name, "prov:type": type && qualified(type) });
  }
}

/** One line for each statement. */
export function* graphProv(data: GraphData, records: Records): Generator<string> {
  const document = new ProvDocument();
  addGraph(data, document);
  addRecords(data, records, document);
  yield `{\n  "prefix": ${JSON.stringify(PREFIXES)}`;
  for (const [kind, statements] of document.parts) {
    let separator = `,\n  "${kind}": {`;
    for (const [name, attributes] of statements) {
      yield `${separator}\n    ${JSON.stringify(name)}: ${JSON.stringify(attributes)}`;
      separator = ",";
    }
    yield "\n  }";
  }
  yield "\n}\n";
}

/**
 * PROV lets a thing be generated once, and derived only from what came before it. So a table that several steps write
 * is influenced by each, as is one on a cycle. An uncertain edge is left out, since PROV has no way to doubt one.
 */
function addGraph({ datasets, steps, edges, gaps, truncated }: GraphData, document: ProvDocument): void {
  const known = new Set(datasets.map(({ name }) => name));
  for (const { name, kind, description, owner } of datasets) {
    const attributes = { "prov:label": name, "prov:type": qualified("lineage:Dataset"), "lineage:kind": kind };
    const entity = document.add("entity", id("dataset", name), { ...attributes, "dcterms:description": description });
    if (owner) document.relate("wasAttributedTo", { "prov:entity": entity, "prov:agent": document.agent(owner) });
  }
  const stated = steps.filter(
    ({ reads, action }) => action !== "recorded" && (reads.length > 0 || !ACTIONS[action].creates),
  );
  const writers = groupBy(
    stated.flatMap(({ writes }) => writes),
    (name) => name,
  );
  for (const { id: step, name, kind, file, line, owner, reads, writes } of stated) {
    const attributes = { "prov:label": name ?? step, "lineage:kind": kind, "prov:location": `${file}:${line}` };
    const activity = document.add("activity", id("step", step), {
      "prov:type": qualified("lineage:Step"),
      ...attributes,
    });
    if (owner) document.relate("wasAssociatedWith", { "prov:activity": activity, "prov:agent": document.agent(owner) });
    for (const read of reads.filter((one) => known.has(one)))
      document.relate("used", { "prov:activity": activity, "prov:entity": id("dataset", read) });
    for (const written of writes.filter((one) => known.has(one))) {
      if (writers.get(written)?.length !== 1 || reads.includes(written))
        document.influence(id("dataset", written), activity);
      else document.relate("wasGeneratedBy", { "prov:entity": id("dataset", written), "prov:activity": activity });
    }
  }
  const between = edges.filter(
    ({ from, to, certain, kind }) => certain && kind !== "reference" && from.dataset !== to.dataset,
  );
  const into = groupBy(between, ({ to }) => to.dataset);
  const ordered = sourcesFirst(known, (name) => into.get(name)?.map(({ from }) => from.dataset) ?? []);
  const rank = new Map(ordered.map((name, at) => [name, at]));
  const column = ({ dataset, column: name }: Endpoint): string => {
    const attributes = { "prov:label": `${dataset}.${name}`, "prov:type": qualified("lineage:Column") };
    return document.add("entity", id("column", dataset, `${name}`), {
      ...attributes,
      "dcterms:isPartOf": qualified(id("dataset", dataset)),
    });
  };
  for (const { from, to, kind, expression, assumed } of between) {
    const [made, source] = [id("dataset", to.dataset), id("dataset", from.dataset)];
    const isForward = Number(rank.get(from.dataset)) < Number(rank.get(to.dataset));
    if (isForward) document.derive(made, source);
    else document.influence(made, source);
    if (
      isForward &&
      !assumed &&
      isValueKind(kind) &&
      [from, to].every((end) => end.column !== null && end.column !== STAR)
    )
      document.derive(column(to), column(from), { "lineage:kind": kind, "lineage:expression": expression });
  }
  for (const { id: gap, kind, severity, message, datasets: touched } of gaps) {
    const about = touched.filter((name) => known.has(name)).map((name) => qualified(id("dataset", name)));
    const attributes = { "prov:label": message, "lineage:kind": kind, "lineage:severity": severity };
    document.add("entity", id("gap", gap), {
      "prov:type": qualified("lineage:Gap"),
      ...attributes,
      "dcterms:subject": about.length > 0 ? about : undefined,
    });
  }
  if (truncated)
    document.add("entity", id("gap", "depth"), {
      "prov:type": qualified("lineage:Gap"),
      "prov:label": "--depth left some of the graph out",
    });
}

function addRecords({ datasets, centre }: GraphData, records: Records, document: ProvDocument): void {
  const datasetsOf = groupBy(datasets, ({ recordedAs }) => recordedAs);
  const receipted = groupBy(datasets, ({ receipt }) => receipt?.file);
  const isWanted = ({ name }: DataState): boolean => !centre || datasetsOf.has(name) || receipted.has(name);
  const versions = versionsIn(records);
  const entityOf = (state: DataState): string => {
    const { name, version, sha256, rows } = state;
    if (sha256 === undefined)
      return document.add("entity", id("dataset", datasetsOf.get(name)?.[0]?.name ?? name), { "prov:label": name });
    return document.add("entity", versionId(state), {
      "prov:label": `${name}, version ${version}`,
      "prov:type": qualified("lineage:Version"),
      "lineage:version": whole(version),
      "lineage:sha256": sha256,
      "lineage:rows": whole(rows),
    });
  };
  const makers = new Map<string, Receipt | RecordedRun | undefined>();
  for (const own of versions.values()) {
    for (const [at, version] of own.entries()) {
      makers.set(versionId(version), version.receipt ?? version.run);
      if (!isWanted(version)) continue;
      const [entity, earlier] = [entityOf(version), own[at - 1]];
      if (earlier) document.derive(entity, entityOf(earlier), { "prov:type": qualified("prov:Revision") });
      for (const { name } of datasetsOf.get(version.name) ?? [])
        document.relate("specializationOf", {
          "prov:specificEntity": entity,
          "prov:generalEntity": id("dataset", name),
        });
    }
  }
  // A rerun that gives the same bytes does not generate them again.
  const wrote = (activity: string, state: DataState, record: Receipt | RecordedRun): boolean => {
    const isMaker = makers.get(versionId(state)) === record;
    if (isMaker) document.relate("wasGeneratedBy", { "prov:entity": entityOf(state), "prov:activity": activity });
    else document.influence(entityOf(state), activity);
    return isMaker;
  };
  for (const receipt of records.receipts.filter(isWanted)) {
    wrote(addReceipt(receipt, entityOf(receipt), document), receipt, receipt);
    for (const table of receipted.get(receipt.file) ?? [])
      if (table.receipt?.id === receipt.id && table.recordedAs !== receipt.name)
        document.derive(id("dataset", table.name), entityOf(receipt));
  }
  for (const run of records.runs.filter(({ outputs }) => outputs.some(isWanted))) {
    const activity = addRun(run, document);
    for (const input of run.inputs)
      document.relate("used", { "prov:activity": activity, "prov:entity": entityOf(input) });
    for (const output of run.failure === undefined ? run.outputs : []) {
      if (!wrote(activity, output, run)) continue;
      for (const input of run.inputs) document.derive(entityOf(output), entityOf(input), { "prov:activity": activity });
    }
  }
}

function addReceipt(receipt: Receipt, entity: string, document: ProvDocument): string {
  const { correction, publisher, licence, request, url, retrieved, response, recorded } = receipt;
  const activity = document.add("activity", id("receipt", receipt.id), {
    "prov:label": `${correction ? "Correction" : "Retrieval"} of ${receipt.file}`,
    "prov:type": qualified(correction ? "lineage:Correction" : "lineage:Retrieval"),
    "prov:endTime": correction ? recorded : retrieved,
    "dcterms:license": licence,
    "lineage:request": request,
    "lineage:url": url,
    "lineage:status": whole(response?.status),
    "lineage:reason": correction?.reason,
  });
  if (correction)
    document.relate("wasAssociatedWith", {
      "prov:activity": activity,
      "prov:agent": document.agent(correction.by, "prov:Person"),
    });
  if (publisher) document.relate("wasAttributedTo", { "prov:entity": entity, "prov:agent": document.agent(publisher) });
  return activity;
}

function addRun(run: RecordedRun, document: ProvDocument): string {
  const counts = Object.entries(run.counts).map(([name, count]) => [id("count", name), typed("xsd:double", count)]);
  const activity = document.add("activity", id("run", run.id), {
    "prov:label": run.name,
    "prov:type": qualified("lineage:Run"),
    "prov:startTime": run.started,
    "prov:endTime": run.finished,
    "lineage:command": run.command.join(" ") || undefined,
    "lineage:commit": run.git?.commit,
    "lineage:exitStatus": whole(run.exitStatus),
    "lineage:failure": run.failure,
    ...Object.fromEntries(counts),
  });
  for (const { file, sha256 } of run.code) {
    const attributes = { "prov:label": file, "prov:type": qualified("prov:Plan"), "lineage:sha256": sha256 };
    document.relate("used", {
      "prov:activity": activity,
      "prov:entity": document.add("entity", id("code", sha256), attributes),
    });
  }
  return activity;
}
