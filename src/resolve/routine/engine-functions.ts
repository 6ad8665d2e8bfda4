// The functions that engines and their common extensions provide. They read nothing but their arguments.
// One list serves all dialects, since SQL of an unstated dialect may call any engine's.

import { wordSet } from "../../model/collections.ts";
import { isAggregate } from "../query/functions.ts";

/** `name` is one part, in lower case. */
export function isEngineFunction(name: string): boolean {
  return NAMES.has(name) || isAggregate(name) || FAMILIES.test(name);
}

/**
 * Not `get_`, `map_` or `to_`, which people use for their own: `to_usd(amount)` reads a table of rates.
 * `dbt_` starts the calls that our stand-ins for dbt's macros write.
 */
const FAMILIES =
  /^(?:dbt_|st_|pg_|h3_|ts_|lo_|txid_|json|xml|xpath|regexp_|array|struct_|variant_|vector_|approx|bit(?:_|and|or|xor|not|map|shift|wise)|hll|kll_|pgp_|try_|uuid|enum_|icu_|collate_|(?:date)?time(?:stamp)?_(?:add|sub|diff|trunc|bucket|seconds|millis|micros)$|(?:to_)?timestamp(?:_[lnt]t?z)?(?:_from_parts)?$|has_\w+_privilege$|system\$)/;

