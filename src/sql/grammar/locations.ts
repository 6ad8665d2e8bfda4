// Where files are: strings, Snowflake stages and bare paths.

import type { Cursor } from "../cursor.ts";
import { skipItem } from "./skip.ts";

const STAGE = /@(?:"[^"]*"|\$?\{+[^{}]*\}+|[^\s;,()'"])+/y;
const LOCATION_OPTION = /^['"]?(?:uris?|path|url|filename|location|external_location)['"]?$/i;
const BARE_PATH = /(?:\$?\{+[^{}]*\}+|[^\s;,()'"])+/y;

/** `@stage/path`, or null where none comes next. */
export function parseStage(p: Cursor): string | null {
  return p.raw(STAGE);
}

export function parseLocation(p: Cursor): string {
  if (p.token.kind === "string") return p.string();
  if (p.token.kind === "quoted" || p.at(":")) {
    const colon = p.accept(":") ? ":" : "";
    return colon + p.textOf(p.advance()).replace(/^["'`]|["'`]$/g, "");
  }
  return parseStage(p) ?? p.raw(BARE_PATH) ?? p.fail("a file");
}

/** Passes an option list such as `(format = 'CSV', uris = ['gs://…'])`, and gives the file that it names. */
export function parseLocationOption(p: Cursor): string | null {
  let location: string | null = null;
  p.expect("(");
  while (!p.accept(")")) {
    const named = LOCATION_OPTION.test(p.textOf(p.token));
    skipItem(p);
    if (!named) continue;
    p.accept("=");
    const listed = p.accept("[");
    if (p.token.kind === "string") location ??= p.string();
    else location ??= "a computed path";
    if (listed) while (!p.accept("]")) skipItem(p);
  }
  return location;
}
