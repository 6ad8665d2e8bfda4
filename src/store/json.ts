/** Reads JSON that the store holds. SQLite keeps no checksums, so damage may first show here. */
export function parseStored<Value>(json: string): Value {
  try {
    // A damaged row can give null for a column that never holds it, and JSON.parse would take that for "null".
    return JSON.parse(json ?? "");
  } catch (cause) {
    throw damage("A stored value is not JSON", cause);
  }
}

export function damage(message: string, cause?: unknown): Error {
  return Object.assign(new Error(message, { cause }), { code: "SQLITE_CORRUPT" });
}
