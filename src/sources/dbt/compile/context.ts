// The names that dbt gives a template.

import { hash } from "node:crypto";
import { getOrAdd } from "../../../model/collections.ts";
import { TemplateError } from "../../../template/errors.ts";
import { type Globals, Interpreter, Returned } from "../../../template/interpreter.ts";
import { hasTags, type Piece, piecesOf } from "../../../template/pieces.ts";
import { RE } from "../../../template/regex.ts";
import {
  type Callable,
  holdsPlaceholder,
  isGiven,
  native,
  own,
  spend,
  Thing,
  textOf,
  toData,
  toValue,
  Undefined,
  Unknown,
  type Value,
} from "../../../template/values.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { type Fields, fieldsOf, type Sql } from "../node.ts";
import { parseYaml } from "../project/yaml-file.ts";
import { STAND_INS } from "../stand-ins/index.ts";
import { adapterOf, relationFrom } from "./adapter.ts";
import type { Code } from "./compile.ts";
import type { Macro } from "./macros.ts";
import { fromWarehouse, type NodeRendering } from "./node-rendering.ts";
import { JinjaRelation, tableOf } from "./relation.ts";

/** Adapters whose macros fall back on another's. */
const PARENT_ADAPTERS: Readonly<Record<string, string>> = { redshift: "postgres", databricks: "spark" };
const COMMON_ADAPTERS = ["snowflake", "postgres", "bigquery"];
const MAX_CACHED_TEXTS = 1000;
const CHARACTERS_PARSED_PER_STEP = 2;
const silent: Callable = () => "";
/** Settings and hooks repeat from node to node. Their pieces have no line, since they are not in the node's file. */
const settingPieces = new Map<string, Piece[]>();

const BUILT_INS: Readonly<Record<string, (context: JinjaContext, rendering: NodeRendering) => Value>> = {
  ref: (context) => (args, named) => context.ref(args, named.get("version") ?? named.get("v")),
  source: (context) => native("source_name table_name", (source, table) => context.source(source, table)),
  this: (_, { subject }) => subject.relation ?? new Unknown("this"),
  model: (_, { subject }) => recordOf("model", { ...subject.fields, config: subject.config }),
  execute: (_, { columnSource }) => columnSource !== undefined,
  is_incremental:
    (_, { subject, columnSource, run, configs }) =>
    () =>
      columnSource !== undefined &&
      [subject.config, ...(subject.unsettled ? configs : [])].some(mayBeIncremental) &&
      run.choose("is_incremental"),
  should_full_refresh:
    (_, { run }) =>
    () =>
      !run.choose("is_incremental"),
  config: (_, rendering) => configOf(rendering),
  var: (context, { project, subject }) =>
    new Thing(
      "var",
      { has_var: native("name", (name) => Object.hasOwn(project.varsOf(subject.package), textOf(name))) },
      native("name default", (name, fallback) => context.variable(textOf(name), fallback)),
    ),
  // The environment is never read: it holds secrets, and is not the one that dbt runs in.
  env_var: (_, rendering) =>
    native("var default", (name, fallback) => {
      const given = own(rendering.project.overrides, textOf(name));
      return given !== undefined
        ? String(given)
        : fallback !== undefined
          ? rendering.assume(`env_var.${textOf(name)}`, fallback)
          : new Unknown(`env_var.${textOf(name)}`);
    }),
  target: (_, rendering) => {
    const { target, overrides } = rendering.project;
    // The adapter is settled with the dialect.
    const isSettled = (key: string): boolean => key === "type" || Object.hasOwn(fieldsOf(overrides.target), key);
    return recordOf("target", target, (key, value) =>
      isSettled(key) ? value : rendering.assume(`target.${key}`, value),
    );
  },
  schema: (_, { subject }) => subject.relation?.attribute("schema") ?? new Unknown("schema"),
  database: (_, { subject }) => subject.relation?.attribute("database") ?? new Unknown("database"),
  project_name: (_, { project }) => project.name,
  adapter: (context, rendering) => adapterOf(rendering, (name, owner) => context.dispatch(name, owner)),
  api: (_, rendering) =>
    new Thing("api", {
      JinjaRelation: new Thing("api.Relation", { create: relationFrom(rendering) }),
      Column: new Thing("api.Column", { translate_type: native("dtype", (type) => textOf(type)) }),
    }),
  builtins: (context) => new Thing("builtins", (name) => context.builtIn(name)),
  context: (context) => {
    const get = native("key default", (key, fallback = null) => context.globals(textOf(key)) ?? fallback);
    return new Thing("context", (name) => (name === "get" ? get : (context.globals(name) ?? new Undefined(name))));
  },
  render: (context) => native("string", (text) => textOf(context.evaluate(textOf(text)))),
  run_query: (_, rendering) => native("sql", (sql) => send(rendering, sql, "run_query")),
  statement: (_, rendering) => (_args, named) => {
    const body = named.get("caller");
    if (typeof body === "function") send(rendering, body([], new Map()), "statement");
    return "";
  },
  load_result: () => () => fromWarehouse("load_result"),
  exceptions: () => new Thing("exceptions", (name) => (name === "warn" ? silent : raise)),
  flags: () => recordOf("flags", { WHICH: "run" }),
  invocation_args_dict: () => recordOf("invocation_args_dict", { which: "run" }),
  modules: () =>
    new Thing("modules", { datetime: new Unknown("modules.datetime"), pytz: new Unknown("modules.pytz"), re: RE }),
  graph: () => new Thing("graph", {}),
  fromjson: () => parser(JSON.parse),
  fromyaml: () => parser(parseYaml),
  local_md5: () => native("value", (text) => (text instanceof Unknown ? text : hash("md5", textOf(text)))),
  return: () =>
    native("data", (value = null) => {
      throw new Returned(value);
    }),
  log: () => silent,
  print: () => silent,
  ...Object.fromEntries(
    "run_started_at invocation_id dbt_version thread_id dbt_metadata_envs selected_resources results schemas database_schemas"
      .split(" ")
      .map((name) => [name, () => new Unknown(name)]),
  ),
};

