// A scanned dbt project: what `dbt parse` would make of it, and each file's nodes compiled on demand.

import { addTo, getOrAdd, groupBy, once } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import type { InputConstraint } from "../../../model/input.ts";
import type { NameDefaults } from "../../../resolve/resolved.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import { foldName } from "../../../sql/grammar/names.ts";
import { likeliestDialect, scoreDialects } from "../../../sql/infer-dialect.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { attempts, type Compilation, compile, writtenDependencies } from "../compile/compile.ts";
import { Macros } from "../compile/macros.ts";
import type { ColumnSource, Project, Subject } from "../compile/node-rendering.ts";
import { pythonConfig, pythonModel } from "../compile/python-model.ts";
import { JinjaRelation, relationText, tableOf } from "../compile/relation.ts";
import { asSnapshot } from "../compile/snapshot-columns.ts";
import {
  type CompiledNode,
  type DbtTable,
  type Fields,
  fieldsOf,
  listOf,
  NO_SQL,
  type Problem,
  textIn,
  textsIn,
} from "../node.ts";
import { constraintsOf, unitTestTies } from "./column-ties.ts";
import { fileProblem, isPython, type NodeDefinition, NodeDefinitions, SECTION_OF, seedHeader } from "./definitions.ts";
import type { DbtFile, Package, ProjectLayout } from "./layout.ts";
import { agreed, isEnabled, layersIn, mergedConfig, rendered, schemaPolicyOf } from "./node-config.ts";
import { adapterDialect, fullTarget, profileTarget } from "./profile.ts";
import { Properties } from "./properties.ts";
import { SourcesAndExposures } from "./sources-and-exposures.ts";
import { builtName, fieldsOfNode, uniqueId } from "./table-names.ts";

/** What lineage.yaml, the command line and an imported manifest say of the project. */
export interface ProjectSettings {
  /** By name, the folder of the project and of each package that is also scanned as a project. */
  readonly folders: ReadonlyMap<string, string>;
  readonly dialect?: string | undefined;
  readonly adapter?: string | undefined;
  readonly defaults?: NameDefaults | undefined;
  readonly vars?: Fields | undefined;
}

export interface CompiledFile {
  readonly nodes: readonly CompiledNode[];
  /** True where the nodes' SQL depends on which columns are known. */
  readonly askedColumns: boolean;
  /** How many more nodes the file defines that are not enabled. */
  readonly disabled: number;
  /** What the file's unit tests name. */
  readonly constraints: readonly InputConstraint[];
}

interface ScannedNode extends NodeDefinition {
  readonly subject: Subject;
}

export class DbtProject implements Project {
  readonly name: string;
  readonly macros = new Macros();
  readonly dispatch: Project["dispatch"];
  readonly overrides: Fields;
  dialect: Dialect = findDialect();
  isDialectInferred = false;
  target: Project["target"] = {};
  readonly layout: ProjectLayout;
  private readonly folders: ProjectSettings["folders"];
  private readonly textOf: (file: DbtFile) => string;
  private readonly properties = new Properties();
  private readonly vars = new Map<string, Fields>();
  private readonly nodes = new Map<DbtFile, ScannedNode[]>();
  private readonly defined: ReadonlyMap<DbtFile, readonly NodeDefinition[]>;
  private readonly refs = new Map<string, ScannedNode[]>();
  private readonly declared: SourcesAndExposures;
  private readonly unitTests = once(() => groupBy(this.properties.all("unit_tests"), ({ file }) => file));
  private shared: string | undefined;

  /** `textOf` throws for a file that cannot be read. */
  constructor(layout: ProjectLayout, settings: ProjectSettings, textOf: (file: DbtFile) => string) {
    const [root] = layout.packages;
    this.layout = layout;
    this.folders = settings.folders;
    this.textOf = textOf;
    this.name = root.name;
    this.overrides = settings.vars ?? {};
    this.dispatch = new Map(
      listOf(root.settings.fields.dispatch)
        .map(fieldsOf)
        .map((entry) => [String(entry.macro_namespace), textsIn(entry.search_order)]),
    );
    this.chooseTarget(settings);
    this.eachFile((file) => {
      if (file.role === "macro") this.macros.add(file.package.name, textOf(file));
      else if (file.role === "properties") this.properties.addYaml(file, layout.tree);
      else if (file.role === "docs") this.properties.addDocs(textOf(file));
    });

    const definitions = new NodeDefinitions(this.properties, this.name);
    this.eachFile((file) => definitions.addFile(file, () => textOf(file)));
    this.defined = groupBy(definitions.all, ({ file }) => file);
    // As in dbt, every node is configured before any `ref` has an answer.
    const nodes = definitions.all.flatMap((definition) => this.configured(definition) ?? []);
    for (const node of nodes) {
      addTo(this.nodes, node.file, node);
      if (node.subject.relation) addTo(this.refs, node.name, node);
    }
    const built = nodes.flatMap(({ subject }) => subject.relation ?? []);
    this.declared = new SourcesAndExposures(this, this.properties, built);
  }

