import { readFileSync } from "node:fs";

/** A file of the installed package, by its path from the package's folder. */
export function packageUrl(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}

export function packageFile(path: string): string {
  return readFileSync(packageUrl(path), "utf8");
}

export const VERSION: string = JSON.parse(packageFile("package.json")).version;
