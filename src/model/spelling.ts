import { distance } from "fastest-levenshtein";

/** The candidates that `typed` could be a misspelling of, nearest first. */
export function closest(typed: string, candidates: Iterable<string>, count: number): string[] {
  const wanted = typed.toLowerCase();
  const reach = Math.max(2, Math.floor(wanted.length / 3));
  const near: (readonly [string, number])[] = [];
  for (const candidate of new Set(candidates)) {
    const lower = candidate.toLowerCase();
    // A partial name is compared with as many of the last parts.
    const tail = lower.split(".").slice(-wanted.split(".").length).join(".");
    const apart = Math.min(
      distance(wanted, tail),
      wanted.length > 3 && lower.includes(wanted) ? reach : Number.POSITIVE_INFINITY,
    );
    if (apart <= reach && apart < wanted.length) near.push([candidate, apart]);
  }
  return near
    .sort((a, b) => a[1] - b[1])
    .slice(0, count)
    .map(([candidate]) => candidate);
}