  varsOf(owner: string): Fields {
    return getOrAdd(this.vars, owner, () => {
      const [root] = this.layout.packages;
      const scopes = [this.layout.packages.find(({ name }) => name === owner), root].map((from) =>
        fieldsOf(from?.settings.fields.vars),
      );
      return Object.assign({}, ...scopes.flatMap((vars) => [vars, fieldsOf(vars[owner])]), this.overrides);
    });
  }

  ref(name: string, owner: string | undefined, version: string | undefined, from: string): JinjaRelation | undefined {
    const named = (this.refs.get(name) ?? []).filter((node) =>
      version === undefined ? (node.version?.isLatest ?? true) : node.version?.version === version,
    );
    const inPackage = (wanted: string): ScannedNode | undefined =>
      named.find(({ file }) => file.package.name === wanted);
    return (owner === undefined ? (inPackage(this.name) ?? inPackage(from) ?? named[0]) : inPackage(owner))?.subject
      .relation;
  }

  source(source: string, table: string): JinjaRelation | undefined {
    return (this.declared as SourcesAndExposures | undefined)?.source(source, table);
  }

  lacks(name: string): boolean {
    const isThere =
      [...this.defined.values()].flat().some((node) => node.name === name) || this.declared.disabled.has(name);
    return !isThere && !this.layout.lacksPackages && this.properties.problems.size === 0;
  }

  /** A digest of everything that a rendering could use, apart from its own file. */
  sharedDigest(): string {
    const owners = this.layout.packages.map(({ name }) => name);
    this.shared ??= digest([owners.map((owner) => [this.macros.digestOf(owner), this.varsOf(owner)]), this.target]);
    return this.shared;
  }

  /** A package that is also scanned as a project has its tables where that project puts them. */
  tableOf(id: string, text: string | undefined, materialized: unknown): DbtTable {
    const owner = id.split(".")[1] ?? "";
    const project = this.folders.has(owner) ? owner : this.name;
    return tableOf(
      { project, folder: this.folders.get(project), id },
      project === this.name ? text : undefined,
      materialized,
      this.dialect,
    );
  }

  compile(file: DbtFile, columns: ColumnSource): CompiledFile {
    const compiled = (this.nodes.get(file) ?? []).map((node) => this.compileNode(node, columns));
    const problem = file.role === "project" ? file.package.settings.problem : this.properties.problems.get(file);
    const broken: CompiledNode[] = problem
      ? [{ ...NO_SQL, type: "operation", name: "", line: 1, problems: [problem] }]
      : [];
    return {
      nodes: [...compiled, ...this.declared.nodesIn(file), ...broken],
      askedColumns: compiled.some(({ askedColumns }) => askedColumns),
      disabled: (this.defined.get(file)?.length ?? 0) - compiled.length,
      constraints: (this.unitTests().get(file) ?? []).flatMap((test) => unitTestTies(test, this)),
    };
  }

  private eachFile(read: (file: DbtFile) => void): void {
    for (const file of this.layout.files) {
      try {
        read(file);
      } catch (error) {
        this.properties.problems.set(file, fileProblem(error));
      }
    }
  }

  private chooseTarget({ dialect, adapter, defaults = {} }: ProjectSettings): void {
    const known = (setting: unknown): string | undefined => {
      const text = textIn(rendered(setting, this, this.name));
      return text?.includes("{{") ? undefined : text;
    };
    const profile = profileTarget(this.layout, known);
    const given = Object.entries({
      database: defaults.database,
      schema: defaults.schema,
      ...fieldsOf(this.overrides.target),
    });
    const target = { type: adapter, ...profile, ...Object.fromEntries(given.filter(([, value]) => textIn(value))) };
    const named = dialect === undefined ? adapterDialect(target.type) : findDialect(dialect);
    const scores: Record<string, number>[] = [];
    if (!named) this.eachFile((file) => void (file.role === "model" && scores.push(scoreDialects(this.textOf(file)))));
    this.dialect = named ?? findDialect(likeliestDialect(scores));
    this.isDialectInferred = !named;
    this.target = fullTarget(target, this.dialect);
  }

