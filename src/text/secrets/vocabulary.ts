// The words of a command line that are known to be harmless. A word's form cannot tell `migrate` from a password.

import { wordSet } from "../../model/collections.ts";

/** They take no credential, so all of their plain arguments are kept. */
export const FILE_TOOLS = wordSet(`cat zcat gzcat gzip gunzip pigz unpigz bzip2 bunzip2 bzcat xz unxz xzcat zstd unzstd
  zstdcat lz4 tar head tail cut sort uniq wc split paste tee iconv dos2unix ls cp mv rm mkdir cd touch dir`);

/** They log in somewhere, so text that holds one is read as a command. */
export const CLIENTS = wordSet(`curl wget psql pg_dump pg_restore mysql mysqldump mysqladmin mysqlimport mariadb
  mariadb-dump sqlcmd osql isql bcp sqlplus sqlldr expdp impdp snowsql beeline sqoop clickhouse-client cqlsh mongo mongosh
  mongoexport mongoimport mongodump mongorestore redis-cli ssh sshpass scp sftp ftp lftp rsync smbclient ldapsearch aws az
  azcopy gcloud gsutil bq s3cmd rclone openssl gpg zip unzip 7z docker kubectl powershell pwsh db2 bteq vsql nzsql hdbsql influx cypher-shell
  impala-shell trino dtexec sqlpackage`);

/** The word after their `-c` is a command line. */
export const SHELLS = wordSet("sh bash dash zsh ksh");

/** They take `NAME=value`. */
export const VARIABLE_SETTERS = wordSet("env export set sudo make");

const OTHER_PROGRAMS = wordSet(`python python3 node ruby perl java rscript npm npx uv poetry pipenv conda git dbt duckdb
  sqlite3 spark-submit hadoop hdfs jupyter papermill echo printf grep sed awk jq xargs time timeout nice nohup`);

/** A subcommand may be one of these alone, or before its object: `load`, `load-orders`. */
export const VERBS =
  wordSet(`add aggregate analyze apply archive backfill backup build check clean clone compile compute
  convert copy create debug dedupe delete deploy describe download dump exec execute export extract fetch filter generate
  get import ingest init insert install join list load merge migrate parse predict prepare process publish pull push put
  query refresh render report restore run scan score seed select send show snapshot start stop submit summarize sync train
  transform unload update upgrade upload validate verify`);

export const OTHER_SUBCOMMANDS =
  wordSet(`all athena batch blob compose dags data db deps dfs docs e freshness fs glue job jobs
  nbconvert pipeline redshift s3 s3api source sql storage table tables tasks test x`);

/** Subcommands whose argument may be a credential, even where it reads like another subcommand. */
export const LOGIN_SUBCOMMANDS = wordSet("auth config configure connect login");

/** Flags of several letters after one dash, which would otherwise be read as `-j` with the value `ar`. */
export const ONE_DASH_FLAGS = wordSet("jar cp classpath in out name type file command");

/** For a program, its one-letter flags that take no value and so may be joined: `curl -sSL`. */
export const JOINED_FLAGS: ReadonlyMap<string, RegExp> = new Map([
  ["curl", /^-[sSLfkOgGiIv]+o?$/],
  ["wget", /^-[qcN]*O-?$/],
  ["psql", /^-[AtXq]+[cf]?$/],
  ["7z", /^-s[io]$/],
  ["unzip", /^-[pqco]+$/],
  ...[...SHELLS].map((shell): [string, RegExp] => [shell, /^-[euxl]+c?$/]),
]);

/** Long flags that are kept even where a password could stand, as in `mysql -p --batch`. */
export const COMMON_FLAGS = wordSet(`batch config database date dbname debug dry-run execute file force format help host
  in input limit out output password port quiet select silent table target url user username verbose version`);

export function isKnownProgram(name: string): boolean {
  return [FILE_TOOLS, CLIENTS, SHELLS, VARIABLE_SETTERS, OTHER_PROGRAMS].some((programs) => programs.has(name));
}
