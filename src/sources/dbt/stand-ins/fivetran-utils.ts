// The one macro of fivetran_utils that asks the warehouse. Nearly every staging model of Fivetran's packages calls it.

import { spelling } from "../../../model/dataset.ts";
import { attributeOf } from "../../../template/operators.ts";
import { isTrue, itemsOf, textOf, Unknown } from "../../../template/values.ts";
import { quotedName } from "../compile/relation.ts";
import { macro, type StandIns } from "./define.ts";

export const FIVETRAN_UTILS: StandIns = {
  /** A column that the source lacks is null. Where its columns are not known, it is taken to have them all. */
  fill_staging_columns: macro("source_columns staging_columns", (rendering, present, wanted) => {
    const known =
      present instanceof Unknown ? undefined : itemsOf(present).map((column) => textOf(attributeOf(column, "name")));
    rendering.approximate ||= known === undefined;
    const items = itemsOf(wanted).map((column) => {
      const [name = "", alias] = ["name", "alias"].map((key) => rendering.sql(attributeOf(column, key)));
      const { dialect } = rendering.project;
      const written = isTrue(attributeOf(column, "quote"))
        ? quotedName(dialect.fold === "upper" ? name.toUpperCase() : name, dialect)
        : name;
      return `${known && !spelling(known, name) ? "null" : written} as ${alias || written}`;
    });
    return items.join(", ");
  }),
};