export class JinjaContext {
  private readonly rendering: NodeRendering;
  private readonly builtIns = new Map<string, Value | undefined>();

  constructor(rendering: NodeRendering) {
    this.rendering = rendering;
  }

  /** A macro of the node's package wins over the root project's, and either over dbt's own. */
  readonly globals: Globals = (name) => {
    const { project, subject } = this.rendering;
    const macro = project.macros.find(subject.package, name) ?? project.macros.find(project.name, name);
    return macro ? this.callable(macro) : (this.builtIn(name) ?? this.member("dbt", name) ?? this.package(name));
  };

  render({ pieces, line }: Code): Sql {
    return new Interpreter(this.rendering.run, this.globals).render(pieces, line);
  }

  /** A setting or a hook, which may hold Jinja. */
  evaluate(text: string): Value {
    if (!hasTags(text)) return text;
    if (settingPieces.size > MAX_CACHED_TEXTS) settingPieces.clear();
    const pieces = getOrAdd(settingPieces, text, () => piecesOf(text).map((piece) => ({ ...piece, line: 0 })));
    return new Interpreter(this.rendering.run, this.globals).valueOf(pieces);
  }

  builtIn(name: string): Value | undefined {
    return getOrAdd(this.builtIns, name, () => own(BUILT_INS, name)?.(this, this.rendering));
  }

  variable(name: string, fallback: Value | undefined): Value {
    const { project, subject } = this.rendering;
    const given = own(project.varsOf(subject.package), name);
    const value = given === undefined ? fallback : typeof given === "string" ? this.evaluate(given) : toValue(given);
    if (value === undefined) return new Unknown(`var.${name}`);
    // `--vars` overrides dbt_project.yml as it does a default. lineage.yaml says what it is given.
    const isSettled = Object.hasOwn(project.overrides, name) || value instanceof Thing || value instanceof Unknown;
    return isSettled ? value : this.rendering.assume(`var.${name}`, value);
  }

  ref(args: readonly Value[], version: Value | undefined): Value {
    const { project, subject } = this.rendering;
    const [name = "", owner] = args.map((arg) => this.rendering.sql(arg)).reverse();
    const pinned = isGiven(version) ? textOf(version) : undefined;
    // Another project's model joins that project wherever it is scanned or imported.
    const id = `model.${owner ?? project.name}.${name}${pinned ? `.v${pinned}` : ""}`;
    const found = project.ref(name, owner, pinned, subject.package);
    return this.depend(found, id, owner, { written: `ref('${name}')`, name });
  }

  source(source: Value | undefined, table: Value | undefined): Value {
    const { project } = this.rendering;
    const [group, name] = [this.rendering.sql(source), this.rendering.sql(table)];
    const id = `source.${project.name}.${group}.${name}`;
    return this.depend(project.source(group, name), id, undefined, { written: `source('${group}', '${name}')`, name });
  }

  private depend(
    found: JinjaRelation | undefined,
    id: string,
    owner: string | undefined,
    call: { written: string; name: string },
  ): Value {
    const { project, subject, run, dependencies, unresolved } = this.rendering;
    const isWritten = (): boolean =>
      writtenCalls(subject.pieces ?? [], "ref", "source").some(({ args }) => args.includes(call.name));
    // A name that was cut out of a placeholder is no name.
    if (id.includes("{{") || (!found && run.notes.length > 0 && !isWritten()))
      return new Unknown("ref", {
        cause: { type: "unknown-ref-name" },
        message: "the name in a ref or source is not known",
      });
    const table = found?.table ?? tableOf({ project: owner ?? project.name, id }, undefined, "table", project.dialect);
    if (!found && owner === undefined) unresolved.set(call.written, { name: call.name, line: run.line });
    dependencies.push({ table, line: run.line });
    return found ?? new JinjaRelation({ identifier: id.split(".").at(-1) }, {}, project.dialect, table);
  }

