import { hash } from "node:crypto";

/** A short fingerprint of plain data. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value) ?? "").slice(0, 16);
}

/** A dotted name with each part replaced by a fingerprint. It can still be matched by its parts, but not read. */
export function obscured(name: string): string {
  return name.split(".").map(digest).join(".");
}
