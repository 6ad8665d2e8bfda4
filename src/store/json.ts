/** Reads JSON that the store holds. SQLite keeps no checksums, so damage can show only here. */
export function parseStored<Value>(json: string): Value {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw Object.assign(new Error("A stored value is not JSON", { cause }), { code: "SQLITE_CORRUPT" });
  }
}
