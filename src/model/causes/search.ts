// What was only searched, or not even that.

export type SearchCause =
  /** `name` is as much of a known name as the file wrote. */
  | { readonly type: "named-in-unread-file"; readonly name: string }
  /** It holds SQL, and differs between the versions that `diff` compares. */
  | { readonly type: "unread-file-changed" }
  | { readonly type: "nothing-read" };
