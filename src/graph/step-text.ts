// The SQL that a step's result depends on, cut from the lines of its file.

import { tokensOf } from "../model/sql-text.ts";

const STATEMENT = /(?:--.*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|[^;])+/g;
const SETS_VARIABLE = /^[ \t]*(?:declare|set|\\set|define)[ \t]+@*(\w+)[^;\n]*/gim;
const WRITES = /^(?:create|alter|insert)(?: \w+){0,4}? (table|view|into|function) (?:if not exists )?(?:\S+ \. )*(\S+)/;

/**
 * `first` and `last` are lines, counted from 1. Another statement on one of them is left out where it writes what
 * `isOther` knows.
 */
export function stepText(
  lines: readonly string[],
  first: number,
  last: number,
  isOther: (word: string) => boolean,
): string {
  const own = (
    lines
      .slice(first - 1, last)
      .join("\n")
      .match(STATEMENT) ?? []
  ).filter((statement, _, all) => {
    const [, object, word] = (all.length > 1 && WRITES.exec(tokensOf(statement).join(" "))) || [];
    return word === undefined || !(object === "function" || isOther(word));
  });
  return own.join(";").replace(/\b(create)\s+or\s+(?:replace|alter)\b|\bif\s+not\s+exists\b/gi, "$1");
}

export interface Setting {
  readonly variable: string;
  readonly line: number;
  readonly sql: string;
}

/** Last first. */
export function settingsIn(lines: readonly string[]): Setting[] {
  return lines
    .flatMap((text, at) =>
      [...text.matchAll(SETS_VARIABLE)].map(([sql, name = ""]) => ({
        variable: name.toLowerCase(),
        line: at + 1,
        sql,
      })),
    )
    .reverse();
}

/** Puts before a statement those that set the variables that it uses, and theirs. */
export function withSettings(sql: string, line: number, settings: readonly Setting[]): string {
  if (settings.length === 0) return sql;
  const used = new Set(tokensOf(sql));
  const needed = settings.filter((setting) => {
    if (setting.line >= line || !used.has(setting.variable)) return false;
    for (const token of tokensOf(setting.sql)) used.add(token);
    return true;
  });
  return [...needed.map((setting) => setting.sql).reverse(), sql].join(";\n");
}
