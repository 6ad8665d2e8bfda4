// The lineage.yaml that `init` writes.

import { comment, inline } from "./formats/yaml.ts";

export interface SourceGuess {
  readonly pattern: string;
  /** How many it stands for. */
  readonly tables: number;
  /** Why data seems to begin there. */
  readonly evidence?: string | undefined;
}

export interface ScopeGuess {
  readonly folder: string;
  /** Its tables differ from their namesakes in other folders. */
  readonly isLikely: boolean;
}

export interface Starter {
  readonly paths: readonly string[];
  readonly dialect: string | undefined;
  /** For the folders and files that speak another. */
  readonly dialects: Readonly<Record<string, string>>;
  readonly schema: readonly string[];
  readonly targets: readonly string[];
  readonly scopes: readonly ScopeGuess[];
  readonly sources: readonly SourceGuess[];
  /** Nothing scanned fills them, and nothing says that data begins there. */
  readonly possibleSources: readonly SourceGuess[];
  /** Where the editor's JSON Schema is. */
  readonly jsonSchema: string;
}

const MOST_POSSIBLE_SOURCES = 30;

export function starterYaml(starter: Starter): string {
  const { paths, dialect, dialects, schema, targets, scopes, jsonSchema } = starter;
  const others = Object.entries(dialects).map(([path, name]) => `  ${inline(path)}: ${name}`);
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
${scopeLines(scopes)}
${sourceLines(starter).join("\n")}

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

function scopeLines(scopes: readonly ScopeGuess[]): string {
  if (scopes.length === 0) return "";
  const items = scopes.map(
    ({ folder, isLikely }) => `  ${isLikely ? `- ${inline(folder)}` : comment(`- ${inline(folder)}`)}`,
  );
  return `
# These folders create tables of the same names. Each that is listed has a database of its own.
# If they share one, list the folder above them instead.
scopes:
${items.join("\n")}
`;
}

function sourceLines({ sources, possibleSources }: Starter): string[] {
  const more = possibleSources.length - MOST_POSSIBLE_SOURCES;
  return [
    "# Where data truly begins, so that these are not gaps.",
    sources.length > 0 &&
      "# These are guesses. Take out any that a script or a person fills, or `lineage gaps` will not ask about it.",
    "sources:",
    ...sources.map(
      ({ pattern, tables, evidence }) =>
        `  - ${inline(pattern)} ${comment(`${tables > 1 ? `${tables} tables: ` : ""}${evidence}`)}`,
    ),
    possibleSources.length > 0 &&
      "  # No scanned SQL derives these. List one only if no script or person fills it from your other tables.",
    ...possibleSources.slice(0, MOST_POSSIBLE_SOURCES).map(({ pattern }) => `  ${comment(`- ${inline(pattern)}`)}`),
    more > 0 && `  # And ${more} more, which \`lineage gaps --suggest\` lists.`,
    sources.length + possibleSources.length === 0 && '  # - "raw.*"',
  ].filter((line) => line !== false);
}
