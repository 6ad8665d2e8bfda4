import { distance } from "fastest-levenshtein";

/**
 * Finds the name that another is very probably a slip of the keys for: one part differs, by a letter or two.
 * Names that differ only in their digits, such as two years' budgets, are not slips.
 */
export function slipFinder<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
): (typed: string) => Item | undefined {
  const candidates = items.map((item) => [item, partsFromEnd(nameOf(item))] as const);
  return (typed) => {
    const own = partsFromEnd(typed);
    return candidates.find(([, parts]) => {
      const differs = (part: string, at: number): boolean => part !== (parts[at] ?? part);
      const at = own.findIndex(differs);
      return at >= 0 && at === own.findLastIndex(differs) && isSlip(own[at] as string, parts[at] as string);
    })?.[0];
  };
}

function partsFromEnd(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[./\\]/)
    .reverse();
}

function isSlip(typed: string, meant: string): boolean {
  if (Math.abs(typed.length - meant.length) > 2 || meant.length < 3) return false;
  const apart = distance(typed, meant);
  if (apart > 2 || typed.replace(/\d/g, "") === meant.replace(/\d/g, "")) return false;
  const isSwap = [...typed].sort().join() === [...meant].sort().join();
  return isSwap || meant.length >= (apart === 1 ? 4 : 9);
}
