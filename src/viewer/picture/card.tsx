import { ChevronDown, ChevronLeft, ChevronRight, ChevronUp, RefreshCw, Unlink } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import type { Endpoint } from "../../model/edge.ts";
import { counted } from "../../report/text.ts";
import { Icon, KindIcon, kindClass, lookOf } from "../icon.tsx";
import { linkTo } from "../selection.ts";
import { plain } from "../words.ts";
import type { PlacedCard } from "./layout.ts";
import { FOOTER_HEIGHT, HANDLE_HEIGHT, ICON_ROOM, PAD } from "./measure.ts";
import { type Handle, handfulOf } from "./neighbourhood.ts";
import { Text } from "./shapes.tsx";

export interface CardActions {
  toggleColumns(card: PlacedCard): void;
  extend(card: PlacedCard, handle: Handle): void;
}

interface CardProps {
  readonly card: PlacedCard;
  readonly subject: Endpoint | undefined;
  readonly actions: CardActions | undefined;
}

export function CardShape({ card, subject, actions }: CardProps): VNode {
  const { dataset, width, height, headerHeight, place, rows, hiddenColumns } = card;
  const [{ name }, kind] = [dataset, lookOf(dataset)];
  const isSelected = subject?.dataset === name;
  const [outline, clip] = [outlineOf(card), { clipPath: `path("${outlineOf(card)}") view-box` }];
  const footerTop = height - FOOTER_HEIGHT;
  const canToggle = hiddenColumns > 0 || rows.some(({ light }) => light !== "lit");
  return (
    <g
      class={`card ${kindClass(kind)} ${card.light} ${isSelected ? "selected" : ""}`}
      transform={`translate(${card.x} ${card.y})`}
      data-name={name}
    >
      <path class="body" d={outline} />
      <a class="head" href={linkTo(name)} aria-label={plain(`${name}, ${kind}`)}>
        <rect width={width} height={headerHeight} style={clip} />
        <KindIcon kind={kind} x={PAD} y={headerHeight / 2 - 8} />
        <Text of={place} class="faint" x={PAD + ICON_ROOM} y={7} />
        <Text of={card.title} x={PAD + ICON_ROOM} y={7 + place.height} />
        <Text of={card.byHand} class="by-person" x={PAD + ICON_ROOM} y={7 + place.height + card.title.height} />
      </a>
      {rows.map(({ column, light, text, top, height: rowHeight }) => (
        <a
          key={column}
          class={`row ${light} ${isSelected && subject.column === column ? "selected" : ""}`}
          href={linkTo({ dataset: name, column })}
        >
          <rect y={top} width={width} height={rowHeight} />
          <Text of={text} x={PAD} y={top + 3.5} />
        </a>
      ))}
      <Button
        class="foot"
        label={`${hiddenColumns > 0 ? "Show" : "Hide"} columns of ${name}`}
        onPress={canToggle ? () => actions?.toggleColumns(card) : undefined}
      >
        <rect y={footerTop} width={width} height={FOOTER_HEIGHT} style={clip} />
        <Text of={card.footer} class="faint" x={PAD} y={footerTop + 4.5} />
        {canToggle && (
          <Icon of={hiddenColumns > 0 ? ChevronDown : ChevronUp} size={13} x={width - 20} y={footerTop + 5} />
        )}
        {card.readsItself && (
          <g>
            <title>It also reads itself</title>
            <Icon of={RefreshCw} size={11} x={width - 35} y={footerTop + 6} />
          </g>
        )}
      </Button>
      <path class="outline" d={outline + ornamentOf(card)} />
      {card.handles.map((handle) => {
        const isLeft = handle.side === "upstream";
        const [x, y] = [isLeft ? -6 : width + 6 - handle.width, height - 3];
        const [count, shown] = [handle.hidden.length, handfulOf(handle.hidden.length)];
        return (
          <Button
            key={handle.side}
            class={`handle ${handle.isOnRoute ? "lit" : ""} ${handle.hidesGap ? "warning" : ""}`}
            label={`Show ${shown < count ? `${shown} of ` : ""}${counted(count, "more dataset")} ${handle.side} of ${name}${handle.hidesGap ? ". A gap lies that way" : ""}`}
            onPress={() => actions?.extend(card, handle)}
          >
            <rect x={x} y={y} width={handle.width} height={HANDLE_HEIGHT} rx={HANDLE_HEIGHT / 2} />
            <Icon
              of={handle.hidesGap ? Unlink : isLeft ? ChevronLeft : ChevronRight}
              size={12}
              x={x + (isLeft ? 6 : handle.width - 18)}
              y={y + 4}
            />
            <Text of={handle.text} x={x + (isLeft ? 20 : 9)} y={y + 3.3} />
          </Button>
        );
      })}
    </g>
  );
}

const FOLD = 12;

function isPaper(kind: string): boolean {
  return kind === "file" || kind === "spreadsheet";
}

/** Tables are square, views are round, and what lives outside the warehouse is a sheet of paper. */
function outlineOf({ dataset: { kind }, width, height }: PlacedCard): string {
  if (isPaper(kind)) return `M0 0H${width - FOLD}L${width} ${FOLD}V${height}H0Z`;
  const r = kind === "view" ? 14 : kind === "table" ? 4 : 8;
  const corner = (x: number, y: number): string => `A${r} ${r} 0 0 1 ${x} ${y}`;
  return `M${r} 0H${width - r}${corner(width, r)}V${height - r}${corner(width - r, height)}H${r}${corner(0, height - r)}V${r}${corner(r, 0)}Z`;
}

/** The paper's folded corner, or a screen's stand. */
function ornamentOf({ dataset: { kind }, width, height }: PlacedCard): string {
  if (kind === "dashboard") return `M${width / 2} ${height}v6m-14 0h28`;
  return isPaper(kind) ? `M${width - FOLD} 0V${FOLD}H${width}` : "";
}

interface ButtonProps {
  readonly class: string;
  readonly label: string;
  readonly onPress: (() => void) | undefined;
  readonly children: ComponentChildren;
}

function Button({ class: name, label, onPress, children }: ButtonProps): VNode {
  if (!onPress) return <g class={name}>{children}</g>;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onPress();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g class={name} role="button" tabindex={0} aria-label={plain(label)} onClick={onPress} onKeyDown={onKeyDown}>
      <title>{plain(label)}</title>
      {children}
    </g>
  );
}
