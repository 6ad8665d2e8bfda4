// How far a zone's clocks are ahead of UTC.

import { getOrAdd } from "../model/collections.ts";

export const HOUR_MS = 3_600_000;

/** Hours ahead of UTC. An abbreviation that several zones share, such as CST or IST, is left out. */
export const ZONE_ABBREVIATIONS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    Z: 0,
    UT: 0,
    UTC: 0,
    GMT: 0,
    EST: -5,
    EDT: -4,
    CDT: -5,
    MST: -7,
    MDT: -6,
    PST: -8,
    PDT: -7,
    CET: 1,
    CEST: 2,
    EET: 2,
    EEST: 3,
    BST: 1,
    JST: 9,
    AEST: 10,
    AEDT: 11,
  }),
);

const knownOffsets = new Map<string, number>();

/** True for `UTC`, and for a name such as `Europe/Berlin`. */
export function isZoneName(name: string): boolean {
  return name === "UTC" || (name.includes("/") && !Number.isNaN(offsetAt(name, 0)));
}

/** Hours ahead of UTC when the clocks of a named zone show `clock`. NaN for a name that is not known. */
export function hoursAheadIn(name: string, clock: number): number {
  // Asking Intl is slow, so an answer serves for an hour of the clock.
  return getOrAdd(knownOffsets, `${name} ${Math.floor(clock / HOUR_MS)}`, () =>
    offsetAt(name, clock - offsetAt(name, clock) * HOUR_MS),
  );
}

/** `+05:30` is 5.5. */
export function offsetHours(sign = "+", hours = "0", minutes = "0"): number {
  return (sign === "-" ? -1 : 1) * (Number(hours) + Number(minutes) / 60);
}

function offsetAt(timeZone: string, time: number): number {
  // An invalid date is formatted without a look at the zone.
  if (Number.isNaN(time)) return Number.NaN;
  try {
    const named = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(time);
    const [, sign, hours, minutes] = /GMT([+-])(\d\d):(\d\d)/.exec(named) ?? [];
    return offsetHours(sign, hours, minutes);
  } catch {
    return Number.NaN;
  }
}
