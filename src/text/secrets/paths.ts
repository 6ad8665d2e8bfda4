// Telling the names that people write from keys that a machine made up.

/** `{{ day }}`, `${day}`, `$DAY`, `{day}` and `%s` */
export const PLACEHOLDER = /\$?\{{1,2} ?[\w.]+ ?\}{1,2}|\$[A-Z][A-Z_]*\b|%[sILd]\b/g;

const FILE_ENDING =
  /\.(?:[ctp]sv|txt|dat|jsonl?|ndjson|xml|ya?ml|toml|ini|cfg|conf|parquet|avro|orc|xlsx?|db|sqlite3?|duckdb|dump|log|gz|tgz|bz2|xz|zst|zip|7z|tar|gpg|enc|shp|geojson|sql|py|ipynb|sh|bat|ps1|exe|[cm]?js|ts|r|rb|pl|jar|awk)$/i;
const PATH = /^(?:@|[A-Za-z]:)?[\p{L}\d_./\\~*=-]+$/u;
/** `/data/exports`. One part is too few, since `/Psecret` is a flag on Windows. */
const FOLDER = /^(?:\.{1,2}\/|~\/|[A-Za-z]:\\|\/[\w.-]+\/)/;

const HEX_KEY = /[\da-f]{8}(?:-[\da-f]{4}){3}|(?<![\da-f])(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{16}/i;
const TIME_OR_VERSION = /^(?:\d{2,8}T\d{2,6}Z?|v\d(?:alpha|beta)\d)$/;
/** `orders`, `ORDERS`, `OrderLines`, `getHTML` and `decodeURIComponent` */
const WORDS =
  /^(?:[a-z]*(?:[A-Z][a-z]{2,})*[A-Z]{0,4}|[A-Z]{1,14}|(?:[A-Z]?[a-z]{3,})?[A-Z]{1,5}(?:[A-Z][a-z]{2,})+|[A-Z][a-z])$/;
const UNSPEAKABLE = /[^aeiouy]{7}/i;
const [MAX_WORDS_LENGTH, MAX_NUMBER_LENGTH, MAX_MIXED_LENGTH, MAX_MIXED_RUNS] = [28, 14, 16, 3];

/** True for words, numbers and dates with any punctuation between them: `yellow_tripdata_2026-01.csv`. */
export function readsAsName(text: string): boolean {
  const written = text.replace(PLACEHOLDER, " ").replace(/%[\da-f]{2}/gi, " ");
  return !HEX_KEY.test(written) && (written.match(/[A-Za-z\d]+/g) ?? []).every(isWordOrNumber);
}

function isWordOrNumber(piece: string): boolean {
  if (piece.length > MAX_WORDS_LENGTH) return false;
  const runs = piece.match(/\d+|\D+/g) ?? [];
  if (runs.length > 1 && (piece.length > MAX_MIXED_LENGTH || runs.length > MAX_MIXED_RUNS))
    return TIME_OR_VERSION.test(piece);
  return runs.every((run) =>
    /\d/.test(run) ? run.length <= MAX_NUMBER_LENGTH : WORDS.test(run) && !UNSPEAKABLE.test(run),
  );
}

/** The ending of a file of data or code, such as `.csv`, or nothing. */
export function fileEndingOf(path: string): string {
  return FILE_ENDING.exec(path)?.[0] ?? "";
}

/** Judged by its form, for a path on a machine that we cannot see. */
export function looksLikePath(word: string): boolean {
  const path = word.replace(PLACEHOLDER, "x");
  if (!PATH.test(path) || /^[^/\\]*=/.test(path)) return false;
  return fileEndingOf(path) !== "" || (FOLDER.test(path) && readsAsName(path));
}
