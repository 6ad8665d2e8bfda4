// Lists of tables' columns in CSV or JSON. A schema file of DDL is a SQL file like any other.

import { groupBy, once } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { findDialect } from "../../sql/dialects.ts";
import type { PlannedInput, Source } from "../source.ts";
import { isColumnExport, schemaFacts } from "./schema-file.ts";

export const columnListSource: Source = {
  name: "column lists",
  plan({ project, imports, planned }) {
    /** That of most of the SQL which the list describes. */
    const dialectIn = (group: string): string | undefined => {
      const own = [...planned.values()].filter(({ path }) => project.scanned.ownersOf(path)[0] === group);
      const byDialect = [...groupBy(own, ({ dialect }) => dialect)].filter(([dialect]) => dialect !== undefined);
      return byDialect.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
    };
    const files = project.schemaFiles(imports.logs).filter(({ path }) => isColumnExport(path));
    return {
      inputs: files.map((file): PlannedInput => {
        const { path, group, settings } = file;
        const dialect = findDialect(settings.dialect ?? dialectIn(group));
        const load = once(() => project.loadSchema(file));
        const stamp = project.status(path)?.stamp;
        return {
          path,
          kind: "schema",
          readFirst: true,
          stamp: stamp && `${stamp} ${dialect.name} ${settings.encoding}`,
          fingerprint: () => digest([load().sha256, dialect.name, settings.encoding]),
          read: () => ({
            facts: schemaFacts(load().text, path, dialect),
            steps: [],
            sha256: load().sha256,
            dialect: dialect.name,
            counts: { statements: 0, unread: 0, isDialectInferred: settings.dialect === undefined },
          }),
        };
      }),
    };
  },
};
