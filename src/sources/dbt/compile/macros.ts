// The macros of a project and its packages. Each is compiled once, when it is first called.

import { compareText, getOrAdd } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import { type Block, blocksOf, piecesOf, TemplateError } from "../../../template/pieces.ts";
import { macroTemplate, type Template } from "../../../template/template.ts";

export const CALLS_CONFIG = /\bconfig\s*\(/;

export class Macro {
  readonly package: string;
  readonly block: Block;
  private compiled: Template | undefined;

  constructor(owner: string, block: Block) {
    this.package = owner;
    this.block = block;
  }

  get template(): Template {
    try {
      this.compiled ??= macroTemplate(this.block);
      return this.compiled;
    } catch (error) {
      throw new TemplateError(`${(error as Error).message} in the macro ${this.block.name}`);
    }
  }
}

export class Macros {
  /** Some macro calls `config()`, so a node may be configured without saying so itself. */
  configure = false;
  private readonly packages = new Map<string, Map<string, Macro>>();
  private readonly digests = new Map<string, string>();

  /** Throws where the text's tags do not pair up. */
  add(owner: string, text: string): void {
    const macros = getOrAdd(this.packages, owner, () => new Map());
    this.configure ||= CALLS_CONFIG.test(text);
    for (const block of blocksOf(piecesOf(text), "macro")) macros.set(block.name, new Macro(owner, block));
  }

  get owners(): string[] {
    return [...this.packages.keys()];
  }

  has(owner: string): boolean {
    return this.packages.has(owner);
  }

  find(owner: string, name: string): Macro | undefined {
    return this.packages.get(owner)?.get(name);
  }

  /** The same for a package's files and for a manifest that was made from them. */
  digestOf(owner: string): string {
    return getOrAdd(this.digests, owner, () =>
      digest(
        [...(this.packages.get(owner) ?? [])]
          .sort(([a], [b]) => compareText(a, b))
          .map(([, { block }]) => [block.head, ...block.pieces].map(({ kind, body }) => [kind, body])),
      ),
    );
  }
}
