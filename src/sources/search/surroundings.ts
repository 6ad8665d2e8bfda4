// Follows brackets, strings, keys and indentation, to tell what each value in a file is given to.

import { isDistinctive } from "../../model/unread-text.ts";
import { roleOfFlag, roleOfFunction, roleOfKey, type ValueRole } from "./roles.ts";
import type { SearchToken } from "./tokens.ts";

/** A pair of brackets, a string, or the lines that are indented under a key. */
interface Frame {
  readonly kind: "call" | "list" | "string" | "block";
  readonly role: ValueRole | undefined;
  /** Of the line that opened it. */
  readonly indent: number;
  key?: ValueHolder | undefined;
}

/** What the next values are given to: `name:`, `--name`, `for name in`, `echo` or `<name>`. */
interface ValueHolder {
  readonly kind: "setting" | "flag" | "loop" | "command";
  readonly role: ValueRole | undefined;
  values: number;
}

export interface Standing {
  readonly role: ValueRole | undefined;
  /** It is one of several, in a list or a loop. */
  readonly isListItem: boolean;
  /** It is a bare word in `for name in a b`. */
  readonly isLoopItem?: boolean;
}

const KEY_END = /^(?:\\?["'])?[ \t]{0,9}(?::(?![:\w/])|:=|=(?!=)|<-)/;
/** Under `tables`, these keys still give a table. */
const NAMING_KEY = /^(?:name|id|identifier|value)$/i;
/** Functions that only gather or format their arguments. */
const PASSES_ON = /(?:^|\.)(?:c|list|set|format|dedent|glue|paste0?|sprintf)$/i;

export class Surroundings {
  /** True where the last token began a new statement or setting, so that no SQL before it goes on. */
  isNewSetting = false;
  private readonly frames: Frame[] = [{ kind: "block", role: undefined, indent: -1 }];
  private previous: SearchToken | undefined;
  /** Set until a line's first token. */
  private lineStart: number | undefined = 0;
  private indent = 0;
  private isDashed = false;
  /** Where the frames of the string that is being read begin. */
  private stringAt: number | undefined;
  private readonly text: string;
  private readonly hasBareValues: boolean;

  constructor(text: string, hasBareValues: boolean) {
    this.text = text;
    this.hasBareValues = hasBareValues;
  }

  /** Gives a name's standing. It must be given every token, in order. */
  take(token: SearchToken): Standing | undefined {
    this.isNewSetting = false;
    if (this.lineStart !== undefined && token.kind !== "newline") this.startLine(token, token.start - this.lineStart);
    const standing = token.kind === "name" ? this.takeName(token) : undefined;
    if (token.kind === "sign") this.takeSign(token);
    else if (token.kind === "quote") this.openString(token);
    else if (token.kind === "unquote") [this.frames.length, this.stringAt] = [this.stringAt as number, undefined];
    else if (token.kind === "newline" && this.stringAt === undefined) this.lineStart = token.end;
    else if (token.kind === "newline") this.frame.key = undefined;
    this.previous = token;
    return standing;
  }

  private get frame(): Frame {
    return this.frames[this.frames.length - 1] as Frame;
  }

  /** The innermost frame that is not in a string. */
  private get outerFrame(): Frame {
    return this.frames[(this.stringAt ?? this.frames.length) - 1] as Frame;
  }

  private get role(): ValueRole | undefined {
    return (this.frame.key ?? this.frame).role;
  }

  private open(kind: Frame["kind"], role: ValueRole | undefined): void {
    if (this.frame.key) this.frame.key.values++;
    this.frames.push({ kind, role, indent: this.indent });
  }

  private startLine(token: SearchToken, indent: number): void {
    const { key } = this.frame;
    this.lineStart = undefined;
    this.frame.key = undefined;
    // Prose goes on from its first line. With nothing there, `summary:` has settings under it like any other key.
    if (key?.kind === "setting" && (key.role === "prose" ? key.values > 0 : key.values === 0))
      this.open("block", key.role);
    this.isDashed = token.text === "-" && this.text[token.end] === " ";
    // A bracket that never closes, as in prose, ends where the indentation does. A YAML list may be level with its key.
    const staysIfLevel = ({ kind, role }: Frame): boolean =>
      kind === "block" ? this.isDashed : role === "table" || /[\])}]/.test(token.text);
    while (indent < this.frame.indent || (indent === this.frame.indent && !staysIfLevel(this.frame))) {
      this.frames.pop();
      this.frame.key = undefined;
    }
    // In `- name: a`, the key is what the next lines are indented under.
    this.indent = indent + (this.isDashed ? 2 : 0);
    this.isNewSetting = this.hasBareValues ? KEY_END.test(this.textAfter(token)) : this.frame.kind === "block";
  }

  private textAfter({ end }: SearchToken): string {
    return this.text.slice(end, end + 12);
  }

  private takeName(token: SearchToken): Standing {
    const { role, frame } = this;
    const key = role === "prose" ? undefined : this.keyAt(token);
    if (key) {
      // A string that is only a key or a flag speaks of what follows the string.
      const isWholeString =
        /^["']/.test(this.textAfter(token)) && (key.kind === "flag" || this.previous?.kind === "quote");
      const owner = isWholeString ? this.outerFrame : frame;
      owner.key = NAMING_KEY.test(token.text) ? { ...key, role: owner.role } : key;
      // The key of `tables: { orders: … }` is a table. That of `{ total: 3 }` is more likely a column.
      const asKey = owner.role === "table" && owner.kind !== "call" ? "table" : "key";
      return { role: key.kind === "setting" && !key.role ? asKey : "label", isListItem: false };
    }
    if (frame.key && token.isValue) frame.key.values++;
    const { kind, key: outer } = this.outerFrame;
    if (frame.key?.kind === "flag" && role !== "label") frame.key = undefined;
    const isLoopItem = outer?.kind === "loop" && this.hasBareValues;
    return {
      role,
      isLoopItem,
      isListItem: outer ? outer.kind === "loop" || outer.values > 1 : kind === "list" || this.isDashed,
    };
  }

  private keyAt(token: SearchToken): ValueHolder | undefined {
    const { text, start, isValue } = token;
    const after = this.textAfter(token);
    const previous = this.previous?.text;
    if (isValue && previous === "-" && /(?:^|[\s"'])--?$/.test(this.text.slice(Math.max(0, start - 3), start)))
      return { kind: "flag", role: roleOfFlag(text, this.text.slice(Math.max(0, start - 200), start)), values: 0 };
    if (previous === "for" && after.startsWith(" in ") && this.stringAt === undefined)
      return { kind: "loop", role: roleOfKey(text), values: 0 };
    // `option("dbtable", "orders")`
    if (this.previous?.kind === "quote" && /^["'],/.test(after) && roleOfKey(text) === "table" && !isDistinctive(text))
      return { kind: "flag", role: "table", values: 0 };
    const endsSentence = isValue && after.startsWith(":") && this.previous?.kind === "name";
    if ((KEY_END.test(after) && !endsSentence) || (previous === "<" && after.startsWith(">")))
      return { kind: "setting", role: roleOfKey(text), values: 0 };
    const isEcho = this.hasBareValues && !this.frame.key && (text === "echo" || text === "printf");
    return isEcho ? { kind: "command", role: "prose", values: 0 } : undefined;
  }

  private openString({ start }: SearchToken): void {
    this.stringAt = this.frames.length;
    // `table("No orders were found")` names none.
    const isSentence = this.frame.kind === "call" && /^.\w+ /.test(this.text.slice(start, start + 40));
    this.open("string", this.role === "table" && isSentence ? undefined : this.role);
  }

  private takeSign({ text, start }: SearchToken): void {
    const { frame, previous, role } = this;
    if ("([{".includes(text)) {
      const isText = role === "prose" && (this.hasBareValues || this.stringAt !== undefined);
      const callee =
        previous?.end === start && (previous.kind === "name" || previous.text === "$") ? previous.text : "";
      if (callee === "" || PASSES_ON.test(callee) || (isText && callee !== "$")) this.open("list", role);
      else if (text === "(") this.open("call", roleOfFunction(callee));
      else this.open("list", roleOfKey(callee) === "table" ? "table" : "key");
    } else if (")]}".includes(text)) {
      if (frame.kind === "call" || frame.kind === "list") this.frames.pop();
    } else if (frame.key?.kind === "setting" && role === "prose" && this.hasBareValues && frame.kind === "block") {
      // `description: |`, or a sign in its text. Only `</` ends it.
      if (previous?.text === "<" && text === "/") frame.key = undefined;
      else if (text !== ":") frame.key.values++;
    } else if (";&|/".includes(text) ? frame.key?.values : text === "," && frame.kind !== "block" && frame.key?.values)
      frame.key = undefined;
  }
}
