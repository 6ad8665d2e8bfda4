/** One spelling of an unquoted word, with the forms that the grammar and the resolver compare. */
export interface Word {
  readonly raw: string;
  readonly upper: string;
  readonly lower: string;
}

const SLOTS = 1 << 15;

// SQL repeats a few hundred words endlessly. This fixed-size table spares each repeat a slice and two case
// conversions. It holds spellings only, so it cannot change a result.
const recent: (Word | undefined)[] = new Array(SLOTS).fill(undefined);

export function wordAt(text: string, start: number, end: number, hash: number): Word {
  const slot = (hash ^ (hash >>> 13)) & (SLOTS - 2);
  const first = recent[slot];
  if (first && spells(first.raw, text, start, end)) return first;
  const second = recent[slot + 1];
  if (second && spells(second.raw, text, start, end)) return second;
  const word = toWord(text.slice(start, end));
  recent[slot + 1] = first;
  recent[slot] = word;
  return word;
}

export function toWord(spelling: string): Word {
  const raw = intern(spelling);
  const [upper, lower] = [raw.toUpperCase(), raw.toLowerCase()];
  return { raw, upper: upper === raw ? raw : intern(upper), lower: lower === raw ? raw : lower };
}

function spells(raw: string, text: string, start: number, end: number): boolean {
  if (raw.length !== end - start) return false;
  for (let i = 0; i < raw.length; i++) if (raw.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  return true;
}

/** A property name is interned: it compares with a keyword by address, and does not keep the whole file alive. */
function intern(text: string): string {
  const holder: Record<string, boolean> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}
