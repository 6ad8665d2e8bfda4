// Names that hold a placeholder or are computed.

import type { Identifier, TableName } from "../../sql/ast.ts";
import type { Table } from "../flow/table.ts";
import { constantTexts, mentionedNames, onlyText } from "../routine/constant-strings.ts";
import { SET_VARS } from "../unread.ts";
import type { Scope } from "./scope.ts";
import { splitName } from "./table-names.ts";

/** `${x}`, `${hivevar:x}`, `{{ x }}`, `{x}`, `$(x)`, `%(x)s`, `:x`, `&x.` and `$x` */
const REFERENCE = /[$#]?\{+\s*(?:\w+:)?([\w.]+)\s*\}+|\$\((\w+)\)|%\((\w+)\)s|^[:$](\w+)$|&&?(\w+)\.?/g;

export function tableNamed(name: TableName, scope: Scope, creating: "permanent" | "temporary" | null = null): Table {
  const { recorder } = scope;
  const { names, options } = recorder.session;
  if (!name.computed && (!name.parts.some(isPlaceholder) || options.declared?.(name.parts))) {
    const table = names.table(name.parts, creating);
    if (table.guessed) noteGuess(table, name, scope);
    return table;
  }
  const parts = name.computed ? computedParts(name, scope) : name.parts.flatMap((part) => substituted(part, scope));
  const table = names.table(parts, creating);
  if (parts.some(isPlaceholder)) {
    const literalTail = parts.slice(parts.findLastIndex(isPlaceholder) + 1);
    recorder.gap(name.computed ? "dynamic-sql" : "template", name, {
      cause: { type: "unknown-table-name", table: table.name },
      message: `The name ${table.name} is not known until the SQL runs`,
      fix: name.computed ? "Declare the table that it names as a step in lineage.yaml." : SET_VARS,
      touches: [{ dataset: table.name }],
      mentions: mentionedNames(literalTail.map((part) => part.name).join(".")),
    });
  }
  return table;
}

function noteGuess(table: Table, name: TableName, { recorder }: Scope): void {
  recorder.gap("ambiguous-name", name, {
    cause: { type: "guessed-schema", table: table.name },
    message: `${name.parts[0]?.name} is taken to be ${table.name}, but may be in a later schema of the search path`,
    fix: "Say which tables exist with --schema.",
    touches: [{ dataset: table.name }],
  });
}

function isPlaceholder(part: Identifier): boolean {
  return part.form === "placeholder";
}

function computedParts({ computed, start, end }: TableName, scope: Scope): Identifier[] {
  const { session, source } = scope.recorder;
  const text = computed && onlyText(constantTexts(computed, scope));
  if (text) return splitName(text, session.options.dialect);
  const written = source.text.slice(start, end);
  return [{ name: written, key: written.toLowerCase(), form: "placeholder" }];
}

function substituted(part: Identifier, scope: Scope): Identifier[] {
  const text = isPlaceholder(part) ? filledIn(part.name, scope) : undefined;
  return text === undefined ? [part] : splitName(text, scope.recorder.session.options.dialect);
}

/** The text with a value in place of each placeholder. Undefined where one has no value. */
export function filledIn(written: string, scope: Scope): string | undefined {
  const { variables, options } = scope.recorder.session;
  let unknown = false;
  const text = written.replace(REFERENCE, (whole, ...groups: unknown[]) => {
    const name = groups.find((group) => typeof group === "string") as string;
    const configured = options.vars && Object.hasOwn(options.vars, name) ? options.vars[name] : undefined;
    const value = variables.text(name.toLowerCase()) ?? (typeof configured === "object" ? undefined : configured);
    unknown ||= value === undefined;
    return String(value ?? whole);
  });
  return unknown || text === written ? undefined : text;
}
