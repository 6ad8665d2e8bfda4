import {
  Box,
  ChartColumnBig,
  Eye,
  FileText,
  type IconNode,
  Sheet,
  SquareFunction,
  SquareTerminal,
  Table2,
} from "lucide";
import { h, type VNode } from "preact";
import type { Dataset } from "../model/dataset.ts";

const KIND_ICONS = new Map<string, IconNode>(
  Object.entries({
    table: Table2,
    view: Eye,
    file: FileText,
    spreadsheet: Sheet,
    dashboard: ChartColumnBig,
    query: SquareTerminal,
    routine: SquareFunction,
  }),
);

interface Placed {
  readonly size?: number;
  readonly x?: number;
  readonly y?: number;
}

/** It works in HTML and inside the picture. */
export function Icon({ of, size = 16, x, y }: Placed & { readonly of: IconNode }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" x={x} y={y} width={size} height={size} aria-hidden="true">
      {of.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

export function KindIcon({ kind, ...placed }: Placed & { readonly kind: string }): VNode {
  return <Icon of={KIND_ICONS.get(kind) ?? Box} {...placed} />;
}

/** SQL calls a workbook a file, but people know it as a spreadsheet. */
export function lookOf({ name, kind }: Pick<Dataset, "name" | "kind">): string {
  return kind === "file" && /\.(?:xls[xmb]?|ods)$|\/spreadsheets\//i.test(name) ? "spreadsheet" : kind;
}

/** A kind is any word that a user wrote, so only known ones become a class. */
export function kindClass(kind: string): string {
  return `kind-${KIND_ICONS.has(kind) ? kind : "other"}`;
}
