// The picture, with its verdict, tools and legend.

import { CircleCheck, Focus, Hourglass, type IconNode, ImageDown, Maximize, Minus, Plus, Unlink } from "lucide";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { counted, endpointName } from "../../report/text.ts";
import { Icon } from "../icon.tsx";
import type { LitRoute } from "../lit-route.ts";
import { usePage } from "../page.ts";
import type { PageSelection } from "../selection.ts";
import { evidenceText, plain, verdictOf } from "../words.ts";
import { Drawing } from "./drawing.tsx";
import { saveImage } from "./image.tsx";
import { LEGEND, SAMPLE_SIZE, Sample } from "./shapes.tsx";
import { usePicture } from "./use-picture.ts";
import { useViewport } from "./viewport.ts";

const ZOOM_STEP = 1.25;
export const VERDICT_ICONS = { good: CircleCheck, warning: Unlink, quiet: Hourglass };

export function Canvas({ selection, trace }: { selection: PageSelection; trace: LitRoute | undefined }): VNode {
  const page = usePage();
  const [hidesRest, setHidesRest] = useState(false);
  const { layout, focus, actions } = usePicture(page, selection, trace, page.isSmall && !hidesRest);
  const { frame, scale, overflows, zoomBy, fit, onWheel, onPointerDown } = useViewport(layout, focus, trace?.subject);
  const verdict = verdictOf(page, trace, new Set(layout.breaks.flatMap(({ gaps }) => gaps.map(({ id }) => id))));
  const title = plain(trace ? endpointName(trace.subject) : page.project);
  const lit = layout.cards.filter(({ light }) => light === "lit").length;
  const extent =
    trace?.isFinished && lit < trace.route.size && `Showing ${lit} of ${counted(trace.route.size, "dataset")}.`;
  const drawing = useMemo(
    () => <Drawing layout={layout} selection={selection} actions={actions} />,
    [layout, selection],
  );
  const save = (): Promise<void> =>
    saveImage({ layout, selection, title, verdict, evidence: [extent, evidenceText(page)].filter(Boolean).join(" ") });
  return (
    <section class="canvas">
      <div class="bar">
        <p class={`verdict ${verdict.tone}`} role="status">
          <Icon of={VERDICT_ICONS[verdict.tone]} />
          <span>
            <b>{verdict.title}</b> {verdict.detail}
          </span>
        </p>
        <div class="tools">
          {page.isSmall && trace && (
            <button type="button" aria-pressed={hidesRest} onClick={() => setHidesRest(!hidesRest)}>
              <Icon of={Focus} /> Only this route
            </button>
          )}
          <Tool icon={Minus} label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
          <Tool icon={Plus} label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
          {overflows ? (
            <button type="button" class="primary" title="Part of the picture is out of view" onClick={fit}>
              <Icon of={Maximize} /> Fit it all
            </button>
          ) : (
            <Tool icon={Maximize} label="Fit to the window" onClick={fit} />
          )}
          <Tool icon={ImageDown} label="Save as an image" onClick={save} />
        </div>
      </div>
      <div class="frame" ref={frame} onWheel={onWheel} onPointerDown={onPointerDown}>
        <svg
          viewBox={`0 0 ${layout.width} ${layout.height}`}
          width={layout.width * scale}
          height={layout.height * scale}
          aria-label={`Lineage of ${title}`}
        >
          {drawing}
        </svg>
      </div>
      <div class="legend">
        {LEGEND.map(([style, meaning]) => (
          <span key={style}>
            <svg {...SAMPLE_SIZE} aria-hidden="true">
              <Sample style={style} />
            </svg>
            {meaning}
          </span>
        ))}
        {extent && <span class="extent">{extent}</span>}
      </div>
    </section>
  );
}

function Tool({ icon, label, onClick }: { icon: IconNode; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="square" title={label} aria-label={label} onClick={onClick}>
      <Icon of={icon} />
    </button>
  );
}
