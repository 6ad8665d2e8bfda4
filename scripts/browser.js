// The browser that the page's tests, benchmark and screenshot use. Nothing is downloaded.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const USUAL_PLACES = [
  ...NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))),
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

export const BROWSER = (process.env.CHROMIUM ? [process.env.CHROMIUM] : USUAL_PLACES).find((path) => existsSync(path));
export const NO_BROWSER = "Chromium was not found. Install it, or set CHROMIUM to its path.";

export async function launch() {
  if (!BROWSER) throw new Error(NO_BROWSER);
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: BROWSER });
}
