// Variables, parameters and placeholders that the script does not set.

import { getOrAdd } from "../../model/collections.ts";
import type { InputGap } from "../../model/input.ts";
import type { Expression, Identifier, Span } from "../../sql/ast.ts";
import { redact } from "../../text/secrets/redact.ts";
import { type Flow, NOTHING, unknownFlow } from "../flow/flow.ts";
import { isStandIn, type Origin } from "../flow/table.ts";
import { trace } from "../flow/trace.ts";
import { filledIn } from "../names/computed-names.ts";
import type { Scope } from "../names/scope.ts";
import { splitName } from "../names/table-names.ts";
import { routineValue } from "./calls.ts";
import type { Variables } from "./variables.ts";

/** `?`, `$1`, `:1` and `%s` */
const POSITIONAL = /^(?:[?$:]\d*|%s)$/;
/** `@@rowcount` and `$action` */
const ENGINE_VARIABLE = /^(?:@@|\$action$)/;
/** What PL/SQL, PL/pgSQL and Snowflake set by themselves. */
const ENGINE_NAME = /^(?:found|sql(?:code|errm|state|rowcount|found)?|tg_\w+|user|uid|level|nextval|currval)$/;
const COLUMN_NAME = /^(?!(?:true|false|null|current_\w+)$)[a-z_]\w*(?:\.[a-z_]\w*)*$/i;
/** psql's `:'name'` and BigQuery's `@name`, which are always values. */
const VALUE = /^(?::'|@)(\w+)'?$/;

/** `@x`, `:x`, `?` or `{{ x }}`, which is no variable of the script. A client's setting, or `vars`, may give its text. */
export function placeholderValue(written: Expression, scope: Scope): Flow {
  const { source, session } = scope.recorder;
  const name = source.text.slice(written.start, written.end);
  if (ENGINE_VARIABLE.test(name)) return NOTHING;
  const text = filledIn(name.replace(VALUE, ":$1"), scope);
  if (text === undefined) return unknownVariable(POSITIONAL.test(name) ? "?" : name, written, scope);
  if (VALUE.test(name) || !COLUMN_NAME.test(text)) return NOTHING;
  const { start, end } = written;
  return scope.column({ kind: "column", start, end, parts: splitName(text, session.options.dialect) });
}

/** A name that is no column or variable. In PL/SQL it may be a function's, which needs no parentheses. */
export function outsideValue(parts: readonly Identifier[], { start, end }: Span, scope: Scope): Flow {
  const { session } = scope.recorder;
  const routine = session.options.dialect.plsql ? session.findRoutine(parts) : undefined;
  if (routine) return routineValue(routine, [], { start, end }, scope);
  if (ENGINE_NAME.test(parts.at(-1)?.key ?? "")) return NOTHING;
  return unknownVariable(parts.map(({ name }) => name).join("."), { start, end }, scope);
}

/**
 * Lets a PL/SQL routine see the variables of the package or routine around it. Any other routine may set one, so its
 * value is partly unknown. The result, called after the body, gives the gaps for those that the routine has set.
 */
export function shareVariables(outer: Variables, at: Span, scope: Scope): () => InputGap[] {
  const { variables } = scope.recorder.session;
  const shared = new Map<string, Flow | null>();
  for (const name of outer.names()) {
    const flow = outer.value(name) ?? NOTHING;
    // The parameters of the routine around it are not this one's.
    const isKnown = outer.isFixed(name) && originsOf(flow).every(({ table }) => !isStandIn(table.name));
    if (isKnown) variables.fix(name);
    variables.assign(
      name,
      isKnown ? flow : unknownFlow(gapFor(name, at, scope)),
      isKnown ? outer.texts(name) : undefined,
    );
    if (!isKnown) shared.set(name, variables.value(name));
  }
  return () =>
    [...shared].flatMap(([name, before]) => {
      const touches = [outer.value(name), variables.value(name) === before ? null : variables.value(name)]
        .flatMap((flow) => originsOf(flow ?? NOTHING))
        .filter(({ table }) => !isStandIn(table.name))
        .map(({ table, column }) => ({
          dataset: table.name,
          column: column ?? undefined,
          hides: "downstream" as const,
        }));
      return touches.length > 0 ? { ...gapFor(name, at, scope), touches } : [];
    });
}

function originsOf(flow: Flow): Origin[] {
  return flow === NOTHING ? [] : trace(flow, "identity").map(({ origin }) => origin);
}

/** It is a gap only where a column has no other source: `amount * :rate` still comes from `amount`. */
function unknownVariable(written: string, at: Span, scope: Scope): Flow {
  return scope.recorder.session.options.parametersAreValues ? NOTHING : unknownFlow(gapFor(written, at, scope), true);
}

/** One for each name in a script. */
function gapFor(written: string, { start }: Span, { recorder: { session, source } }: Scope): InputGap {
  const name = redact(written).replace(/\s+/g, " ").slice(0, 60);
  return getOrAdd(session.unknownVariables, name, () => ({
    kind: "unmapped-column",
    cause: { type: "unknown-variable", name },
    line: source.lineAt(start),
    message: `The value of ${name === "?" ? "a parameter" : name} is not known here, and a column may come from it`,
    fix: "Give a placeholder's value under `vars` in lineage.yaml, or add a step that says where it comes from.",
    touches: [],
    onlyIfTouching: true,
  }));
}
