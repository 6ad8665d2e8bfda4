// Stand-ins for the macros of dbt and its commonest packages. They keep a macro's lineage, and not its exact SQL.

import { type Callable, own } from "../../../template/values.ts";
import type { NodeRendering } from "../compile/node-rendering.ts";
import { DBT } from "./dbt.ts";
import { DBT_DATE } from "./dbt-date.ts";
import { DBT_UTILS } from "./dbt-utils.ts";
import type { StandIns } from "./define.ts";
import { FIVETRAN_UTILS } from "./fivetran-utils.ts";

function from(...tables: readonly StandIns[]): (name: string, rendering: NodeRendering) => Callable | undefined {
  return (name, rendering) => tables.map((table) => own(table, name)).find(Boolean)?.(rendering);
}

/** The stand-ins of each package. Before 1.0, dbt_utils held the cross-database macros too. */
export const STAND_INS = {
  dbt: from(DBT),
  dbt_utils: from(DBT_UTILS, DBT),
  dbt_date: from(DBT_DATE),
  fivetran_utils: from(FIVETRAN_UTILS),
};
