// The nodes that receipts and recorded runs speak of.

import { posix } from "node:path";
import { addTo, getOrAdd, groupBy } from "../../model/collections.ts";
import type { DataLocation } from "../../model/data.ts";
import { hasDottedName, spelling } from "../../model/dataset.ts";
import { keyFor, roleOf, transferredFile } from "../../model/keys.ts";
import { endsWithParts } from "../../model/names.ts";
import {
  currentReceipts,
  type DataState,
  RECEIPTS_FILE,
  type Receipt,
  RUNS_FILE,
  type StandingRun,
  standingRuns,
} from "../../model/records.ts";
import type { Config } from "../../project/declarations/config.ts";
import type { LoadedRecords } from "../../project/records.ts";
import { safeUrl } from "../../text/secrets/url.ts";
import type { LinkedInput } from "../names/definitions.ts";
import type { Node } from "../names/nodes.ts";
import { type DataEntry, dataEntries, nodesOf, overlaid, sharedLocation } from "./data-notes.ts";
import type { Declarations } from "./declarations.ts";

export class RecordedData {
  readonly runs: readonly StandingRun[];
  private readonly records: LoadedRecords;
  private readonly configs: readonly Config[];
  private readonly declarations: Declarations;
  private readonly entries: readonly DataEntry[];
  private readonly receipts: ReadonlyMap<string, Receipt>;
  /** The nodes that are a whole file, by each path that it could have. */
  private readonly files = new Map<string, Node[]>();
  /** One file is several nodes where SQL spells its path in several ways, or both exports and imports it. */
  private readonly byName = new Map<string, readonly Node[]>();

  /** It adds the nodes that only the records know, so that lineage.yaml can speak of them. */
  constructor(
    records: LoadedRecords,
    configs: readonly Config[],
    inputs: readonly LinkedInput[],
    declarations: Declarations,
  ) {
    this.records = records;
    this.configs = configs;
    this.declarations = declarations;
    this.entries = dataEntries(configs);
    this.runs = standingRuns(records);
    this.receipts = currentReceipts(records);
    const named = this.entries.filter(({ isGlob }) => !isGlob);
    for (const entry of named.filter(({ data }) => data?.file ?? data?.env))
      for (const node of nodesOf(entry, declarations)) node.data = entry.data;
    for (const node of declarations.nodes.all) for (const path of this.pathsOf(node)) addTo(this.files, path, node);
    // A dbt seed is its file.
    for (const { path, facts } of inputs.filter(({ path, facts }) => facts.resources && /\.csv$/i.test(path)))
      for (const { key } of facts.datasets) addTo(this.files, path, declarations.nodes.byKey.get(key) as Node);

    const sightings = this.runs.flatMap(({ run, outputs }) => [...run.inputs, ...outputs]);
    const states = [...new Map(sightings.map((state) => [state.name, state])).values()];
    const tables = groupBy(states, ({ table }) => table?.toLowerCase());
    for (const state of states) this.place(state, tables.get(state.table?.toLowerCase())?.length === 1);
    const located = this.receipts.size > 0 ? declarations.nodes.all.map((node) => this.locationOf(node)) : [];
    const databases = new Set([...states, ...located].map(({ file }) => file));
    for (const receipt of this.receipts.values())
      if (!this.byName.has(receipt.name) && (this.files.has(receipt.file) || !databases.has(receipt.file)))
        this.place(receipt, false);
    for (const entry of named) nodesOf(entry, declarations);
  }

  /** A script reads the file that SQL exports, and writes the one that SQL imports. */
  nodesFor({ name }: DataState, use: "read" | "write"): readonly Node[] {
    const all = this.byName.get(name) ?? [];
    const preferred = all.filter(({ key }) => roleOf(key) !== (use === "read" ? "import" : "export"));
    return preferred.length > 0 ? preferred : all;
  }

