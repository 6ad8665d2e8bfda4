// `receipt` and `run`.

import type { DamagedLine, DataState } from "../../model/records.ts";
import { damageText } from "../../project/records.ts";
import { code, named } from "../../report/answers/parts.ts";
import { type Document, type Item, type Line, span } from "../../report/document.ts";
import { receiptText, shortSum } from "../../report/receipts.ts";
import { counted, figure } from "../../report/text.ts";
import type { ReceiptResult } from "../records/receipts.ts";
import type { RunResult } from "../records/run.ts";
import type { ListedReceipt, ReceiptList, Verification, VerifiedReceipt } from "../records/verify.ts";
import { downstreamLine, stateText, warningSection } from "./parts.ts";

export function receiptDocument(result: ReceiptResult, limit: number): Document {
  const { outcome, receipt, copy, previous, downstream, complete } = result;
  const isChanged = previous !== undefined && previous.sha256 !== receipt.sha256;
  const headings = {
    new: "New receipt for",
    unchanged: "Same bytes, so no new receipt for",
    superseded: `New bytes supersede version ${previous?.version} of`,
    corrected: "Correction recorded for",
  };
  return [
    {
      lines: [
        [headings[outcome], named(receipt.file), `: ${stateText(receipt)}`],
        [receiptText(receipt).replace(/^version \d+, f/, "F")],
        outcome !== "unchanged" && isChanged && downstreamLine(downstream, complete, limit),
        copy.inGit
          ? ["Its raw copy is", code(copy.path), ", which git will take."]
          : ["Its raw copy is", code(copy.path), ", which stays out of git. To commit it, add --commit-copy."],
      ],
    },
  ];
}

function damageSection(damaged: readonly DamagedLine[]): Document[number] {
  return warningSection(damaged.map(damageText));
}

export function receiptListDocument({ receipts, damaged }: ReceiptList): Document {
  const item = (receipt: ListedReceipt): Item => {
    const { file, current, rows, bytes, request, response, copy } = receipt;
    const answer = response && Object.entries(response.headers).map(([name, value]) => `${name}: ${value}`);
    return {
      line: [named(file), `: ${receiptText(receipt)}`, !current && span("dim", "(superseded)")],
      details: [
        request !== undefined && [`Request: ${request}`],
        answer && [`Response: ${[response.status, ...answer].join("; ")}`],
        [`${rows === undefined ? "" : `${counted(rows, "row")}, `}${counted(bytes, "byte")}, in`, code(copy)],
      ],
    };
  };
  return [
    receipts.length > 0 ? { items: receipts.map(item) } : { lines: [["There is no receipt yet."]] },
    damageSection(damaged),
  ];
}

export function verificationDocument({ passed, receipts, damaged }: Verification): Document {
  const item = ({ receipt, file, copy, copyElsewhere, passed: isRight }: VerifiedReceipt): Item => {
    const notes = [
      file && { matches: "the file matches", changed: "the file has changed", missing: "the file is missing" }[file],
      copyElsewhere
        ? "its raw copy is not in git, so it is elsewhere, on the machine that made the receipt"
        : `its raw copy ${copy === "matches" ? copy : copy === "changed" ? "has changed" : "is missing"}`,
    ];
    const advice: Line =
      copy === "matches"
        ? ["Restore it from", code(receipt.copy), ", or record the change with receipt add or receipt correct."]
        : [
            file === "matches"
              ? "Run receipt add on the file to copy it again."
              : copyElsewhere
                ? "Restore it from git, or from that copy."
                : "Restore it from git, or from a backup.",
          ];
    return {
      line: [
        isRight ? span("green", "ok") : span("red", "FAILED"),
        named(receipt.file),
        `version ${receipt.version}: ${notes.filter(Boolean).join(", and ")}`,
      ],
      details: [!isRight && advice],
    };
  };
  const good = receipts.filter((one) => one.passed).length;
  const lost = damaged.length > 0 ? `, and ${counted(damaged.length, "record")} could not be read` : "";
  return [
    { items: receipts.map(item) },
    damageSection(damaged),
    {
      lines: [
        [
          passed ? span("green", "Passed") : span("red", "Failed"),
          `: ${good} of ${counted(receipts.length, "receipt")} verified${lost}.`,
        ],
      ],
    },
  ];
}

export function runDocument({ run, changed }: RunResult): Document {
  const { name, failure, inputs, outputs, counts } = run;
  if (failure !== undefined)
    return [
      { lines: [[span("red", "Failed"), ":", named(name), `: ${failure}. The run is recorded, and makes no edges.`]] },
    ];
  const state = (label: string, one: DataState, note = ""): Item => ({
    line: [label, code(one.name), `: ${stateText(one)}`, one.sha256 && span("dim", `(${shortSum(one.sha256)})`), note],
  });
  const noteOn = ({ name: output, sha256, untouched }: DataState): string =>
    untouched ? "" : changed.includes(output) ? "new version" : sha256 ? "unchanged" : "";
  return [
    {
      lines: [["Recorded", named(name)]],
      items: [
        ...inputs.map((one) => state("in ", one)),
        ...outputs.map((one) => state("out", one, noteOn(one))),
        ...Object.entries(counts).map(([what, count]) => ({ line: [`${what}: ${figure(count)}`] })),
      ],
    },
  ];
}
