// What carries over from one statement of a script to the next.

import type { DatasetRef } from "../model/dataset.ts";
import type { DefinedRoutine, InputConstraint, InputGap } from "../model/input.ts";
import { parentOf } from "../model/names.ts";
import type { Identifier } from "../sql/ast.ts";
import type { Relation } from "./flow/relation.ts";
import type { Table } from "./flow/table.ts";
import { datasetRef, Namespace } from "./names/table-names.ts";
import type { ResolvedScript, ResolvedStatement, ResolveOptions, RoutineSummary } from "./resolved.ts";
import { Control } from "./routine/control.ts";
import { Variables } from "./routine/variables.ts";

/** The routine whose body is being read. */
export interface RoutineContext {
  readonly name: DatasetRef;
  readonly trigger: { readonly table: Table; readonly rowNames: readonly string[] } | null;
  readonly resultColumns: readonly Identifier[];
  /** Its body is one query or value, where a bare name may be a parameter in every dialect. */
  readonly isExpression: boolean;
}

export class Session {
  readonly options: ResolveOptions;
  readonly names: Namespace;
  statements: ResolvedStatement[] = [];
  readonly routines = new Map<string, RoutineSummary>();
  readonly includes: ResolvedScript["includes"][number][] = [];
  readonly constraints: InputConstraint[] = [];
  readonly definitions: DefinedRoutine[] = [];
  variables = new Variables();
  control = new Control();
  /** The gap for each variable that is used, and set outside the script or the routine. */
  readonly unknownVariables = new Map<string, InputGap>();
  routine: RoutineContext | null = null;
  inLoop = false;
  /** In an IF's condition, or where a loop says what it runs over. */
  inHead = false;
  /** Under an IF or in a loop. */
  optional = false;
  /** Inside BEGIN … END, where SELECT … INTO names variables. */
  blockDepth = 0;
  /** How many strings of SQL are being run, one inside another. */
  dynamicDepth = 0;
  /** Names in FROM, in lower case, that were CTEs or columns. Kept only for a cross-check. */
  readonly notTables = new Set<string>();
  /** The rows that the statement before gave back. */
  lastResult: Relation | null = null;
  /** The file that the client is sending results to. */
  spool: { readonly location: string; readonly once: boolean } | null = null;

  constructor(options: ResolveOptions) {
    this.options = options;
    this.names = new Namespace(options);
  }

  /** Routine names ignore case everywhere. */
  routineKey(parts: readonly Identifier[]): string {
    return datasetRef(parts, this.options.dialect).key.toLowerCase();
  }

  findRoutine(parts: readonly Identifier[]): RoutineSummary | undefined {
    const key = parts.length === 1 ? (parts[0] as Identifier).key : this.routineKey(parts);
    // In a package, a member calls another by its own name.
    const sibling = this.routine && `${parentOf(this.routine.name.name).toLowerCase()}.${key}`;
    return (
      this.routines.get(sibling ?? key) ??
      this.routines.get(key) ??
      this.routines.get((parts.at(-1) as Identifier).key) ??
      this.options.catalog.routine(key)
    );
  }
}
