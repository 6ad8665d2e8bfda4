// A script's variables: where each value came from, and its text where that is constant.

import { getOrAdd, unique } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { parentOf } from "../../model/names.ts";
import type { TokenFacts } from "../../model/step.ts";
import { type Identifier, plainIdentifier, type TableName } from "../../sql/ast.ts";
import { carrier, either, type Flow, field, NOTHING, shapeOf, uncertain } from "../flow/flow.ts";
import { asRow, column, type Relation } from "../flow/relation.ts";
import { flatten, trace } from "../flow/trace.ts";
import { checkList } from "../names/column-gaps.ts";
import { renameColumns } from "../query/select-list.ts";
import type { Recorder } from "../recorder.ts";
import { joinedTokens } from "../step-facts.ts";
import { eitherText, onlyText, type Texts, UNKNOWN_TEXT } from "./constant-strings.ts";

interface VariableValue {
  readonly flow: Flow;
  readonly texts: Texts;
  /** A parameter may be given a table. A client's setting and a trigger's row are never meant by a bare name. */
  readonly role?: "parameter" | "setting" | "row" | undefined;
}

/** What a branch changed. */
type BranchChanges = Map<string, VariableValue | undefined>;

export function variableName({ parts }: TableName): string {
  return parts
    .map(({ key }) => key)
    .join(".")
    .replace(/^:/, "");
}

export class Variables {
  private readonly all = new Map<string, VariableValue>();
  private readonly fixed = new Set<string>();
  /** For a record, the names of the fields that have been set since it was set whole. */
  private readonly fields = new Map<string, Set<string>>();
  /** For a record, the fields that statements have read or set. */
  private readonly namedFields = new Map<string, string[]>();
  /** The values from before the running branch, for the names that it has set. */
  private overwritten: BranchChanges | null = null;
  /** For each variable, a digest of all the statements that have set it. */
  private readonly setters = new Map<string, string>();
  /** The variables that the running statement has used, and those that it has set. */
  private used: string[] = [];
  private changed: string[] = [];

  beginStatement(): void {
    [this.used, this.changed] = [[], []];
  }

  /** Gives the statement's digests, joined with those of the statements that set its variables. */
  endStatement(own: TokenFacts): TokenFacts {
    const setters = unique(this.used)
      .flatMap((name) => this.setters.get(name) ?? [])
      .sort()
      .join();
    const all = setters === "" ? own : joinedTokens([own, { digest: setters, frame: setters, columns: [] }]);
    for (const name of this.changed) this.setters.set(name, digest([this.setters.get(name), all.digest]));
    return all;
  }

  /** The tables that the values of the running statement's variables came from. */
  tablesBehindUsed(): string[] {
    const traces = unique(this.used).flatMap((name) => trace(this.all.get(name)?.flow ?? NOTHING, "identity"));
    return unique(traces.map(({ origin }) => origin.table.name));
  }

  value(name: string): Flow | null {
    const variable = this.all.size === 0 ? undefined : this.get(name);
    if (!variable || variable.role === "setting" || variable.role === "row") return null;
    // A record that was filled field by field. The order of its fields is not known.
    const fields = [...(this.fields.get(name) ?? [])].flatMap((each) => this.all.get(each)?.flow ?? []);
    const others = fields.filter((flow) => flow !== NOTHING);
    return others.length === 0 ? variable.flow : either([variable.flow, uncertain(either(others))]);
  }

  /** The fields of a record that are named. The list grows as later statements name others. */
  fieldsOf(record: string): string[] {
    return getOrAdd(this.namedFields, record, () => []);
  }

  /** As `fieldsOf`, for a new record, which may have the name of an earlier one. */
  declareRecord(record: string): string[] {
    this.namedFields.delete(record);
    return this.fieldsOf(record);
  }

  noteField(record: string, name: string | undefined): void {
    if (name !== undefined && !this.fieldsOf(record).includes(name)) this.fieldsOf(record).push(name);
  }

  fix(name: string): void {
    this.fixed.add(name);
  }

  /** True for a constant or a cursor, and for a field of one. */
  isFixed(name: string): boolean {
    return this.fixed.has(name) || this.fixed.has(parentOf(name));
  }

  texts(name: string): Texts | undefined {
    return this.get(name)?.texts;
  }

  text(name: string): string | undefined {
    return onlyText(this.texts(name));
  }

  /** Those that hold a value, which a setting or a trigger's row does not. */
  names(): string[] {
    return [...this.all.keys()].filter((name) => this.value(name));
  }

  /** It grows whenever a variable gains a source. */
  sourceCount(): number {
    return [...this.all.values()].reduce((count, { flow }) => count + trace(flow, "identity").length, 0);
  }

