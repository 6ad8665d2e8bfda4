// Zooming and panning. The browser's own scrolling does the rest, for the keyboard and touch too.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Box, Layout, Point } from "./layout.ts";

/** A picture that would have to be smaller than `legible` to fit is scrolled instead. */
const SCALE = { least: 0.1, legible: 0.68, natural: 1.1, most: 2.5 };
const DRAG_THRESHOLD = 4;

export interface Viewport {
  readonly frame: RefObject<HTMLDivElement | null>;
  readonly scale: number;
  readonly overflows: boolean;
  zoomBy(factor: number): void;
  fit(): void;
  onWheel(event: WheelEvent): void;
  onPointerDown(event: PointerEvent): void;
}

/** `focus` is the box to keep in view. A zoom that the user chose lasts until `subject` changes. */
export function useViewport(layout: Layout, focus: Box | undefined, subject: unknown): Viewport {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const [chosen, setChosen] = useState<{ subject: unknown; scale: number }>();
  /** A point of the picture, and where in the frame it is to stay while the scale changes. */
  const pin = useRef<{ point: Point; at: Point }>(undefined);
  const fitting = Math.min(SCALE.natural, room.width / layout.width, room.height / layout.height);
  const scale = chosen && chosen.subject === subject ? chosen.scale : Math.max(SCALE.legible, fitting);

  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const measure = (): void => setRoom({ width: element.offsetWidth - 2, height: element.offsetHeight - 2 });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const centre = focus && { x: focus.x + focus.width / 2, y: focus.y + Math.min(focus.height, room.height / 2) / 2 };
    const { point, at } = pin.current ?? { point: centre, at: { x: room.width / 2, y: room.height / 2 } };
    pin.current = undefined;
    if (point) frame.current?.scrollTo(point.x * scale - at.x, point.y * scale - at.y);
  }, [layout, scale, room]);

  const zoom = (factor: number, at: Point): void => {
    const element = frame.current as HTMLDivElement;
    const [outer, inner] = [element, element.firstElementChild as Element].map((each) => each.getBoundingClientRect());
    if (!outer || !inner) return;
    const point = { x: (outer.x + at.x - inner.x) / scale, y: (outer.y + at.y - inner.y) / scale };
    pin.current = { point, at };
    setChosen({ subject, scale: Math.max(SCALE.least, Math.min(SCALE.most, scale * factor)) });
  };
  return {
    frame,
    scale,
    overflows:
      room.width > 0 &&
      scale > fitting + 0.001 &&
      (layout.width * scale > room.width || layout.height * scale > room.height),
    zoomBy: (factor) => zoom(factor, { x: room.width / 2, y: room.height / 2 }),
    fit: () => setChosen({ subject, scale: fitting }),
    onWheel(event) {
      // A pinch on a trackpad arrives as Ctrl and the wheel.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { x, y } = (frame.current as HTMLDivElement).getBoundingClientRect();
      zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 120), { x: event.clientX - x, y: event.clientY - y });
    },
    onPointerDown: (event) => drag(event, frame.current as HTMLDivElement),
  };
}

function drag(start: PointerEvent, frame: HTMLElement): void {
  const isOnScrollbar =
    start.target === frame && (start.offsetX > frame.clientWidth || start.offsetY > frame.clientHeight);
  if (start.pointerType !== "mouse" || start.button !== 0 || isOnScrollbar) return;
  const { scrollLeft, scrollTop } = frame;
  const move = ({ clientX, clientY }: PointerEvent): void => {
    const [across, down] = [clientX - start.clientX, clientY - start.clientY];
    // With the pointer captured, letting go clicks the frame and not the card that the drag began on.
    if (Math.hypot(across, down) > DRAG_THRESHOLD) frame.setPointerCapture(start.pointerId);
    if (frame.hasPointerCapture(start.pointerId)) frame.scrollTo(scrollLeft - across, scrollTop - down);
  };
  addEventListener("pointermove", move);
  addEventListener("pointerup", () => removeEventListener("pointermove", move), { once: true });
}
