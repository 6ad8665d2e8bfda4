// The receipts and recorded runs in lineage-records/.

import { NO_FACTS } from "../model/input.ts";
import { readRecords } from "../project/records.ts";
import type { Source } from "./source.ts";

export const recordSource: Source = {
  name: "records",
  plan({ project }) {
    const records = readRecords(project.root, project.files);
    return {
      inputs: records.files.map(({ path, sha256 }) => ({
        path,
        kind: "records",
        declares: { records },
        fingerprint: () => sha256,
        read: () => ({ facts: NO_FACTS, steps: [], sha256 }),
      })),
    };
  },
};
