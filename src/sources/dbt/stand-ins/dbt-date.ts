// The dbt_date package.

import { computed, macro, type StandIns, spine } from "./define.ts";

export const DBT_DATE: StandIns = {
  ...computed("dbt_date", {
    "now today last_week next_week last_month next_month last_month_number next_month_number": "tz!",
    "yesterday tomorrow week_start week_end week_of_year iso_week_start iso_week_end iso_week_of_year": "date tz!",
    "day_of_month day_of_week day_of_year day_name month_name": "date",
    "n_days_ago n_days_away": "n date tz!",
    "n_weeks_ago n_weeks_away n_months_ago n_months_away": "n tz!",
    "to_unixtimestamp round_timestamp": "timestamp",
    from_unixtimestamp: "epochs format!",
    date_part: "datepart! date",
    convert_timezone: "column target_tz! source_tz!",
    periods_since: "date_col period_name! tz!",
  }),
  get_base_dates: macro("start_date end_date n_dateparts datepart", (rendering, _start, _end, _count, part = "day") =>
    spine(rendering, [`date_${rendering.sql(part)}`], []),
  ),
};
