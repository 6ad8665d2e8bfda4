// A key identifies a dataset within the inputs. A table's is its name. Any other starts with its role: `import:a.csv`.

/**
 * One file is two datasets, `export` and `import`, since someone may edit it between the two. It is one `file` only
 * while that is not settled, or where a program is known to read what another wrote.
 */
const ROLES = ["import", "export", "file", "query", "routine", "dbt"] as const;
export type KeyRole = (typeof ROLES)[number];

export function keyFor(role: KeyRole, name: string): string {
  return `${role}:${name}`;
}

/** Undefined for a table. */
export function roleOf(key: string): KeyRole | undefined {
  const colon = key.indexOf(":");
  return colon < 0 ? undefined : ROLES.find((role) => role.length === colon && key.startsWith(role));
}

/** The location of a file that is imported or exported, as it was written. */
export function transferredFile(key: string): string | undefined {
  const role = roleOf(key);
  return role === "import" || role === "export" ? key.slice(role.length + 1) : undefined;
}
