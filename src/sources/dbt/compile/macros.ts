// The macros of a project and its packages.

import { compareText, getOrAdd } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import { blocksOf, type NamedBlock, piecesOf } from "../../../template/pieces.ts";
import { writtenCalls } from "../../../template/written-calls.ts";

export interface Macro extends NamedBlock {
  readonly package: string;
}

export class Macros {
  /** Some macro calls `config()`, so a node may be configured without saying so itself. */
  configure = false;
  private readonly packages = new Map<string, Map<string, Macro>>();
  private readonly digests = new Map<string, string>();

  /** Throws where the text's tags do not pair up. */
  add(owner: string, text: string): void {
    const macros = getOrAdd(this.packages, owner, () => new Map());
    const pieces = piecesOf(text);
    this.configure ||= writtenCalls(pieces, "config").length > 0;
    for (const block of blocksOf(pieces, "macro")) macros.set(block.name, { ...block, package: owner });
  }

  has(owner: string): boolean {
    return this.packages.has(owner);
  }

  find(owner: string, name: string): Macro | undefined {
    return this.packages.get(owner)?.get(name);
  }

  /** A digest of a package's macros, which is the same for its files and for a manifest that was made from them. */
  digestOf(owner: string): string {
    return getOrAdd(this.digests, owner, () =>
      digest(
        [...(this.packages.get(owner) ?? [])]
          .sort(([a], [b]) => compareText(a, b))
          .map(([, { head, pieces }]) => [head, ...pieces].map(({ kind, body }) => [kind, body])),
      ),
    );
  }
}
