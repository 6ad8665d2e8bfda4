// What well-known functions do with their arguments. Any other is a transformation of all of them.

import { wordSet } from "../../model/collections.ts";
import type { Mask } from "../../model/edge.ts";

const AGGREGATES =
  wordSet(`sum count avg min max mean median mode total product count_big countif count_if any_value arbitrary
  array_agg arrayagg array_concat_agg array_union_agg array_unique_agg list collect collect_list collect_set string_agg listagg
  group_concat wm_concat xmlagg json_agg jsonb_agg json_arrayagg json_objectagg json_object_agg jsonb_object_agg
  json_group_array json_group_object object_agg map_agg multimap_agg map_union histogram stddev stddev_pop stddev_samp stdev
  stdevp std var varp variance var_pop var_samp variance_pop variance_samp corr covar_pop covar_samp skew skewness kurtosis
  bit_and bit_or bit_xor bitand_agg bitor_agg bool_and bool_or booland_agg boolor_agg every logical_and logical_or max_by min_by
  arg_max arg_min argmax argmin first last percentile percentile_cont percentile_disc percentile_approx quantile quantiles
  quantile_cont quantile_disc checksum_agg hash_agg hll geometric_mean grouparray groupuniqarray anylast topk sumif avgif minif
  maxif`);
const AGGREGATE_FAMILIES = /^(?:approx_|regr_|uniq(?:$|exact|if|combined))/;

export function isAggregate(name: string): boolean {
  return AGGREGATES.has(name) || (name.length >= 4 && AGGREGATE_FAMILIES.test(name));
}

const SET_RETURNING =
  /^(?:unnest|(?:pos)?explode(?:_outer)?|inline(?:_outer)?|stack|arrayjoin|generate_s(?:eries|ubscripts)|regexp_matches|\w+_to_table|jsonb?_(?:each|array_elements|object_keys)(?:_text)?)$/;

/** In a select list, it gives a row for each element: `SELECT unnest(tags)`. */
export function isSetReturning(name: string): boolean {
  return SET_RETURNING.test(name);
}

/** Their result is an argument, or a list or element of one, so its fields are the argument's. */
export const CARRIERS =
  wordSet(`coalesce ifnull nvl isnull if iff iif any_value arbitrary array_agg array_concat_agg array_concat
  array_reverse collect_list list array first last first_value last_value nth_value lag lead max_by min_by arg_max arg_min
  offset safe_offset ordinal safe_ordinal`);

export const STRUCT_BUILDERS = wordSet("struct row struct_pack named_struct");

/** Their arguments are a name, a value, a name and so on. */
export const PAIR_BUILDERS = wordSet("named_struct object_construct object_construct_keep_null");

/** True where the argument at `position` chooses the result and is no part of it. */
export function steersResult(name: string, position: number, count: number): boolean {
  switch (name) {
    case "if":
    case "iff":
    case "iif":
    case "nvl2":
      return position === 0;
    case "multiif":
      return position % 2 === 0 && position < count - 1;
    case "decode":
      return count > 2 && (position === 0 || (position % 2 === 1 && position < count - 1));
    case "max_by":
    case "min_by":
    case "arg_max":
    case "arg_min":
    case "argmax":
    case "argmin":
    case "sumif":
    case "avgif":
    case "minif":
    case "maxif":
      return position === 1;
    default:
      return false;
  }
}

/** Given a table's name, they take its whole row. */
export const ROW_TAKERS = wordSet("to_json to_jsonb row_to_json json_agg jsonb_agg hstore");

const HASHES =
  /^(?:md5|sha\d|(?:farm|city|sip|xx|murmur)_?(?:hash|fingerprint)|hmac|crc32|(?:standard_|ora_)?hash(?:bytes|text)?$|digest$|checksum$|crypt$)/;
const SUMMARIES =
  /^(?:count|sum|avg|mean$|total$|std|var|corr$|covar_|regr_|bool|logical_|every$|uniq|hll$|approx_(?:count_)?distinct$)/;

/** `max`, `string_agg` and the like give the values themselves, so they mask nothing. */
export function maskOf(name: string, aggregates: boolean): Mask | null {
  return aggregates ? (SUMMARIES.test(name) ? "summary" : null) : HASHES.test(name) ? "hash" : null;
}
