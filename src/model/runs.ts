// What logs say about how often, when and by whom.

/** Times are ISO 8601 in UTC, and are absent where the log has none. */
export interface Activity {
  readonly count: number;
  readonly first?: string | undefined;
  readonly last?: string | undefined;
  readonly users: readonly string[];
  readonly clients: readonly string[];
}

/** A step's runs, and where to find the first. */
export interface Runs extends Activity {
  readonly file: string;
  readonly line: number;
  /** The warehouse's id for it. */
  readonly query?: string | undefined;
}

/** The plain SELECTs that read a dataset. */
export interface Usage extends Activity {
  readonly columns: Readonly<Record<string, Activity>>;
  /** The columns that no SELECT names, and only a star reads. */
  readonly starred: readonly string[];
}

export const DAY_MS = 86_400_000;
/** A log that holds every statement may still go this many days with no SELECT, or with no fast statement. */
export const QUIET_DAYS = 7;

/** Days in a row on each of which a log has statements. */
export interface LogStretch {
  /** The times of its first statement and its last. */
  readonly first: string;
  readonly last: string;
  /** `writes` means that it has no SELECT, `slow` that it has no fast statement. */
  readonly holds: "all" | "writes" | "slow" | "sample";
}

/** What became of each of a log's rows or messages. One that takes several lines or pieces counts once. */
export interface LogLines {
  readonly used: number;
  /** By the reason. */
  readonly passedOver: Readonly<Record<string, number>>;
  /** Broken rows, and statements that do not parse or that the log cut or withheld. */
  readonly gaps: number;
}

export interface ImportedLog {
  readonly name: string;
  readonly sha256: string;
  readonly format: string;
  readonly dialect: string;
  /** The times of its first entry and its last. */
  readonly first?: string | undefined;
  readonly last?: string | undefined;
  /** The days that it has statements for. */
  readonly stretches: readonly LogStretch[];
  /** Those that its connections were to, in lower case. */
  readonly databases: readonly string[];
  readonly entries: number;
  /** Rows that could not be read. */
  readonly broken: number;
  /** The line of the first. */
  readonly brokenAt?: number | undefined;
  /** A digest of how it was read. */
  readonly settings: string;
  /** The files given with --schema. */
  readonly schema: readonly string[];
}

/** Something imported that is not query history, and so covers no period. */
export interface ImportedDocument {
  readonly kind: string;
  /** Its file, from the project root. */
  readonly name: string;
  /** What it describes, such as a dbt project. The store keeps one document of a kind for each. */
  readonly subject: string;
  readonly format: string;
  /** ISO 8601 in UTC. */
  readonly madeAt?: string | undefined;
  /** What it holds, by a noun in the singular. */
  readonly counts: Readonly<Record<string, number>>;
  /** What whoever imports it should know. */
  readonly notes: readonly string[];
  /** How many of its records could not be read, and the first of them. */
  readonly broken?: number | undefined;
  readonly problems?: readonly { readonly line: number; readonly reason: string }[] | undefined;
}

/** The number of a time's day, in UTC. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

export function isoTime(time: number): string | undefined {
  return time > 0 && Number.isFinite(time) ? new Date(time).toISOString() : undefined;
}

/** The period that several things cover between them. */
export function periodOf(all: readonly Pick<Activity, "first" | "last">[]): Pick<Activity, "first" | "last"> {
  let [first, last]: (string | undefined)[] = [];
  for (const each of all) {
    if (each.first !== undefined && (first === undefined || each.first < first)) first = each.first;
    if (each.last !== undefined && (last === undefined || each.last > last)) last = each.last;
  }
  return { first, last };
}

export function combined(all: readonly Activity[]): Activity {
  const everyone = (pick: (activity: Activity) => readonly string[]): string[] => {
    const names = new Set<string>();
    for (const activity of all) for (const name of pick(activity)) names.add(name);
    return [...names].sort();
  };
  const count = all.reduce((total, activity) => total + activity.count, 0);
  return {
    count,
    ...periodOf(all),
    users: everyone(({ users }) => users),
    clients: everyone(({ clients }) => clients),
  };
}
