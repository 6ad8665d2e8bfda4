// The picture as a PNG. It carries the verdict and the legend, since it will be seen without the page.

import { render } from "preact";
import type { PageSelection } from "../selection.ts";
import type { Banner } from "../words.ts";
import { Drawing } from "./drawing.tsx";
import type { Layout } from "./layout.ts";
import { block } from "./measure.ts";
import { LEGEND, SAMPLE_SIZE, Sample, Text } from "./shapes.tsx";

const MARGIN = 24;
const LEGEND_PITCH = 196;
/** What every browser's canvas can hold. */
const LIMIT = { side: 16_000, pixels: 16_000_000 };

export interface Poster {
  readonly layout: Layout;
  readonly selection: PageSelection;
  readonly title: string;
  readonly verdict: Banner;
  readonly evidence: string;
}

export async function saveImage({ layout, selection, title, verdict, evidence }: Poster): Promise<void> {
  const width = Math.max(layout.width, LEGEND.length * LEGEND_PITCH + 2 * MARGIN);
  const heading = block(title, "heading", width - 2 * MARGIN);
  const finding = block(`${verdict.title}: ${verdict.detail}`, "title", width - 2 * MARGIN);
  const grounds = block(evidence, "small", width - 2 * MARGIN);
  const top = MARGIN + heading.height + finding.height + 4;
  const legendTop = top + layout.height;
  const height = legendTop + SAMPLE_SIZE.height + 10 + grounds.height + MARGIN;
  const holder = document.createElement("div");
  const colorScheme = document.documentElement.style.colorScheme;
  render(
    <svg class="poster" width={width} height={height} style={{ colorScheme }}>
      <title>{title}</title>
      <style>{document.querySelector("style")?.textContent}</style>
      <rect class="ground" width={width} height={height} />
      <Text of={heading} x={MARGIN} y={MARGIN} />
      <Text of={finding} class={`finding ${verdict.tone}`} x={MARGIN} y={MARGIN + heading.height + 4} />
      <g transform={`translate(${(width - layout.width) / 2} ${top})`}>
        <Drawing layout={layout} selection={selection} />
      </g>
      {LEGEND.map(([style, meaning], at) => (
        <g key={style} transform={`translate(${MARGIN + at * LEGEND_PITCH} ${legendTop})`}>
          <Sample style={style} />
          <Text of={block(meaning, "small")} x={SAMPLE_SIZE.width + 6} y={3} />
        </g>
      ))}
      <Text of={grounds} class="faint" x={MARGIN} y={legendTop + SAMPLE_SIZE.height + 10} />
    </svg>,
    holder,
  );
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(holder.firstChild as Node))}`;
  await image.decode();
  const scale = Math.min(2, LIMIT.side / Math.max(width, height), Math.sqrt(LIMIT.pixels / (width * height)));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const download = `${title.replace(/[^\p{L}\p{N}._-]+/gu, "_").slice(-100)}.png`;
  Object.assign(document.createElement("a"), { download, href: canvas.toDataURL() }).click();
}
