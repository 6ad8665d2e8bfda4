// The page in real Chromium.

import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { test as anyTest, expect, onTestFinished } from "vitest";
import { BROWSER, launch } from "../../scripts/browser.js";

const VIEWPORT = { width: 1440, height: 900 };

let browser: ReturnType<typeof launch> | undefined;
/** A new window costs more than most tests, so the next test loads its page in one that is free. */
const freeWindows = [];

// biome-ignore lint/correctness/noEmptyPattern: vitest reads what a fixture needs from this pattern.
async function closingBrowser({}, use) {
  await use();
  if (BROWSER) await (await browser)?.close();
}

/** The files that one process runs share its browser. Under CI nothing is skipped, so with no browser these fail. */
export const test = anyTest
  .extend({ closingBrowser: [closingBrowser, { scope: "worker", auto: true }] })
  .skipIf(!BROWSER && !process.env.CI);

async function newWindow(options) {
  browser ??= launch();
  const permissions = ["clipboard-read", "clipboard-write"];
  return (await browser).newPage({ viewport: VIEWPORT, permissions, offline: true, ...options });
}

async function freeWindow(page) {
  await page.goto("about:blank");
  await page.mouse.move(0, 0);
  await page.emulateMedia({ media: null, reducedMotion: null, forcedColors: null, contrast: null });
  freeWindows.push(page);
}

/**
 * Opens what the command exports. Every test fails on an error in the page, a dialog or a request for anything else.
 * A test that changes the window for good, as with an init script or a clock, asks for its `own`. So do other options.
 */
export async function opened(made, options = {}) {
  const { args = [], fragment = "", viewport = VIEWPORT, colorScheme = "light", own = false, ...others } = options;
  expect(await made.run("export", ...args, "--format", "html", "--out", "page.html")).toMatchObject({ status: 0 });
  const url = pathToFileURL(made.path("page.html")).href;
  const isShared = !own && Object.keys(others).length === 0;
  const page = (isShared && freeWindows.pop()) || (await newWindow(others));
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.message),
    console: (message) => faults.push(message.text()),
    dialog: (dialog) => faults.push(dialog.message()),
    request: (request) => request.url().startsWith(url) || faults.push(request.url()),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  onTestFinished(async ({ task }) => {
    const isSound = task.result.state === "pass" && faults.length === 0;
    await (isShared && isSound ? freeWindow(page) : page.close());
    for (const [event, listener] of listeners) page.off(event, listener);
    expect(faults).toEqual([]);
  });
  page.setDefaultTimeout(20_000);
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  await page.goto(url + fragment);
  await page.waitForSelector("main");
  return page;
}

/** The page redraws after a click returns, so assertions on it wait. */
export function eventually(read) {
  return expect.poll(read, { timeout: 20_000, interval: 20 });
}

/** Selects a dataset or a column, and waits for its whole route. */
export async function select(page, name) {
  await page.evaluate(
    async (fragment) => {
      if (location.hash === fragment) return;
      const changed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
      location.hash = fragment;
      await changed;
      await new Promise(requestAnimationFrame);
    },
    `#${new URLSearchParams({ name })}`,
  );
  await page.waitForSelector(".verdict:not(.quiet)");
}

export function card(page, name) {
  return page.locator(`.card[data-name=${JSON.stringify(name)}]`);
}

export function drawn(page, selector = ".card") {
  return page.$$eval(selector, (cards) => cards.map(({ dataset }) => dataset.name).sort());
}

export function litColumns(page) {
  return page.$$eval(".row.lit", (rows) =>
    rows.map((row) => `${row.closest(".card").dataset.name}.${row.textContent}`).sort(),
  );
}

export async function copied(page, button) {
  await page.getByRole("button", { name: button }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Boxes that overlap, text that leaves its box, wires that run under a box, and parts wider than the window. */
export function flaws(page) {
  return page.evaluate(() => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const rectOf = (element) => element.getBoundingClientRect();
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const holds = (a, b) =>
      b.left > a.left - 1 && b.right < a.right + 1 && b.top > a.top - 1 && b.bottom < a.bottom + 1;
    const found = [];
    const boxes = all(".frame :is(.card, .mark)").map((box) => ({ box, rect: rectOf(box), name: box.textContent }));
    for (const [at, { box, rect, name }] of boxes.entries()) {
      for (const other of boxes.slice(0, at)) if (meet(rect, other.rect)) found.push(`${name} overlaps ${other.name}`);
      if (!holds(rectOf(box.ownerSVGElement), rect)) found.push(`${name} is off the picture`);
      for (const text of all("text", box).filter(({ textContent }) => textContent)) {
        const frame = text.parentNode.querySelector("rect.body") ?? text.parentNode.querySelector("rect");
        if (!holds(rectOf(frame), rectOf(text))) found.push(`${text.textContent} is cut off`);
      }
    }
    const bodies = all(".frame .body").map(rectOf);
    for (const wire of all(".frame .line")) {
      const [toScreen, length] = [wire.getScreenCTM(), wire.getTotalLength()];
      const points = Array.from({ length: 24 }, (_, at) => wire.getPointAtLength((length * at) / 24));
      const dots = points.map((point) => point.matrixTransform(toScreen)).map(({ x, y }) => new DOMRect(x, y));
      if (dots.some((dot) => bodies.some((body) => meet(body, dot))))
        found.push(`${wire.parentNode.textContent} runs under a box`);
    }
    for (const part of all("html, nav, .brand, .bar, .legend, aside"))
      if (part.scrollWidth > part.clientWidth + 1) found.push(`${part.className || part.tagName} is too wide`);
    return found;
  });
}

/** All that a reader of the file could get out of it. */
export function everythingIn(html) {
  const [, packed] = /<script id="contents"[^>]*>([^<]*)/.exec(html);
  return html.replace(packed, () => gunzipSync(Buffer.from(packed, "base64")).toString());
}
