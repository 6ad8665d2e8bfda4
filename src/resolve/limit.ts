/** A statement is past a stated limit. It becomes a gap, and the script goes on. */
export class ResolveLimit extends Error {
  override readonly name = "ResolveLimit";
}
