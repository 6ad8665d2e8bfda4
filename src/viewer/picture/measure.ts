// Sizes come from the text, which is wrapped and never cut.

import { counted } from "../../report/text.ts";
import { gapTitle, plain, splitName } from "../words.ts";
import type { Handle } from "./neighbourhood.ts";
import type { DatasetCard, GapMark } from "./scene.ts";

const FAMILY = 'Inter, system-ui, -apple-system, "Segoe UI", sans-serif';
export const TYPE = {
  heading: { font: `650 18px ${FAMILY}`, leading: 24 },
  title: { font: `600 13.5px ${FAMILY}`, leading: 17 },
  row: { font: `400 12.5px ${FAMILY}`, leading: 15 },
  small: { font: `450 11px ${FAMILY}`, leading: 14 },
  label: { font: `600 11.5px ${FAMILY}`, leading: 14 },
};
export const PAD = 10;
export const ICON_ROOM = 22;
export const FOOTER_HEIGHT = 24;
export const HANDLE_HEIGHT = 20;
const WIDEST_TEXT = 190;
const NOTE_WIDTH = 130;
const WIDEST_BREAK_TEXT = 70;

export interface TextBlock {
  readonly type: keyof typeof TYPE;
  readonly lines: readonly string[];
  readonly width: number;
  readonly height: number;
}

const graphemes = new Intl.Segmenter();
const BREAKS = [
  (part: string): string[] => part.split(/(?<=[_-])/),
  (part: string): string[] => [...graphemes.segment(part)].map(({ segment }) => segment),
];
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** A name breaks between its parts, a part too wide for a line after its separators, and what is left anywhere. */
export function block(text: string, type: TextBlock["type"], widest = WIDEST_TEXT): TextBlock {
  ruler.font = TYPE[type].font;
  const widthOf = (part: string): number => ruler.measureText(part.trimEnd()).width;
  const pieces = BREAKS.reduce(
    (parts, split) => parts.flatMap((part) => (widthOf(part) > Math.max(widest, WIDEST_TEXT) ? split(part) : part)),
    text ? text.split(/(?<=[./ ])/) : [],
  );
  const lines: string[] = [];
  for (const piece of pieces) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last + piece) <= widest) lines[lines.length - 1] = last + piece;
    else lines.push(piece);
  }
  const width = Math.ceil(Math.max(0, ...lines.map(widthOf)));
  return { type, lines, width, height: lines.length * TYPE[type].leading };
}

export interface SizedCard extends Omit<DatasetCard, "rows" | "handles"> {
  readonly width: number;
  /** Without the handles, which hang below. */
  readonly height: number;
  readonly headerHeight: number;
  readonly place: TextBlock;
  readonly title: TextBlock;
  readonly byHand: TextBlock;
  readonly footer: TextBlock;
  readonly rows: readonly (DatasetCard["rows"][number] & { text: TextBlock; top: number; height: number })[];
  readonly handles: readonly (Handle & { text: TextBlock; width: number })[];
}

export function sizeCard(card: DatasetCard): SizedCard {
  const [where, own] = splitName(card.dataset);
  const [place, title] = [block(where, "small"), block(own, "title")];
  const footer = block(footerText(card), "small", Number.POSITIVE_INFINITY);
  const byHand = block(plain(card.madeBy), "small", NOTE_WIDTH);
  const headerHeight = place.height + title.height + byHand.height + 14;
  let bottom = headerHeight;
  const rows = card.rows.map((row) => {
    const text = block(plain(row.column), "row", WIDEST_TEXT + ICON_ROOM);
    const [top, height] = [bottom, Math.max(text.height, TYPE.row.leading) + 7];
    bottom += height;
    return { ...row, text, top, height };
  });
  const handles = card.handles.map((handle) => {
    const text = block(`+${handle.hidden.length.toLocaleString("en")}${handle.isOnRoute ? " more" : ""}`, "label");
    return { ...handle, text, width: text.width + 29 };
  });
  const widths = [
    ICON_ROOM + Math.max(place.width, title.width, byHand.width),
    footer.width + (card.readsItself ? 32 : 16),
    ...rows.map(({ text }) => text.width),
    handles.reduce((sum, { width }) => sum + width, -PAD),
  ];
  const [width, height] = [Math.max(...widths) + 2 * PAD, bottom + FOOTER_HEIGHT];
  return { ...card, place, title, byHand, footer, rows, handles, headerHeight, width, height };
}

function footerText({ dataset: { kind, source }, rows, hiddenColumns, hiddenOnRoute }: DatasetCard): string {
  const more = hiddenOnRoute > 0 ? `${hiddenOnRoute} more on the route` : `${hiddenColumns} more`;
  const columns = rows.length === 0 ? counted(hiddenColumns, "column") : more;
  return [source ? "source" : plain(kind), hiddenColumns > 0 && columns].filter(Boolean).join(" · ");
}

export interface SizedBreak extends GapMark {
  readonly width: number;
  readonly height: number;
  readonly title: TextBlock;
  readonly note: TextBlock;
}

export function sizeBreak(mark: GapMark): SizedBreak {
  const [first, ...others] = mark.gaps;
  const title = block(gapTitle(first), "label", WIDEST_BREAK_TEXT);
  const accepted = first.accepted === undefined ? "" : "accepted";
  const note = block(others.length > 0 ? `and ${others.length} more` : accepted, "small");
  const width = Math.max(title.width, note.width) + ICON_ROOM + 2 * PAD;
  return { ...mark, title, note, width, height: title.height + note.height + 12 };
}
