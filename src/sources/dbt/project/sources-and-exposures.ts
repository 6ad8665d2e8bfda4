// Sources and exposures: the nodes that have no file of their own.

import { addTo } from "../../../model/collections.ts";
import { hasTags, piecesOf } from "../../../template/pieces.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { attempts } from "../compile/compile.ts";
import { JinjaRelation, relationText } from "../compile/relation.ts";
import {
  type CompiledNode,
  type Dependency,
  type Fields,
  fieldsOf,
  listOf,
  NO_SQL,
  type Problem,
  textIn,
  textsIn,
} from "../node.ts";
import type { DbtFile } from "./layout.ts";
import { isEnabled, layersIn, mergedConfig, rendered } from "./node-config.ts";
import type { Properties, PropertiesEntry } from "./properties.ts";
import type { DbtProject } from "./scanned-project.ts";
import { sourceName } from "./table-names.ts";

export class SourcesAndExposures {
  /** The names of the source tables that are not enabled. */
  readonly disabled = new Set<string>();
  private readonly project: DbtProject;
  private readonly properties: Properties;
  private readonly overrides: readonly PropertiesEntry[];
  private readonly sources = new Map<string, JinjaRelation>();
  private readonly nodes = new Map<DbtFile, CompiledNode[]>();

  /** `built` are the relations of the project's models, snapshots and seeds. */
  constructor(project: DbtProject, properties: Properties, built: readonly JinjaRelation[]) {
    this.project = project;
    this.properties = properties;
    const byText = new Map(
      built.filter(({ table }) => table?.resource.kind !== "ephemeral").map((relation) => [relation.text, relation]),
    );
    this.overrides = properties.all("sources").filter(({ fields }) => fields.overrides);
    for (const entry of properties.all("sources")) if (!entry.fields.overrides) this.addSource(entry, byText);
  }

  source(source: string, table: string): JinjaRelation | undefined {
    return this.sources.get(`${source} ${table}`);
  }

  nodesIn(file: DbtFile): CompiledNode[] {
    const exposures = this.properties.all("exposures").filter((entry) => entry.file === file);
    return [...(this.nodes.get(file) ?? []), ...exposures.flatMap((entry) => this.exposure(entry) ?? [])];
  }

  private configOf(section: string, file: DbtFile, path: readonly string[], own: readonly Fields[]): Fields {
    const [root] = this.project.layout.packages;
    const fqn = [file.package.name, ...file.folders, ...path];
    const layers = [
      ...layersIn(file.package.settings.fields[section], fqn),
      ...own.map(({ config }) => fieldsOf(config)),
      ...(file.package === root ? [] : layersIn(root.settings.fields[section], fqn)),
    ];
    return mergedConfig(rendered(layers, this.project, file.package.name));
  }

  private addSource({ name: written, fields, file }: PropertiesEntry, built: ReadonlyMap<string, JinjaRelation>): void {
    const { project } = this;
    const owner = file.package.name;
    const names = ({ name, database, project, catalog, schema, dataset, identifier, quoting }: Fields): Fields =>
      rendered({ name, database, project, catalog, schema, dataset, identifier, quoting }, this.project, owner);
    const override = this.overrides.find((other) => other.name === written && other.fields.overrides === owner)?.fields;
    const source = names({ ...fields, ...override });
    for (const listed of listOf(fields.tables).map(fieldsOf)) {
      const table = {
        ...listed,
        ...listOf(override?.tables)
          .map(fieldsOf)
          .find(({ name }) => name === listed.name),
      };
      const own = names(table);
      const path = [textIn(source.name) ?? "", textIn(own.name) ?? ""];
      const config = this.configOf("sources", file, path, [fields, table]);
      if (!isEnabled(config)) {
        this.disabled.add(path[1] as string);
        continue;
      }
      // A project's `quoting` is for what it builds, and not for its sources.
      const quoting = { ...fieldsOf(source.quoting), ...fieldsOf(own.quoting) };
      const name = sourceName(source, own, project);
      const text = relationText(name, quoting, project.dialect);

      // A source may be one of the project's own seeds, even where neither's schema is known.
      const self = built.get(text)?.table ?? project.tableOf(`source.${owner}.${path.join(".")}`, text, "table");
      if (!this.sources.has(path.join(" ")))
        this.sources.set(path.join(" "), new JinjaRelation(name, quoting, project.dialect, self));
      const notes = this.properties.notes([{ config }, { ...fields, description: undefined }, table]);
      addTo(this.nodes, file, { ...NO_SQL, type: "source", name: path.join("."), line: 1, self, notes });
    }
  }

  private exposure({ name, fields, file, line }: PropertiesEntry): CompiledNode | undefined {
    const { project } = this;
    const config = this.configOf("exposures", file, [name], [fields]);
    if (!isEnabled({ ...fields, ...config })) return undefined;
    const subject = { package: file.package.name, fields: {}, config };
    const follow = (call: string): { call: string; isMetric: boolean; tables: Dependency[] } => {
      const template = hasTags(call) ? call : `{{ ${call} }}`;
      const [first] = attempts(project, subject, (context) => context.evaluate(template)).renderings;
      const tables = (first?.dependencies ?? []).map(({ table }) => ({ table, line }));
      return { call: call.slice(0, 60), isMetric: writtenCalls(piecesOf(template), "metric").length > 0, tables };
    };
    const found = textsIn(fields.depends_on).map(follow);
    // Which semantic models a metric is made of is not worked out.
    const behindMetrics = found.some(({ isMetric }) => isMetric)
      ? [...this.properties.all("semantic_models"), ...this.properties.all("metrics")]
          .flatMap((entry) => textsIn(entry.fields.model).flatMap((call) => follow(call).tables))
          .map((dependency): Dependency => ({ ...dependency, guessed: true }))
      : [];
    const problems = found
      .filter(({ tables }) => tables.length === 0)
      .map(
        ({ call }): Problem => ({
          kind: "unfollowed",
          cause: { type: "unfollowed-dependency", exposure: name, dependency: call },
          message: `${name} depends on ${call}, which is not followed`,
          fix: "List the models behind it under `depends_on` too, and accept this gap in lineage.yaml.",
          line,
        }),
      );
    const self = project.tableOf(`exposure.${file.package.name}.${name}`, undefined, "");
    const notes = this.properties.notes([{ config }, fields]);
    return {
      ...NO_SQL,
      type: "exposure",
      name,
      line,
      self,
      notes,
      dependencies: [...found.flatMap(({ tables }) => tables), ...behindMetrics],
      problems,
    };
  }
}
