import { addTo } from "./collections.ts";

/** All that `starts` depend on, and they, each after its own sources. A cycle is cut where it closes. */
export function sourcesFirst<Item>(starts: Iterable<Item>, sourcesOf: (item: Item) => readonly Item[]): Item[] {
  const [ordered, seen] = [new Set<Item>(), new Set<Item>()];
  // Its own stack, because a chain of tables can be longer than the call stack.
  const stack = [...starts].reverse().map((item) => ({ item, isOpen: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { item, isOpen } = top;
    if (isOpen) ordered.add(item);
    if (seen.has(item)) continue;
    seen.add(item);
    stack.push({ item, isOpen: true });
    for (const source of sourcesOf(item).toReversed()) stack.push({ item: source, isOpen: false });
  }
  return [...ordered];
}

/** The same order in groups. Items share a group where each depends on the others, through any number of hops. */
export function groupedSourcesFirst<Item>(sources: ReadonlyMap<Item, readonly Item[]>): Item[][] {
  const dependents = new Map<Item, Item[]>();
  for (const [item, own] of sources) for (const source of own) addTo(dependents, source, item);
  // Kosaraju's algorithm.
  const grouped = new Set<Item>();
  const groups: Item[][] = [];
  for (const first of sourcesFirst(sources.keys(), (item) => sources.get(item) ?? []).reverse()) {
    if (grouped.has(first)) continue;
    const group = new Set([first]);
    for (const item of group) {
      grouped.add(item);
      for (const other of dependents.get(item) ?? []) if (!grouped.has(other)) group.add(other);
    }
    groups.push([...group]);
  }
  return groups.reverse();
}
