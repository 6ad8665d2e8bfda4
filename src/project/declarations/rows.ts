// What a sheet or a JSON map says, before its names are held against the graph.

export interface RowPlace {
  readonly file: string;
  readonly line: number;
  /** Names the worksheet, in a workbook that has several. */
  readonly excerpt?: string | undefined;
}

export interface RowEnd {
  readonly name: string;
  /** Null where `name` is a whole dataset. Undefined where it could be that or `dataset.column`. */
  readonly column?: string | null | undefined;
  /** The form of the file says that `name` is `dataset.column`, unless the graph or the other rows say otherwise. */
  readonly likelyColumn?: boolean | undefined;
  /** The dataset's kind, if it is outside the database. */
  readonly kind?: string | undefined;
  readonly place: RowPlace;
}

export interface DeclaredRow {
  readonly place: RowPlace;
  readonly step?: string | undefined;
  readonly kind?: string | undefined;
  readonly owner?: string | undefined;
  readonly description?: string | undefined;
  /** Empty where the target is typed in. */
  readonly from: readonly RowEnd[];
  readonly to: readonly RowEnd[];
}

export interface StepRows {
  readonly rows: readonly DeclaredRow[];
  /** Rows under a header that were taken for remarks. */
  readonly strayRows: readonly RowPlace[];
}

/** Pasted text may differ from typed text in ways that nobody can see. */
export function tidied(name: string): string {
  return name
    .normalize()
    .replace(/\p{Zs}/gu, " ")
    .replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, "")
    .trim();
}

/** `"Sales"."Order"`, `[Sales].[Order]` and their like are written as the graph shows them. */
export function unquoted(name: string): string {
  return tidied(name).replace(/(?<=^|\.)(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|'([^']+)')(?=\.|$)/g, "$1$2$3$4");
}