  /** A node with its settings and its table's name, unless it is disabled. */
  private configured(definition: NodeDefinition): ScannedNode | undefined {
    const { type, file, fqn, properties, code } = definition;
    const [root] = this.layout.packages;
    const owner = file.package.name;
    const inProject = ({ settings: { fields } }: Package): Fields[] =>
      layersIn(fields[SECTION_OF[type]] ?? (type === "test" ? fields.tests : undefined), [owner, ...fqn]);
    const before = rendered(
      [...inProject(file.package), ...properties.map(({ config }) => fieldsOf(config))],
      this,
      owner,
    );
    // What the root project says of a package's node wins even over the node's own file.
    const after = file.package === root ? [] : rendered(inProject(root), this, this.name);
    const subjectWith = (own: Fields): Subject => {
      const config = mergedConfig([...before, own, ...after]);
      return { package: owner, config, fields: fieldsOfNode(definition, config) };
    };
    const configures =
      code && !isPython(file) && (this.macros.configure || writtenCalls(code.pieces, "config").length > 0);
    const own = code && isPython(file) ? pythonConfig(code) : {};
    const subject = subjectWith(configures ? this.ownConfig(definition, subjectWith({})) : own);
    if (!isEnabled(subject.config)) return undefined;
    if (type !== "model" && type !== "snapshot" && type !== "seed") return { ...definition, subject };
    const name = builtName(this, subject);
    const quoting = { ...fieldsOf(root.settings.fields.quoting), ...fieldsOf(subject.config.quoting) };
    const materialized = subject.config.materialized ?? (type === "model" && !isPython(file) ? "view" : "table");
    const table = this.tableOf(uniqueId(definition), relationText(name, quoting, this.dialect), materialized);
    const fields = { ...subject.fields, ...name, alias: name.identifier };
    return {
      ...definition,
      subject: { ...subject, fields, relation: new JinjaRelation(name, quoting, this.dialect, table) },
    };
  }

  private ownConfig({ code }: NodeDefinition, subject: Subject): Fields {
    const { renderings } = attempts(this, subject, (context) => code && context.render(code));
    const configs = renderings.map((rendering) => mergedConfig(rendering.configs));
    const keys = configs.flatMap((config) => Object.keys(config));
    return Object.fromEntries(keys.map((key) => [key, agreed(configs.map((config) => config[key]))]));
  }

  private compileNode(
    { type, name, line, file, code, properties, subject }: ScannedNode,
    columns: ColumnSource,
  ): CompiledNode & { askedColumns?: boolean } {
    const { config, relation } = subject;
    const { otherConfigs, ...compiled }: Compilation =
      code && isPython(file)
        ? pythonModel(code.text, writtenDependencies(code, this, subject))
        : compile(code, this, subject, columns, line);
    const notes = this.properties.notes([...properties, { config, columns: properties.at(-1)?.columns }]);
    const queries = type === "snapshot" ? compiled.queries.map((sql) => asSnapshot(sql, config)) : compiled.queries;
    const lastLine = code && line + code.text.trimEnd().split("\n").length - 1;
    const constraints = constraintsOf(config, properties.at(-1), otherConfigs);
    const onSchemaChange = schemaPolicyOf(type, config);
    const node = {
      type,
      name,
      line,
      lastLine,
      self: relation?.table,
      notes,
      constraints,
      onSchemaChange,
      ...compiled,
      queries,
    };
    return type === "seed" ? { ...node, ...this.seedColumns(file, config, node.problems) } : node;
  }

  private seedColumns(file: DbtFile, config: Fields, problems: readonly Problem[]): Partial<CompiledNode> {
    try {
      const isQuoted = (config.quote_columns ?? this.dialect.fold !== "upper") === true;
      const header = seedHeader(this.textOf(file), typeof config.delimiter === "string" ? config.delimiter : ",");
      return { columns: header.map((column) => foldName(column, isQuoted, this.dialect).name) };
    } catch (error) {
      return { problems: [...problems, fileProblem(error)] };
    }
  }
}
