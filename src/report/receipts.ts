import type { ReceiptSummary } from "../model/records.ts";

export function shortSum(sha256: string): string {
  return sha256.slice(0, 12);
}

export function receiptText({
  publisher,
  url,
  retrieved,
  licence,
  version,
  sha256,
  correction,
}: ReceiptSummary): string {
  return [
    `version ${version}`,
    `from ${[publisher ?? "an unnamed publisher", url && `(${url})`].filter(Boolean).join(" ")}`,
    `retrieved ${retrieved}`,
    licence ? `licence ${licence}` : "no licence recorded",
    `SHA-256 ${shortSum(sha256)}`,
    ...(correction ? [`corrected by ${correction.by}: ${correction.reason}`] : []),
  ].join(", ");
}
