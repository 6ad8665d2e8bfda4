// Reading an expression as one column times a constant.

export interface Scaling {
  readonly factor: number;
  /** How far the rounding that the expression states may move one value. */
  readonly slack: number;
  /** How much further, where the engine divides whole numbers as whole numbers. */
  readonly truncation: number;
}

/** A constant, or a multiple of the column. */
interface Term extends Scaling {
  readonly hasColumn: boolean;
  readonly mayBeWhole: boolean;
}

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|"[^"]*"|`[^`]*`|\[[^\]]*\]|[\p{L}_][\p{L}\d_$]*|::|\/\/|\S/gu;
const WHOLE_TYPE = /^(?:u?(?:tiny|small|medium|big|huge)?int(?:eger|\d*)|(?:un)?signed|long)$/;
const DECIMAL_TYPE = /^(?:(?:big)?(?:decimal|numeric)|dec|number)$/;
const EXACT = { slack: 0, truncation: 0 };

/** Undefined unless the expression only scales, rounds, casts or adds up `column`. */
export function scalingOf(expression: string, column: string): Scaling | undefined {
  const tokens: string[] = expression.toLowerCase().match(TOKEN) ?? [];
  const take = (...words: string[]): string | undefined =>
    words.includes(tokens[0] ?? "") ? tokens.shift() : undefined;

  function product(): Term | undefined {
    let left = operand();
    while (left) {
      const operator = take("*", "/", "//", "div");
      if (!operator) break;
      const right = operand();
      left = right && combined(left, operator, right);
    }
    return left;
  }

  function operand(): Term | undefined {
    const sign = take("-") ? -1 : 1;
    let term = atom();
    while (term && take("::")) term = cast(term);
    return term && { ...term, factor: sign * term.factor };
  }

  function atom(): Term | undefined {
    let word = tokens.shift() ?? "";
    if (/^\.?\d/.test(word))
      return { ...EXACT, factor: Number(word), hasColumn: false, mayBeWhole: /^\d+$/.test(word) };
    if (word === "(" || take("(")) {
      const inner = product();
      const term = inner && called(word, inner);
      return take(")") ? term : undefined;
    }
    while (take(".")) word = tokens.shift() ?? "";
    const isColumn = word.replace(/^["`[](.*).$/s, "$1") === column.toLowerCase();
    return isColumn ? { ...EXACT, factor: 1, hasColumn: true, mayBeWhole: true } : undefined;
  }

  /** What follows a call's first argument is still to be read. */
  function called(name: string, term: Term): Term | undefined {
    if (/^(?:\(|sum|total)$/.test(name)) return term;
    if (/^(?:try_|safe_)?cast$/.test(name)) return take("as") ? cast(term) : undefined;
    const second = take(",") ? product() : { factor: 0, hasColumn: false };
    if (!second || second.hasColumn) return undefined;
    if (/^(?:coalesce|ifnull|isnull|nvl)$/.test(name)) return second.factor === 0 ? term : undefined;
    if (name === "round") return rounded(term, 10 ** -second.factor / 2);
    return /^(?:floor|ceil|ceiling|trunc|truncate)$/.test(name) ? rounded(term, 10 ** -second.factor) : undefined;
  }

  function cast(term: Term): Term {
    const type = tokens.shift() ?? "";
    take("precision", "integer");
    const sizes = tokens[0] === "(" ? tokens.splice(0, tokens.indexOf(")") + 1) : [];
    if (WHOLE_TYPE.test(type)) return { ...rounded(term, 1), mayBeWhole: true };
    // With no scale given, several engines keep no decimals.
    const places = sizes[2] === "," ? Number(sizes[3]) : 0;
    return DECIMAL_TYPE.test(type) ? rounded(term, 10 ** -places / 2) : { ...term, mayBeWhole: false };
  }

  const term = product();
  return term?.hasColumn && tokens.length === 0 && Number.isFinite(1 / term.factor + term.factor) ? term : undefined;
}

function rounded(term: Term, by: number): Term {
  return { ...term, slack: term.slack + by };
}

function combined(left: Term, operator: string, right: Term): Term | undefined {
  if (right.hasColumn && (left.hasColumn || operator !== "*")) return undefined;
  const [term, constant] = right.hasColumn ? [right, left] : [left, right];
  const by = operator === "*" ? constant.factor : 1 / constant.factor;
  const mayBeWhole = left.mayBeWhole && right.mayBeWhole;
  return {
    factor: term.factor * by,
    slack: term.slack * Math.abs(by) + Number(operator === "//" || operator === "div"),
    truncation: term.truncation * Math.abs(by) + Number(operator === "/" && mayBeWhole),
    hasColumn: term.hasColumn,
    mayBeWhole,
  };
}