  /** Call it once every step has been linked. */
  settleOrigins(): void {
    const { nodes, gaps } = this.declarations;
    const byUrl = new Map(
      [...this.receipts.values()].map((receipt) => [keyFor("import", nameOfUrl(receipt)), receipt]),
    );
    for (const node of this.receipts.size > 0 ? nodes.all : []) {
      const receipt = this.receipts.get(node.data?.file ?? node.recordedAs ?? "") ?? byUrl.get(node.key);
      // A receipt for a database does not vouch for the tables that steps derive in it.
      if (!receipt || (node.filled && node.recordedAs !== receipt.name)) continue;
      const { id, file, version, sha256, publisher, licence, url, retrieved, correction } = receipt;
      node.receipt = { id, file, version, sha256, publisher, licence, url, retrieved, correction };
      if (!node.filled) node.source = true;
      if (byUrl.has(node.key)) node.data ??= { file };
    }
    const read = this.runs.flatMap(({ run }) =>
      run.inputs.flatMap((state) => this.nodesFor(state, "read").map((node) => ({ node, run }))),
    );
    for (const [node, readers] of groupBy(read, ({ node }) => node)) {
      // A table gets this gap as any other does.
      if (node.filled || node.source || hasDottedName(node)) continue;
      gaps.add({
        kind: "unknown-origin",
        cause: { type: "no-receipt", dataset: node.key, file: RECEIPTS_FILE },
        message: `"${readers[0]?.run.name}" reads ${node.name}, and nothing says where that comes from`,
        fix: "Give it a receipt with `lineage receipt add`, or record the script that writes it with `lineage run`.",
        file: RUNS_FILE,
        line: readers[0]?.run.line,
        touches: [{ dataset: node, hides: "upstream" }],
      });
    }
    for (const { file, line, cause } of this.records.damaged) {
      gaps.add({
        kind: "damaged-record",
        cause: { type: "damaged-record", file },
        message: `This record was left out, because ${cause}`,
        fix: "Restore the line from git, or remove it.",
        file,
        line,
        touches: [],
        projectWide: true,
      });
    }
  }

  /** SQL's relative path starts at the project root or at the SQL's own folder. */
  private pathsOf({ key, data, readAt }: Node): string[] {
    if (data) return data.file === undefined || data.table !== undefined ? [] : [data.file];
    const written = transferredFile(key)?.replaceAll("\\", "/");
    if (written === undefined) return [];
    const root = `${this.records.root.replaceAll("\\", "/")}/`;
    if (written.startsWith(root)) return [posix.normalize(written.slice(root.length))];
    const beside = written.startsWith("/") ? written : posix.join(posix.dirname(readAt?.file ?? ""), written);
    return [...new Set([posix.normalize(written), beside])];
  }

  private locationOf(node: Node): DataLocation {
    return overlaid(sharedLocation(node, this.configs, this.entries), node.data);
  }

  /** `isOnly`: the records have no other table of this name. */
  private place(state: DataState, isOnly: boolean): void {
    const { name, file, env, table, columns = [] } = state;
    const nodes = getOrAdd(this.byName, name, () => {
      const found = this.existing(state, isOnly);
      return found.length > 0 ? found : [this.added(state, isOnly)];
    });
    for (const node of nodes) {
      node.recordedAs = name;
      if (node.name !== file && (file ?? env)) node.data = overlaid({ file, env, table }, node.data);
      for (const column of columns) if (spelling(node.used, column) === undefined) node.used.push(column);
    }
  }

  private existing({ dataset, file, env, table }: DataState, isOnly: boolean): Node[] {
    const { nodes } = this.declarations;
    const named = dataset === undefined ? [] : this.declarations.find(dataset, "note");
    if (named.length === 1) return named;
    if (table === undefined) {
      const same = this.files.get(file ?? "")?.filter(({ recordedAs }) => recordedAs === undefined) ?? [];
      // Several tables in one database file are not that file.
      return same.filter(hasDottedName).length > 1 ? same.filter((node) => !hasDottedName(node)) : same;
    }
    const lower = table.toLowerCase();
    const renamed = nodes.all.filter(({ data }) => data?.table && endsWithParts(lower, data.table.toLowerCase()));
    const fitting = [...new Set([...renamed, ...nodes.index.matches(lower)])].filter((node) => {
      const at = this.locationOf(node);
      if (node.recordedAs !== undefined || (at.table !== undefined && !renamed.includes(node))) return false;
      return (at.file ?? at.env) === undefined ? isOnly : at.file === file && at.env === env;
    });
    return fitting.length === 1 ? fitting : [];
  }

  private added({ name, dataset, file, table, columns }: DataState, isOnly: boolean): Node {
    const { nodes } = this.declarations;
    const isFree = isOnly && table !== undefined && nodes.index.related(table.toLowerCase()).length === 0;
    const shown = file === name ? name : (dataset ?? (isFree ? table : name));
    const node = nodes.add(
      file === name
        ? { name, key: keyFor("import", name), kind: "file" }
        : { name: shown, key: shown.toLowerCase(), kind: "table" },
    );
    if (columns && node.defined.length === 0) node.defined = columns;
    return node;
  }
}

/** The name that SQL's load of a receipt's URL gets. A query stays as recorded, since `?***` would fit any other. */
function nameOfUrl({ url = "" }: Receipt): string {
  return url.includes("?") ? url : safeUrl(url);
}
