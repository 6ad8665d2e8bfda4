// What a person wrote for other people, which may quote a command: a comment, or the details of a receipt.

import { programName, safeShell } from "./command.ts";
import { announcesSecret, HIDDEN, SECRET_WORD } from "./hidden.ts";
import { CLIENTS } from "./vocabulary.ts";

/** Among other words a credential needs no quotes: `password: x`, `the API key is x` */
const NOTED_SECRET = new RegExp(
  String.raw`((?:${SECRET_WORD}|\bapi[ -]key|\bauthorization|\bcookie(?=:)|\bx-[\w-]{0,40}(?:key|auth))\w{0,20}[ \t]{0,9}(?::|=(?!\*{3})|is\b))(?![ \t]*\*{3}).+`,
  "gi",
);
/** `scott/tiger@orcl` and `ann:password@host` */
const LOGIN = /(?<![^\s"'(])(\w+[/:])(?!\/)\S+@(?=\w)/g;
/** After one of these, a program was only mentioned: "start docker with the -v option". */
const IN_SENTENCE = /^(?:the|with|and|is|use|[a-z]+,)$/;
const FLAG = /^["'`]?--?[A-Za-z]/;

/**
 * With `oftenCommand`, text is taken for a command if it has any flag, or a program that logs in and a word after it.
 * Otherwise it needs both such a program and a flag, or a flag that announces a secret.
 */
export function safeNote(text: string, oftenCommand = false): string {
  const start = startOfCommand(text, oftenCommand) ?? text.length;
  const safe = text.slice(0, start) + safeShell(text.slice(start));
  return safe.replace(NOTED_SECRET, `$1 ${HIDDEN}`).replace(LOGIN, `$1${HIDDEN}@`);
}

function startOfCommand(text: string, oftenCommand: boolean): number | undefined {
  let client: number | undefined;
  for (const { 0: word, index } of text.matchAll(/[^\s`]+/g)) {
    if (client === undefined && CLIENTS.has(programName(word))) client = index;
    else if (IN_SENTENCE.test(word)) client = undefined;
    else if (client !== undefined && (oftenCommand || FLAG.test(word) || /^\w+\/\S/.test(word))) return client;
    else if (FLAG.test(word) && (oftenCommand || announcesSecret(word))) return index;
    else if (oftenCommand && /^[A-Z][A-Z\d]*_[A-Z\d_]+=/.test(word)) return index;
  }
  return undefined;
}
