// Why a template, or a dbt node, was not read in full.

export type TemplateCause =
  /** `{{ ref('name') }}`, where the project has no such node. */
  { readonly type: "missing-ref"; readonly name: string } | { readonly type: "unknown-macro"; readonly macro: string };
