import { relative, sep } from "node:path";

/** A path as the store keeps it: from the root, with forward slashes. */
export function fromRoot(root: string, path: string): string {
  // Nearly every path is plainly under the root, and `relative` is slow over ten thousand of them.
  const isPlain = path.startsWith(root + sep) && !/[/\\](?:\.\.?|)(?:[/\\]|$)/.test(path.slice(root.length));
  return (isPlain ? path.slice(root.length + 1) : relative(root, path)).replaceAll(sep, "/") || ".";
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
