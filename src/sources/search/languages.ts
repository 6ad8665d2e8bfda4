// Which files are searched, and just enough of each language to tell its comments and strings from the rest.

import { posix } from "node:path";
import { wordSet } from "../../model/collections.ts";
import { dataFileKind, SQL_FILE } from "../../text/file-kinds.ts";

export interface Language {
  /** Matches a comment, as its first group, or a string. */
  readonly commentOrString: RegExp;
  /** True where a bare word is a value, as in YAML or a shell. In other code it is a variable. */
  readonly hasBareValues: boolean;
  readonly isSql?: true;
}

const HASH = /#(?:(?<!\S#)(?=\s|$)|(?<=^[ \t]{0,200}#)).*/;
const SLASHES = /(?<![:\w])\/\/.*/;
const DASHES = /--.*/;
/** One that never ends takes the rest of the file, as it does in its language. */
const BLOCK = /(?<![\w/*.'"])\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/;
const JINJA = /\{#[\s\S]*?(?:#\}|$(?![\s\S]))/;
const MARKUP = /<!--[\s\S]*?(?:-->|$(?![\s\S]))/;
const DOCSTRING =
  /(?=r?["']{3})(?<=(?:^(?<![\s\S])|^#.{0,200}|\):|^class \w{1,99}:|-> .{1,99}:)\s{0,99})r?(?:"""[\s\S]*?"""|'''[\s\S]*?''')/;

/** The closing quote is optional, so that a search for one is never begun again from each escaped quote. */
const ONE_LINE = /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?/;
const MANY_LINES = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^'\\]*(?:\\[\s\S][^'\\]*)*'?/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const BACKTICKS = /`[^`\\]*(?:\\[\s\S][^`\\]*)*`?/;
const VERBATIM = /@\$?"[^"]*(?:""[^"]*)*"?/;
const HEREDOC = /<<[<~-]?['"]?(?<end>[A-Z_]{2,})\b[\s\S]*?(?:^[ \t]*\k<end>\b|$(?![\s\S]))/;
/** Ruby's `:orders` is a string in all but name. */
const SYMBOL = /:(?<![\w:]:)[a-zA-Z_]\w*/;

function language(comments: readonly RegExp[], strings: readonly RegExp[], hasBareValues = false): Language {
  const either = (patterns: readonly RegExp[]): string => patterns.map(({ source }) => source).join("|") || "(?!)";
  return { commentOrString: new RegExp(`(${either(comments)})|${either(strings)}`, "gm"), hasBareValues };
}

/** For any file that no row below takes: shell, YAML, TOML, Makefiles and the like. */
const SETTINGS = language([HASH], [ONE_LINE], true);
export const SQL: Language = { ...language([DASHES, BLOCK, JINJA, HASH], [ONE_LINE], true), isSql: true };

const LANGUAGES = new Map(
  (
    [
      ["py pyi python bzl star", language([DOCSTRING, /#.*/], [TRIPLE, ONE_LINE])],
      ["jl ex exs", language([DOCSTRING, /#.*/], [TRIPLE, ONE_LINE, SYMBOL])],
      ["r", language([/#.*/], [MANY_LINES])],
      ["rb rake pl pm", language([HASH], [HEREDOC, MANY_LINES, SYMBOL])],
      ["php", language([HASH, SLASHES, BLOCK], [HEREDOC, MANY_LINES])],
      ["js mjs cjs jsx ts mts cts tsx go vue svelte", language([SLASHES, BLOCK], [BACKTICKS, ONE_LINE])],
      [
        "java scala sc kt kts groovy gradle cs fs swift dart c h cc cpp hpp",
        language([SLASHES, BLOCK], [TRIPLE, VERBATIM, ONE_LINE]),
      ],
      ["rs", language([SLASHES, BLOCK], [/"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'\\?.'/])],
      ["vb vbs bas", language([/'.*/], [/"[^"\n]*"/])],
      ["sqlx ctl cql kql prql malloy", { ...language([DASHES, SLASHES, BLOCK], [ONE_LINE], true), isSql: true }],
      ["json jsonc json5 jsonnet tf tfvars hcl prisma sas do m pq", language([HASH, SLASHES, BLOCK], [ONE_LINE], true)],
      ["xml dtsx rdl twb tds ktr kjb config csproj sqlproj", language([MARKUP], [], true)],
      ["ps1 psm1", language([/<#[\s\S]*?(?:#>|$(?![\s\S]))/, HASH], [ONE_LINE], true)],
      ["bat cmd", language([/^[ \t]*(?:@?(?:rem|REM)\b|::).*/], [], true)],
      ["ini cfg", language([HASH, /^[ \t]*;.*/], [ONE_LINE], true)],
      ["sh bash zsh ksh yaml yml toml lkml", SETTINGS],
    ] satisfies [string, Language][]
  ).flatMap(([endings, known]) => endings.split(" ").map((ending): [string, Language] => [ending, known])),
);

/** Undefined for an ending, or a notebook's name for a language, that has no row. */
export function languageNamed(name: string): Language | undefined {
  return SQL_FILE.test(`.${name}`) ? SQL : LANGUAGES.get(name.toLowerCase());
}

/** `job.py.j2` is Python. */
export function endingOf(path: string): string {
  return posix.extname(path.toLowerCase().replace(/\.(?:j2|jinja2?|tm?pl|template|erb|in)$/, "")).slice(1);
}

export function languageOf(ending: string): Language {
  return languageNamed(ending) ?? SETTINGS;
}

const NOT_CODE_ENDINGS =
  wordSet(`md markdown mdx rst adoc asciidoc org tex bib rtf html htm pdf doc docx ppt pptx odt po pot resx
  mmd dot gv puml drawio dbml css scss sass less map lock sum snap log out dat tab ttl provn diff patch svn-base pem key crt
  png jpg jpeg gif ico svg webp bmp tif tiff mp3 mp4 mov woff woff2 ttf otf eot shp shx dbf prj osm pbf gpkg topojson
  tar tgz bz2 xz zst 7z jar whl pyc class o so dll exe bin wasm pkl pickle rds rdata npy npz h5 feather dump bak`);
const NOT_CODE_NAMES =
  /^(?:(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|codeowners)|\.\w*ignore|\.git\w+|.*[-.](?:lock|shrinkwrap)\.\w+|.*[-.](?:min|bundle)\.js)$/i;
/** What a tool installs or writes. */
const NOT_OWN_FOLDERS =
  wordSet(`__pycache__ .venv venv site-packages .tox .mypy_cache .pytest_cache .ruff_cache .terraform
  .ipynb_checkpoints .next .idea bower_components dbt_packages dbt_modules dist lineage-records`);

export function isOwnFolder(path: string): boolean {
  return !NOT_OWN_FOLDERS.has(posix.basename(path));
}

/** False where its name shows it to be prose, data, a lock file or build output. */
export function mayBeCode(path: string): boolean {
  const [name, ending] = [posix.basename(path), endingOf(path)];
  if (NOT_CODE_NAMES.test(name) || NOT_CODE_ENDINGS.has(ending)) return false;
  return ending === "json" || dataFileKind(name) === undefined;
}

/** True for a text file or a Markdown page, which is code only if its text shows it. */
export function mayHoldSql(path: string): boolean {
  return /\.(?:txt|mdx?)$/i.test(path) && !NOT_CODE_NAMES.test(posix.basename(path));
}

/** One record on each line, or what dbt, OpenLineage or lineage itself writes. */
const JSON_OUTPUT =
  /^\{.*\}\r?\n\{|"(?:dbt_schema_version|schemaURL|eventTime)"\s*:|"type"\s*:\s*"FeatureCollection"|^\{\s*"(?:centre|datasets|direction|prefix|subjects|gaps)"[\s\S]*?(?:"columnsKnown"|"complete"|"severity"|"column"|prov)/;
const OPENING_LENGTH = 4000;

export function isJsonOutput(text: string): boolean {
  return JSON_OUTPUT.test(text.slice(0, OPENING_LENGTH));
}
