// Why one statement's lineage is not whole. The resolver finds these.

export type StatementCause = { readonly type: "unknown-columns"; readonly table: string };
