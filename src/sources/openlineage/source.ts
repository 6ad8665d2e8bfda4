// The jobs that imported OpenLineage events describe.

import { digest } from "../../model/digest.ts";
import { inOrderMade } from "../documents.ts";
import type { Source } from "../source.ts";
import { eventParts, eventsReader } from "./document.ts";

export const openLineageSource: Source = {
  name: "openlineage",
  documents: eventsReader,
  plan: ({ imports }) => ({
    inputs: eventParts(inOrderMade(imports.documents).flatMap(({ events }) => events ?? [])).map(
      ({ path, runs, facts, steps }) => ({
        path,
        kind: "imported",
        runs,
        readFirst: true,
        fingerprint: () => digest([facts, steps]),
        read: () => ({ facts, steps }),
      }),
    ),
  }),
};
