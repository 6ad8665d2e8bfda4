import { readFileSync } from "node:fs";

/** A file of the installed package, by its path from the package's folder. */
export function packageFile(path: string): string {
  return readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
}

export const VERSION: string = JSON.parse(packageFile("package.json")).version;