  /** As `adapter.dispatch`: the adapter's own version of a macro, or else the default one. */
  dispatch(name: string, owner: string | undefined): Value {
    const { project, subject } = this.rendering;
    const { type } = project.target;
    // A package's versions of a macro differ in their SQL and not in their lineage, so with no adapter any will do.
    const prefixes =
      type === undefined ? ["default", ...COMMON_ADAPTERS] : [type, own(PARENT_ADAPTERS, type), "default"];
    const isPackage = owner !== undefined && this.package(owner) !== undefined;
    const order =
      project.dispatch.get(owner ?? "") ?? (isPackage ? [project.name, owner] : [subject.package, project.name, "dbt"]);
    for (const candidate of order) {
      const standIn = own(STAND_INS, candidate)?.(name, this.rendering);
      if (standIn) return standIn;
      for (const prefix of prefixes) {
        const macro = project.macros.find(candidate, `${prefix}__${name}`);
        if (macro) return this.callable(macro);
      }
    }
    return new Undefined(owner === undefined ? name : `${owner}.${name}`);
  }

  private package(owner: string): Thing | undefined {
    if (!this.rendering.project.macros.has(owner) && !own(STAND_INS, owner)) return undefined;
    return new Thing(owner, (name) => this.member(owner, name) ?? new Undefined(`${owner}.${name}`));
  }

  /** A stand-in wins over the installed macro, which may need a warehouse, but not over the project's own version. */
  private member(owner: string, name: string): Value | undefined {
    if (own(STAND_INS, owner)?.(name, this.rendering)) return this.dispatch(name, owner);
    // A project's version of a macro may hand over to `default__name`.
    const standIn = own(STAND_INS, owner)?.(name.replace(/^[a-z]+__/, ""), this.rendering);
    const macro = this.rendering.project.macros.find(owner, name);
    return standIn ?? (macro ? this.callable(macro) : owner === "dbt" ? this.builtIn(name) : undefined);
  }

  private callable(macro: Macro): Callable {
    const { run, project } = this.rendering;
    const globals: Globals = (name) => {
      const found = this.globals(name);
      const sibling = found === undefined ? project.macros.find(macro.package, name) : undefined;
      return sibling ? this.callable(sibling) : found;
    };
    const overridesDbt = macro.name === "ref" || macro.name === "source";
    return (args, named) => {
      const result = new Interpreter(run, globals).call(macro, args, named);
      // A project's own `ref` often reaches the same table through another database.
      return overridesDbt && result instanceof JinjaRelation ? (result.movedFrom ?? result) : result;
    };
  }
}

/** A materialization of the project's own may be incremental too. */
function mayBeIncremental({ materialized }: Fields): boolean {
  return !/^(?:view|table|ephemeral|undefined)$/.test(String(materialized));
}

/** An object with the fields that are known, and a placeholder for any other. */
function recordOf(name: string, fields: Fields, taken = (_key: string, value: Value): Value => value): Thing {
  const known = (key: string): Value =>
    own(fields, key) === undefined ? new Unknown(`${name}.${key}`) : taken(key, toValue(fields[key]));
  return new Thing(name, (key) => (key === "get" ? native("key", (wanted) => known(textOf(wanted))) : known(key)));
}

function configOf({ subject, configs }: NodeRendering): Thing {
  const getter = (from: () => Fields): Callable =>
    native("name default", (name, fallback = null) => toValue(own(from(), textOf(name))) ?? fallback);
  const all = (): Fields => Object.assign({}, subject.config, ...configs);
  const [get, metaGet] = [getter(all), getter(() => fieldsOf(all().meta))];
  const methods = { get, require: get, meta_get: metaGet, meta_require: metaGet, set: silent };
  return new Thing(
    "config",
    (key) => own(methods, key) ?? toValue(own(all(), key) ?? (key === "meta" ? {} : null)),
    ([first], named) => {
      configs.push(fieldsOf(toData(first instanceof Map ? first : new Map(named))));
      return "";
    },
  );
}

function send({ sent, run }: NodeRendering, sql: Value | undefined, call: string): Unknown {
  sent.push({ text: textOf(sql), lines: [run.line] });
  return fromWarehouse(call);
}

/** The template's own message is left out, since it could quote a credential. */
function raise(): never {
  throw new TemplateError({ type: "template-raises" }, "it raises an error");
}

function parser(parse: (text: string) => unknown): Callable {
  return native("string default", (given, fallback = null) => {
    if (given instanceof Unknown) return given;
    const text = textOf(given);
    spend(text.length / CHARACTERS_PARSED_PER_STEP);
    let data: unknown;
    try {
      data = parse(text);
    } catch {
      return holdsPlaceholder(text) ? new Unknown(text) : fallback;
    }
    return toValue(data);
  });
}