  /** A trigger's `new` or `old`, whole. */
  row(name: string): Flow | null {
    const variable = this.all.get(name);
    return variable?.role === "row" ? variable.flow : null;
  }

  /** A parameter that stands in a FROM list. */
  table(name: string): Flow | null {
    const variable = this.all.get(name);
    return variable?.role === "parameter" ? variable.flow : null;
  }

  /** `record.field`, or null where the first part is no variable. */
  path(parts: readonly Identifier[]): Flow | null {
    const [first, ...fields] = parts as [Identifier, ...Identifier[]];
    const variable = this.get(first.key);
    if (variable) this.noteField(first.key, fields[0]?.key);
    const whole = variable && variable.role !== "setting" ? variable.flow : null;
    return (
      this.value(parts.map(({ key }) => key).join(".")) ??
      (whole && fields.reduce((flow, name) => field(flow, name, null, null), whole))
    );
  }

  declare(name: string, role: VariableValue["role"], flow: Flow, texts: Texts = UNKNOWN_TEXT): void {
    this.set(name, { flow, texts, role });
    this.changed.push(name);
  }

  assign(name: string, flow: Flow, texts: Texts = UNKNOWN_TEXT): void {
    this.set(name, { flow: flow === NOTHING ? flow : flattenRow(flow), texts });
    if (name.includes(".")) getOrAdd(this.fields, parentOf(name), () => new Set()).add(name);
    else if (!this.overwritten) this.fields.delete(name);
    this.changed.push(name);
  }

  /** One name takes the whole row, and several take a column each. */
  assignRow(names: readonly string[], relation: Relation, recorder: Recorder): void {
    const all = relation.columns(recorder.source, recorder.span);
    const columns = (names.length === 1 ? all : renameColumns(all, names.map(plainIdentifier))).map((found) =>
      column(found, carrier().add(found.flow, "identity").add(relation.rows, "identity")),
    );
    const [name] = names;
    const [only] = columns;
    const set = (variable: string, flow: Flow): number => recorder.assignments.push([variable, flow, UNKNOWN_TEXT]);
    if (name === undefined) return;
    if (names.length > 1)
      checkList(
        recorder,
        "A list of variables",
        relation,
        names.length,
        recorder.session.options.dialect.dropsSpareValues,
      );
    if (names.length > 1) for (const [at, each] of names.entries()) set(each, columns[at]?.flow ?? NOTHING);
    else if (!only || columns.length > 1) set(name, asRow(columns, relation.starred));
    else {
      // It may be a plain variable, or a record of one field.
      set(name, only.flow);
      if (!name.includes(".")) set(`${name}.${only.key}`, only.flow);
    }
  }

  /** Runs each branch from the same start. Afterwards a variable may hold what any of them left in it. */
  branch(branches: readonly (() => void)[]): void {
    const outer = this.overwritten;
    const outcomes = branches.map((run): BranchChanges => {
      const before: BranchChanges = new Map();
      this.overwritten = before;
      run();
      const after: BranchChanges = new Map([...before.keys()].map((name) => [name, this.all.get(name)]));
      for (const [name, old] of before) old ? this.all.set(name, old) : this.all.delete(name);
      return after;
    });
    this.overwritten = outer;
    for (const name of new Set(outcomes.flatMap((changes) => [...changes.keys()]))) {
      const possible = unique(outcomes.flatMap((changes) => changes.get(name) ?? this.all.get(name) ?? []));
      // A variable that was only declared holds no text to run.
      const texts = possible.map((variable) => variable.texts).filter((found) => found !== NO_TEXT);
      this.set(name, {
        flow: either(possible.map(({ flow }) => flow).filter((flow) => flow !== NOTHING)),
        texts: texts.reduce(eitherText, texts[0] ?? NO_TEXT),
      });
    }
  }

  private get(name: string): VariableValue | undefined {
    // A client's setting is used as `:'name'`, `${name}` or `&&name`.
    if (this.setters.size > 0) this.used.push(this.all.has(name) ? name : name.replace(/^\W+(?:\w+:)?|\W+$/g, ""));
    return this.all.get(name);
  }

  private set(name: string, variable: VariableValue): void {
    if (this.overwritten && !this.overwritten.has(name)) this.overwritten.set(name, this.all.get(name));
    this.all.set(name, variable);
  }
}

/** The text of a variable that was declared with no value. */
export const NO_TEXT: Texts = { values: [" "], exact: false };

function flattenRow(flow: Flow): Flow {
  const flat = flatten(flow);
  if (flat !== NOTHING) flat.shape = shapeOf(flow);
  return flat;
}
