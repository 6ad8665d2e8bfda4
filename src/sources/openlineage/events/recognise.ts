/** Judged by the start of the text, which one event can outgrow. In a logged query these quotes would be escaped. */
export function startsWithEvents(head: string): boolean {
  if (!/^\s*[[{]/.test(head)) return false;
  const hasKey = (key: string): boolean => new RegExp(`[{,]\\s*"${key}"\\s*:`).test(head);
  return hasKey("_schemaURL") || (hasKey("eventTime") && hasKey("namespace") && hasKey("(?:job|run|dataset)"));
}
