import { hash } from "node:crypto";

/** A short fingerprint of plain data. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value) ?? "").slice(0, 16);
}
