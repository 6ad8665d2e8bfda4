// The lexer's patterns for its rarer tokens.

export const PLACEHOLDER =
  /\{\{(?:[^{}]|\{[^{}]*\}){0,2000}\}\}|[$#]\{[^{}\n]{1,200}\}|\$\(\w+\)|\{(?!\s*(?:d|t|ts|fn|oj)\s)(?:[A-Za-z_][\w.]*(?:\[[^\]\n]{0,200}\]|\([^)\n]{0,200}\)|![rs]|:[A-Z][\w(), ]{0,200})?|\d*)\}|<%=?[^%\n]{1,200}%>|%\(\w+\)s/y;
export const INNER_PLACEHOLDER = new RegExp(PLACEHOLDER.source);
export const NUMBER = /(?:\d[\d_]*(?:\.(?!\.)[\d_]*)?|\.\d+)(?:[eE][+-]?\d+)?/y;
export const DOLLAR_TAG = /\$(?:[A-Za-z_]\w*)?\$/y;
export const STRING_PREFIX = /^(?:[BENRX]|BR|RB|N?Q|_[A-Z0-9]+)$/;
export const BRACKET_NAME = /\[[A-Za-z_#][\w $#-]*\]/y;
export const AFTER_GO = /[ \t]*(?:\d+[ \t]*)?;?[ \t]*(?:--.*)?(?:[\r\n]|$)/y;
export const BLANK_REST = /[ \t]*(?:[\r\n]|$)/y;
export const SUBSTITUTION = /&&?[A-Za-z_]\w*\.?/y;
export const CONDITIONAL_COMMENT =
  /\/\*M?!\d{0,6}(?=\s*(?:CREATE|ALGORITHM|DEFINER|VIEW|TRIGGER|EVENT|PROCEDURE|FUNCTION|DROP)\b)/iy;
export const MINUS_NEGATIVE = /--\d/y;
export const LINE_END = /[\r\n]/g;
