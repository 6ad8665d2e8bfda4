// Gaps that reading all the inputs together shows.

export type GraphCause =
  | { readonly type: "unreadable-file" }
  /** Inputs that define each other's tables were read as often as allowed, and still disagree. */
  | { readonly type: "unsettled" }
  /** `\i other.sql`, where that file is not in the scan. */
  | { readonly type: "missing-script"; readonly path: string };
