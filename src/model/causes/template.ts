// Why a template, or a dbt node, was not read in full.

/** What kept a rendering from giving the SQL that really runs. */
export type RenderCause =
  /** `{{ kit.mix('x') }}`, where nothing defines it. */
  | { readonly type: "unknown-macro"; readonly macro: string }
  /** `{% for c in var('columns') %}`, with no value for `var.columns`. */
  | { readonly type: "unknown-value"; readonly name: string }
  /** `graph.nodes`, which exists only while dbt runs. */
  | { readonly type: "only-in-dbt"; readonly name: string }
  /** `run_query(…)`, whose answer shapes the SQL. */
  | { readonly type: "warehouse-answer"; readonly call: string }
  /** `ref(name)`, where `name` is not known. */
  | { readonly type: "unknown-ref-name" }
  /** `{% include 'other.sql' %}` */
  | { readonly type: "other-template"; readonly tag: string }
  /** `{% if %}` */
  | { readonly type: "template-syntax" }
  /** `{{ 1 / 0 }}` */
  | { readonly type: "template-fault" }
  /** `{{ exceptions.raise_compiler_error(…) }}` */
  | { readonly type: "template-raises" }
  | { readonly type: "template-limit"; readonly limit: "work" | "depth" | "size" | "branches" };

export type TemplateCause =
  | RenderCause
  /** `{{ ref('name') }}` or `{{ source('raw', 'name') }}`, where the project has no such node. */
  | { readonly type: "missing-ref"; readonly name: string }
  /** The same, where the node is disabled or may be in a package that is not installed. */
  | { readonly type: "unavailable-ref"; readonly name: string }
  | { readonly type: "python-model" }
  /** A model that renders to no SELECT. */
  | { readonly type: "no-query" }
  /** A YAML file, a seed's header, or a file that is no text. */
  | { readonly type: "unreadable-dbt-file" }
  /** An exposure that depends on `metric('revenue')`. */
  | { readonly type: "unfollowed-dependency"; readonly exposure: string; readonly dependency: string }
  /** A `ref` of a table that the node's SQL does not read. */
  | { readonly type: "unread-dependency"; readonly node: string; readonly table: string }
  /** A table that the node's SQL reads with no `ref` or `source`. */
  | { readonly type: "undeclared-dependency"; readonly node: string; readonly table: string }
  /** What has happened to a file since the manifest was made. */
  | { readonly type: "stale-manifest"; readonly difference: "changed" | "deleted" | "added" };
