// lineage.yaml and the other files of hand-written steps.

import { NO_FACTS } from "../model/input.ts";
import { DECLARATION_FILE } from "../project/declarations/read.ts";
import type { Source } from "./source.ts";

export const declarationSource: Source = {
  name: "declarations",
  plan: ({ project }) => ({
    inputs: project.configs.map((config) => ({
      path: config.path,
      kind: "config",
      declares: { config },
      fingerprint: () => config.sha256,
      read: () => ({ facts: NO_FACTS, steps: [], sha256: config.sha256 }),
    })),
    summary: () => ({ skipped: { ignored: project.scanned.find(DECLARATION_FILE).ignored } }),
  }),
};
