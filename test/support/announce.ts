// Says, below the results, what could not be tested here.

import { BROWSER, NO_BROWSER } from "../../scripts/browser.js";

export function teardown() {
  if (!BROWSER && !process.env.CI) console.warn(`The page's tests in a browser are skipped. ${NO_BROWSER}`);
}
