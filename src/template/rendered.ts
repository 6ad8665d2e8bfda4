// A template's output, with the way back from each of its lines to a line of the file.

export interface Rendered {
  readonly text: string;
  /** For each of its lines, the line of the file. */
  readonly lines: readonly number[];
}

/** What one piece of a template printed. */
export interface Output {
  readonly text: string;
  readonly line: number;
  /** True for the text between tags, whose line breaks are the file's own. */
  readonly isVerbatim: boolean;
}

export function joinedText(outputs: readonly Output[]): string {
  return outputs.map(({ text }) => text).join("");
}

/** A line belongs to the first piece that prints on it. */
export function renderedFrom(outputs: readonly Output[], firstLine: number): Rendered {
  const lines: number[] = [];
  let row = 0;
  for (const { text, line, isVerbatim } of outputs) {
    const parts = text.split("\n");
    for (const [at, part] of parts.entries()) if (isVerbatim ? part.trim() : at === 0) lines[row + at] ??= line + at;
    row += parts.length - 1;
  }
  for (let at = 0; at <= row; at++) lines[at] ??= lines[at - 1] ?? firstLine;
  return { text: joinedText(outputs), lines };
}

/** Lines past the end of the list come from its last. */
export function lineIn({ lines }: Rendered, line: number): number {
  return lines[line - 1] ?? lines.at(-1) ?? 1;
}
