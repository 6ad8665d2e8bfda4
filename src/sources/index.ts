import { columnListSource } from "./catalog/source.ts";
import { dbtSource } from "./dbt/source.ts";
import { declarationSource } from "./declarations.ts";
import { historySource } from "./history/source.ts";
import { openLineageSource } from "./openlineage/source.ts";
import { recordSource } from "./records.ts";
import { searchSource } from "./search/source.ts";
import type { Source } from "./source.ts";
import { sqlFileSource } from "./sql-files/source.ts";

/** Every way into the graph. Where two want one file, the earlier gets it. */
export const SOURCES: readonly Source[] = [
  declarationSource,
  recordSource,
  dbtSource,
  sqlFileSource,
  columnListSource,
  openLineageSource,
  historySource,
  searchSource,
];
