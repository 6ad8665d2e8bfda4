// Where a dataset's data is, and what is expected of it.

/** A file, or a table in a database file or on a Postgres server. */
export interface DataLocation {
  /** From the project root. */
  readonly file?: string | undefined;
  /** The environment variable that holds the server's URL. */
  readonly env?: string | undefined;
  readonly table?: string | undefined;
  /** The decimal mark of numbers that are text. Stating it also allows the other mark between thousands. */
  readonly decimal?: "." | "," | undefined;
}

export interface Limits {
  readonly min?: number | undefined;
  readonly max?: number | undefined;
  readonly above?: number | undefined;
  readonly below?: number | undefined;
}

export interface Tolerance {
  readonly amount: number;
  readonly isPercent: boolean;
}

/** The order of day, month and year in a date such as 03/04/2026 or 26/04/03. */
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export type Expectation =
  | {
      readonly kind: "fresh";
      readonly hours: number;
      readonly zone?: string | undefined;
      readonly dateOrder?: DateOrder | undefined;
    }
  | { readonly kind: "rows" | "range"; readonly bounds: Limits }
  | { readonly kind: "not_null" | "unique" }
  /** `target` is `dataset.column`. */
  | { readonly kind: "references"; readonly target: string }
  | {
      readonly kind: "baseline";
      readonly of: "average" | "sum" | "each";
      /** A number, or the `dataset.column` whose average or sum it is. */
      readonly baseline: number | string;
      readonly tolerance: Tolerance;
    };

/** One expectation of lineage.yaml. */
export type Rule = Expectation & {
  /** None for `rows`, and several only for `unique`. */
  readonly columns: readonly string[];
  readonly file: string;
  readonly line: number;
};

/** `data/a.csv`, `shop.db#orders` or `$SHOP_URL#public.orders`. */
export function locationName({ file, env, table }: DataLocation): string {
  return `${env === undefined ? file : `$${env}`}${table === undefined ? "" : `#${table}`}`;
}