/** PostgreSQL's and DuckDB's are from their catalogs. Those that take a query or a table's name are left out. */
const NAMES = wordSet(`
  abbrev abs acos acosd acosh add add_months adddate addgeometrycolumn addtime aes_decrypt aes_encrypt age aggregate
  ago akeys all all_match any any_match app_name apply arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last
  armor as_array as_binary as_boolean as_char as_date as_decimal as_double as_integer as_number as_object as_real
  as_time as_varchar ascii asciistr asin asind asinh assert_true at_timezone atan atan2 atan2d atand atanh atn2 avals
  bar base64 base64_decode_binary base64_decode_string base64_encode benchmark bfilename bigint bin bin_to_num
  bin_to_uuid binary binary_checksum binom bitstring bitstring_agg bool booland boolean boolnot boolor boolxor
  boolxor_agg bound_box box box2d box3d broadcast bround btrim byte_length bytes can_cast_implicitly cardinality
  casefold cash_words cast_to_type cbrt ceil ceiling century char char_len char_length character_length charindex
  charset chartorowid check_json check_xml checksum choose chr cidr circle classifier clock_timestamp coalesce
  code_points_to_bytes code_points_to_string codepoint col_description col_length col_name collate collation
  columnproperty combine_aggr compose compress concat concat_ws conditional_change_event conditional_true_event
  connection_id constant_or_null contains contains_substr context_info conv convert_timezone convert_tz cos cosd cosh
  cosine_distance cosine_similarity cot cotd coth count_star crc32 crc32c create_sort_key crypt csc csch cube
  cume_dist curdate current_account current_account_name current_available_roles current_catalog current_client
  current_connection_id current_database current_date current_datetime current_ip_address current_localtime
  current_localtimestamp current_metastore current_organization_name current_query current_query_id current_region
  current_role current_schema current_schemas current_secondary_roles current_session current_setting
  current_statement current_time current_timestamp current_timezone current_transaction current_transaction_id
  current_user current_user_id current_version current_warehouse currval cursor curtime daitch_mokotoff
  damerau_levenshtein database databasepropertyex datalength date date_add date_bin date_bucket date_cmp date_diff
  date_format date_from_parts date_from_unix_date date_parse date_part date_part_year date_sub date_subtract
  date_trunc dateadd datediff datefromparts datemultirange datename datepart daterange datesub datetime
  datetime2fromparts datetimefromparts datetrunc day day_of_month day_of_week day_of_year dayname dayofmonth dayofweek
  dayofweekiso dayofyear days_in_month db_id db_name dearmor decade decimal decimal_average decimal_division decode
  decompose decompress decrypt decrypt_iv decrypt_raw default degrees dense_rank deref descriptor difference digest
  div div0 div0null divide dmetaphone dmetaphone_alt double dropgeometrycolumn duckdb_format_sql dump e each earth
  earth_box earth_distance edit_distance editdist3 editdistance element_at elt empty_blob empty_clob encode encrypt
  encrypt_iv encrypt_raw ends_with endswith entropy eomonth epoch epoch_ms epoch_ns epoch_us equal_null
  equi_width_bins erf erfc error error_line error_message error_number error_on_null error_procedure error_severity
  error_state euclidean_distance even exists existsnode exp explode explode_outer expm1 export_set extract
  extractvalue factorial farm_fingerprint favg fdiv field filter find_in_set find_srid fips_mode first_value flatten
  float float4 float64 float8 floor fmod fnv_hash forall format format_bytes format_date format_datetime format_number
  format_pg_type format_string format_time format_timestamp format_type formatmessage formatreadabledecimalsize
  formatreadablesize found_rows freetext from_avro from_base from_base32 from_base64 from_binary from_csv from_days
  from_hex from_iso8601_date from_iso8601_timestamp from_json from_json_strict from_tz from_unixtime
  from_utc_timestamp from_utf8 from_xml fsum func_sha1 gamma gc_to_sec gcd gen_random_bytes gen_random_uuid gen_salt
  generate_array generate_date_array generate_embedding generate_range_array generate_series generate_subscripts
  generate_timestamp_array generate_uuid geography geomean geometry geometrytype get get_bit get_block_size get_byte
  get_current_time get_current_timestamp get_current_ts_config get_ddl get_format get_ignore_case get_json_object
  get_lock get_path get_type getbit getdatabaseencoding getdate getpgusername getutcdate getvariable grade_up greatest
  greatest_common_divisor greatest_ignore_nulls group_id grouping grouping_id hamming hamming_distance hash hashbytes
  haversine hex hex_decode_binary hex_decode_string hex_encode hextoraw histogram_exact hive_partition_component hmac
  host host_name hostmask hour hstore hstore_to_json hstore_to_json_loose hstore_to_jsonb hstore_to_jsonb_loose hypot
  ident_current identifier identity ieee_divide if iff ifnull iif ilike ilike_escape in in_search_path index_key inet
  inet6_aton inet6_ntoa inet_aton inet_client_addr inet_client_port inet_merge inet_ntoa inet_same_family
  inet_server_addr inet_server_port infinity initcap inline inline_outer input_file_name insert instr instrb int int2
  int4 int4multirange int4range int64 int64_array int8 int8multirange int8range integer interpolate interval intset
  invoker_role invoker_share is_account_group_member is_array is_binary is_boolean is_char is_database_role_in_session
  is_date is_decimal is_double is_finite is_free_lock is_granted_to_invoker_role is_histogram_other_bin is_inf
  is_infinite is_integer is_ipv4 is_ipv6 is_member is_nan is_normalized is_null_value is_object is_real
  is_role_in_session is_rolemember is_time is_uuid is_valid_json is_valid_json_array is_varchar isdate isdefined
  isempty isexists isfinite isinf isjson isnan isnotnull isnull isnumeric isodow isoyear jaccard jaro_similarity
  jaro_winkler_similarity jarowinkler_similarity java_method julian justify_days justify_hours justify_interval
  kahan_sum kurtosis_pop lag last_day last_day_of_month last_insert_id last_query_id last_transaction last_value
  lastval latitude lax_bool lax_float64 lax_int64 lax_string lca lcase lcm lead least least_common_multiple
  least_ignore_nulls left left_grapheme len length length_grapheme lengthb levenshtein levenshtein_distance
  levenshtein_less_equal lgamma like like_escape line list_aggr list_aggregate list_any_value list_append list_apply
  list_approx_count_distinct list_avg list_bit_and list_bit_or list_bit_xor list_bool_and list_bool_or list_cat
  list_concat list_contains list_cosine_distance list_cosine_similarity list_count list_distance list_distinct
  list_dot_product list_element list_entropy list_extract list_filter list_first list_grade_up list_has list_has_all
  list_has_any list_histogram list_indexof list_inner_product list_intersect list_kurtosis list_kurtosis_pop list_last
  list_mad list_max list_median list_min list_mode list_negative_dot_product list_negative_inner_product list_pack
  list_position list_prepend list_product list_reduce list_resize list_reverse list_reverse_sort list_select list_sem
  list_skewness list_slice list_sort list_stddev_pop list_stddev_samp list_string_agg list_sum list_transform
  list_unique list_value list_var_pop list_var_samp list_where list_zip ll_to_earth ln lnnvl localtime localtimestamp
  locate locf log log10 log1p log2 longitude loread lower lower_inc lower_inf lowrite lpad lseg ltree2text ltrim lttb
  macaddr8_set7bit make_date make_dt_interval make_interval make_set make_time make_timestamp make_timestamp_ltz
  make_timestamp_ms make_timestamp_ns make_timestamp_ntz make_timestamptz make_type make_ym_interval makeaclitem
  makedate maketime map map_cat map_concat map_contains map_contains_entry map_contains_key map_contains_value
  map_delete map_entries map_extract map_extract_value map_filter map_from_arrays map_from_entries map_insert map_keys
  map_pick map_size map_subset map_to_pg_oid map_top_n map_values map_zip_with mask masklen match match_number md5
  md5_binary md5_hex md5_number md5_number_lower md5_number_lower64 md5_number_upper md5_number_upper64 metaphone
  microsecond mid millennium millisecond min_scale minhash minute mismatches mod money monotonically_increasing_id
  month monthname months_between multiply multirange multiset mxid_age name name_const nameconcatoid named_struct nan
  nanosecond nanvl nchar nchr negative netmask new_time newid newsequentialid next next_day nextafter nextval
  nfc_normalize nlevel nls_initcap nls_lower nls_upper nlssort none_match normal normal_rand normalize
  normalize_and_casefold normalized_interval not not_ilike_escape not_like_escape notlike now npoints nth_value ntile
  nullif nullifzero num_nonnulls num_nulls number numeric nummultirange numnode numrange numtodsinterval
  numtoyminterval nvarchar nvl nvl2 obj_description object_construct object_construct_keep_null object_definition
  object_delete object_id object_insert object_keys object_name object_pick object_schema_name objectproperty
  objectpropertyex oct octet_length offset oid oidvectortypes ora_hash ord ordinal original_login overlaps overlay
  parse_bignumeric parse_date parse_datetime parse_dirname parse_dirpath parse_duckdb_log_message parse_duration
  parse_filename parse_formatted_bytes parse_ident parse_ip parse_json parse_numeric parse_path parse_time
  parse_timestamp parse_url parse_xml parsename path path_join patindex pclose percent_rank period_add period_diff
  phraseto_tsquery pi plainto_tsquery pmod point polygon popen populate_geometry_columns posexplode posexplode_outer
  position positive postgis_full_version postgis_version pow power prefix prev previous_day printf prior quarter
  querytree quote quote_ident quote_literal quote_nullable quotename radians raise raise_error rand randn random
  random_bytes random_normal randstr range range_agg range_bucket range_contains range_end range_intersect
  range_intersect_agg range_merge range_overlaps range_start rank ratio_to_report rawtohex real reduce ref reflect
  regclass regexp release_lock remainder remap_struct repeat replace replace_type reservoir_quantile reverse right
  right_grapheme rint rlike rollup round round_even roundbankers row row_count row_number row_security_active
  row_to_json rowidtochar rpad rtrim rtrimmed_length safe_add safe_convert_bytes_to_string safe_divide safe_multiply
  safe_negate safe_offset safe_ordinal safe_subtract satisfies_hash_partition scale schema schema_id schema_name
  schema_of_csv schema_of_json schema_of_variant schema_of_xml scope_identity search sec sec_to_gc sec_to_time sech
  second secret sentences seq1 seq2 seq4 seq8 sequence serverproperty session_context session_user session_window
  set_bit set_byte set_config set_limit set_masklen sets setseed setval setweight sha sha1 sha1_binary sha1_hex sha2
  sha224 sha256 sha2_binary sha2_hex sha384 sha512 shiftleft shiftright shiftrightunsigned shobj_description
  show_limit show_trgm shuffle sign signbit signum similarity sin sind sinh size skeys sleep sleep_ms slice smallint
  some sort sort_array sort_asc sort_desc soundex soundex_p123 space spark_partition_id split split_part
  split_to_array split_to_table sqlcode sqlerrm sqrt square stack standard_hash starts_with startswith
  statement_timestamp str str_split str_split_regex str_to_date str_to_map strcmp strftime strict_word_similarity
  string string_array string_escape string_split string_split_regex string_to_array string_to_table strip
  strip_accents strip_null_value strlen strpos strptime strtok strtok_split_to_table strtok_to_array strtol struct
  stuff subarray subdate subltree subpath substr substrb substring substring_grapheme substring_index subtime subtract
  suffix sum_no_overflow sumkahan suser_name suser_sid suser_sname svals switchoffset sys_connect_by_path sys_context
  sys_extract_utc sys_guid sysdate sysdatetime sysdatetimeoffset system_user systimestamp sysutcdatetime table tan
  tand tanh tconvert text text2ltree text_soundex textlen tid_block tid_offset time time_bucket_gapfill time_format
  time_from_parts time_slice time_to_sec timeadd timediff timefromparts timeofday timestampadd timestampdiff
  timestamptz timetz timezone timezone_hour timezone_minute tinyint to_aggregate_state to_array to_ascii to_avro
  to_base to_base32 to_base64 to_bin to_binary to_binary_double to_binary_float to_blob to_boolean to_centuries
  to_char to_clob to_code_points to_csv to_date to_days to_decades to_decimal to_double to_dsinterval to_geography
  to_geometry to_hex to_hours to_iso8601 to_json to_json_string to_jsonb to_lob to_microseconds to_millennia
  to_milliseconds to_minutes to_months to_multi_byte to_nchar to_nclob to_number to_numeric to_object to_oct
  to_quarters to_regclass to_regnamespace to_regproc to_regprocedure to_regrole to_regtype to_seconds to_single_byte
  to_time to_tsquery to_tsvector to_unix_timestamp to_unixtime to_utc_timestamp to_utf8 to_varbyte to_varchar
  to_variant to_weeks to_xml to_years to_yminterval todatetimeoffset today transaction_timestamp transform
  transform_keys transform_values translate treat trim trim_array trim_scale trunc truncate tsmultirange
  tsquery_phrase tsrange tstzmultirange tstzrange tuple type_name typeof tz_offset ucase unaccent unbase64 unbin
  uncompress unhex unicode unicode_assigned unicode_version uniform union_extract union_tag union_value uniq unique
  unistr unix_date unix_micros unix_millis unix_seconds unix_timestamp unnest unpivot_list updategeometrysrid
  updatexml upper upper_inc upper_inf url_decode url_encode url_extract_fragment url_extract_host
  url_extract_parameter url_extract_path url_extract_port url_extract_protocol url_extract_query user user_id
  user_name userenv utc_date utc_time utc_timestamp value values varchar varchar2 vector version vertex_extract vsize
  wavg websearch_to_tsquery week week_of_year weekday weekiso weekofyear weight_string weighted_avg width_bucket
  window window_time with_timezone word_similarity xact_state xor xxhash64 year year_of_week yearofweek yearofweekiso
  yearweek zeroifnull zip zip_with zipf`);
