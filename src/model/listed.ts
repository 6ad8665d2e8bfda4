/** `a, b and c`. Past `most`, the rest are counted. */
export function listed(names: readonly string[], conjunction: "and" | "or", most: number): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return shown.length === 1 ? String(shown[0]) : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

const FEW = 3;

/** `a, b, c and 2 more` */
export function firstFew(names: readonly string[], more = "more"): string {
  const rest = names.length - FEW;
  return `${names.slice(0, FEW).join(", ")}${rest > 0 ? ` and ${rest} ${more}` : ""}`;
}
