import { hash } from "node:crypto";

/** A short fingerprint of plain data. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value) ?? "").slice(0, 16);
}

export const FNV_PRIME = 0x01000193;

/** FNV-1a, for texts that are too many for a digest each. */
export function fnv1a(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** A dotted name with each part replaced by a fingerprint. It can still be matched by its parts, but not read. */
export function obscured(name: string): string {
  return name.split(".").map(digest).join(".");
}
