// Marks in a rendered template that say which line of the file each line came from.

/** Private-use characters around the line's number. */
export function lineMark(line: number): string {
  return `\uE000L${line}\uE001`;
}
