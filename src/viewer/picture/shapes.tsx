// The pieces that the picture, its legend and the saved image share.

import { PenLine } from "lucide";
import type { VNode } from "preact";
import { Icon } from "../icon.tsx";
import type { Course, Point } from "./layout.ts";
import { type TextBlock, TYPE } from "./measure.ts";
import type { Light, WireStyle } from "./scene.ts";

/** `y` is the top of the first line. */
export function Text({ of, x, y, class: name }: Point & { readonly of: TextBlock; readonly class?: string }): VNode {
  const { font, leading } = TYPE[of.type];
  return (
    <text class={name} style={{ font }}>
      {of.lines.map((line, at) => (
        <tspan key={at} x={x} y={y + (at + 0.76) * leading}>
          {line}
        </tspan>
      ))}
    </text>
  );
}

interface WireProps extends Course {
  readonly style: WireStyle;
  readonly light: Light;
  readonly title?: string;
}

export function WireShape({ path, badge, style, light, title }: WireProps): VNode {
  return (
    <g class={`wire ${style} ${light}`}>
      {title && <title>{title}</title>}
      <path class="target" d={path} />
      <path class="line" d={path} marker-end={`url(#arrow-${style === "manual" ? style : light})`} />
      {(style === "manual" || style === "uncertain") && (
        <g class="badge" transform={`translate(${badge.x} ${badge.y})`}>
          <circle r={8.5} />
          {style === "manual" ? <Icon of={PenLine} size={11} x={-5.5} y={-5.5} /> : <text y={4}>?</text>}
        </g>
      )}
    </g>
  );
}

/** A wire with a piece missing, and a slash at each loose end. */
export function BrokenWire({ path, badge }: Course): VNode {
  return (
    <g class="broken">
      <path d={path} />
      <g transform={`translate(${badge.x} ${badge.y})`}>
        <path class="hole" d="M-1.5 -9H8.5L1.5 9H-8.5Z" />
        <path d="M-1.5 -8L-8.5 8M8.5 -8L1.5 8" />
      </g>
    </g>
  );
}

export function Arrowheads(): VNode {
  return (
    <defs>
      {["plain", "lit", "dim", "manual"].map((name) => (
        <marker
          key={name}
          id={`arrow-${name}`}
          class={`arrow ${name}`}
          markerUnits="userSpaceOnUse"
          markerWidth={8}
          markerHeight={8}
          refX={7}
          refY={4}
          orient="auto"
        >
          <path d="M0 0L8 4L0 8Z" />
        </marker>
      ))}
    </defs>
  );
}

const SAMPLE: Course = { path: "M2 10H44", badge: { x: 20, y: 10 } };
export const SAMPLE_SIZE = { width: 46, height: 20 };

export const LEGEND: readonly (readonly [style: WireStyle | "gap", meaning: string])[] = [
  ["value", "Gives the value"],
  ["rows", "Filters, joins or steers"],
  ["manual", "Written by hand"],
  ["uncertain", "Uncertain"],
  ["gap", "Gap: the trail breaks"],
];

export function Sample({ style }: { readonly style: WireStyle | "gap" }): VNode {
  if (style !== "gap") return <WireShape {...SAMPLE} style={style} light="plain" />;
  return (
    <g class="warning">
      <BrokenWire {...SAMPLE} />
    </g>
  );
}
