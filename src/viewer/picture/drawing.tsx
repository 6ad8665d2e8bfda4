import { Scissors, Unlink } from "lucide";
import type { VNode } from "preact";
import type { GraphGap } from "../../model/gap.ts";
import { isCut } from "../../report/page/contents.ts";
import { Icon } from "../icon.tsx";
import { linkTo, type PageSelection } from "../selection.ts";
import { gapTone, plain } from "../words.ts";
import { type CardActions, CardShape } from "./card.tsx";
import type { Layout, PlacedBreak } from "./layout.ts";
import { ICON_ROOM, PAD } from "./measure.ts";
import { Arrowheads, BrokenWire, Text, WireShape } from "./shapes.tsx";

interface DrawingProps {
  readonly layout: Layout;
  readonly selection: PageSelection;
  readonly actions?: CardActions;
}

export function Drawing({ layout: { cards, wires, breaks }, selection, actions }: DrawingProps): VNode {
  const litLast = wires.toSorted((a, b) => Number(a.light === "lit") - Number(b.light === "lit"));
  return (
    <g class="drawing">
      <Arrowheads />
      {litLast.map((wire, at) => (
        <WireShape key={at} {...wire} />
      ))}
      {breaks.map((mark, at) => (
        <BreakShape key={at} mark={mark} selection={selection} />
      ))}
      {cards.map((card) => (
        <CardShape key={card.dataset.name} card={card} subject={selection.subject} actions={actions} />
      ))}
    </g>
  );
}

function BreakShape({ mark, selection }: { readonly mark: PlacedBreak; readonly selection: PageSelection }): VNode {
  const { x, y, width, height, title, note, gaps, light } = mark;
  const [gap] = gaps;
  const isSelected = gaps.some(({ id }: GraphGap) => id === selection.gap?.id);
  return (
    <a
      class={`break ${gapTone(gap)} ${light} ${isSelected ? "selected" : ""}`}
      href={linkTo(light === "lit" ? selection.subject : mark.at, gap)}
      aria-label={plain(`Gap: ${gap.message}`)}
    >
      <title>{plain(gap.message)}</title>
      <BrokenWire {...mark} />
      <g class="mark" transform={`translate(${x} ${y})`}>
        <rect class="halo" x={-4} y={-4} width={width + 8} height={height + 8} rx={12} />
        <rect class="body" width={width} height={height} rx={8} />
        <Icon of={isCut(gap) ? Scissors : Unlink} x={PAD} y={height / 2 - 8} />
        <Text of={title} x={PAD + ICON_ROOM} y={6} />
        <Text of={note} x={PAD + ICON_ROOM} y={6 + title.height} />
      </g>
    </a>
  );
}
