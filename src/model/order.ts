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
