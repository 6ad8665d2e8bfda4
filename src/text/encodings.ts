/** What a byte becomes where it is not valid in the encoding that its file was read in. */
export const LOST_BYTE = "\uFFFD";

export const NAME_THE_ENCODING =
  "Give its encoding in lineage.yaml, such as `encoding: windows-1252`, or save it as UTF-8. For a log, import it again with --encoding.";
