// The lineage.yaml that `init` writes.

import { comment, inline } from "./formats/yaml.ts";

export interface Starter {
  readonly paths: readonly string[];
  readonly dialect: string | undefined;
  /** For the folders and files that speak another. */
  readonly dialects: Readonly<Record<string, string>>;
  readonly schema: readonly string[];
  readonly targets: readonly string[];
  /** Each with the tables that it stands for. */
  readonly sources: readonly { readonly pattern: string; readonly tables: number }[];
  /** Where the editor's JSON Schema is. */
  readonly jsonSchema: string;
}

export function starterYaml({ paths, dialect, dialects, schema, targets, sources, jsonSchema }: Starter): string {
  const others = Object.entries(dialects).map(([path, name]) => `  ${inline(path)}: ${name}`);
  const listed = sources.map(
    ({ pattern, tables }) => `  - ${inline(pattern)}${tables > 1 ? ` ${comment(`${tables} tables`)}` : ""}`,
  );
  return `# yaml-language-server: $schema=${jsonSchema}

# What \`lineage scan\` reads.
paths: ${inline(paths)}
# exclude: ["old/**"]

# ${dialect === undefined ? "The SQL shows no sign of one dialect. Name yours." : "The dialect of the SQL. Correct it if it is wrong."}
${dialect === undefined ? "# dialect: postgres" : `dialect: ${dialect}`}
${others.length > 0 ? `dialects:\n${others.join("\n")}\n` : ""}
# Tables' columns, where no scanned file creates them: DDL, or an export of information_schema.columns.
${schema.length > 0 ? `schema: ${inline(schema)}` : "# schema: [columns.csv]"}

# The table that a file's bare SELECT fills, by the file's path.
${targets.length > 0 ? `targets: ${inline(targets)}` : '# targets: ["sql/{schema}/{table}.sql"]'}

# Where data truly begins, so that these are not gaps.${listed.length > 0 ? " These are guesses: no scanned SQL derives them.\n# Take out any that a script or a person fills, or `lineage gaps` will not ask about it." : ""}
sources:
${listed.length > 0 ? listed.join("\n") : '  # - "raw.*"'}

# Owners and tags, for \`impact\` and \`sensitive\`, and what no SQL names, such as a dashboard.
datasets:
  # raw.members: { owner: growth, columns: { email: { tags: [pii] } } }
  # weekly_report: { kind: dashboard, owner: finance }

# What happens outside SQL. \`lineage gaps --suggest\` drafts these.
steps:
  # - name: Monthly refund adjustments
  #   kind: spreadsheet
  #   reads: [marts.monthly_revenue]
  #   writes: [finance.adjustments]
`;
}
