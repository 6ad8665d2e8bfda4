// CREATE and DROP, sent on by the kind of object.

import { wordSet } from "../../../model/collections.ts";
import { selectTable } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { newTable, type StatementNode } from "../../statements.ts";
import { skipStatement } from "../inert.ts";
import { startsAnotherStatement, startsNestedQuery } from "../keywords.ts";
import { parseTableName } from "../names.ts";
import { parseObjectType, parsePackage, parseRoutine } from "../routine/routines.ts";
import { parseJob, parseTrigger } from "../routine/triggers.ts";
import { skipIfExists, skipItem, skipOption, skipParentheses } from "../skip.ts";
import { parseSchemaMove } from "./alter.ts";
import { parseIndexOrPolicy } from "./constraints.ts";
import { parseCreateTable } from "./create-table.ts";

const MODIFIERS =
  wordSet(`OR REPLACE ALTER REFRESH TEMP TEMPORARY VOLATILE TRANSIENT GLOBAL LOCAL PRIVATE UNLOGGED EXTERNAL
  FOREIGN MATERIALIZED SECURE RECURSIVE DYNAMIC ICEBERG HYBRID VIRTUAL STREAMING LIVE INCREMENTAL MANAGED TRANSACTIONAL
  SNAPSHOT INTERACTIVE FORCE NOFORCE NO EDITIONABLE NONEDITIONABLE EDITIONING PUBLIC UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE BITMAP
  FULLTEXT SPATIAL CONSTRAINT AGGREGATE MULTISET SET WINDOW IMMUTABLE BLOCKCHAIN SHARDED DUPLICATED READ ONLY PERSISTENT
  TRUSTED PROCEDURAL DEFAULT SQL PRIMARY SELECTIVE BIGFILE SMALLFILE UNDO SHARED`);
const INERT_EVENTS = wordSet("TRIGGER SESSION NOTIFICATION");
const REMOVAL_OPTIONS =
  wordSet(`CASCADE RESTRICT CONSTRAINTS PURGE FORCE SYNC ASYNC NO DELAY PERMANENTLY ON CLUSTER RESTART
  CONTINUE IDENTITY PARTITION WITH DROP REUSE ALL STORAGE PRESERVE MATERIALIZED VIEW LOG TABLE IMMEDIATE NOWAIT FOR`);

/** Objects that hold no rows and run no SQL. One that is not listed is reported, not passed over. */
export const INERT_OBJECTS =
  wordSet(`INDEX SCHEMA DATABASE SEQUENCE TYPE DOMAIN ROLE USER GROUP LOGIN EXTENSION TABLESPACE SERVER
  WAREHOUSE STAGE FILE POLICY TAG STATISTICS COLLATION CAST OPERATOR LANGUAGE PUBLICATION SUBSCRIPTION SECRET CREDENTIAL MASTER
  CERTIFICATE SYMMETRIC ASYMMETRIC PARTITION SECURITY CATALOG VOLUME SHARE DATASHARE INTEGRATION STORAGE API NOTIFICATION NETWORK
  RESOURCE MASKING ROW PASSWORD SESSION AUTHENTICATION ACCESS DATA TEXT SEARCH VECTOR XML COLUMN CONVERSION TRANSFORM PROFILE
  DIRECTORY CONTEXT LIBRARY CAPACITY RESERVATION ASSIGNMENT NAMESPACE CONNECTION LOCATION APPLICATION ACCOUNT QUOTA SETTINGS
  WORKLOAD MESSAGE QUEUE SERVICE CONTRACT ROUTE ENDPOINT ASSEMBLY STOPLIST BLOOMFILTER RLS IDENTITY LOGFILE STREAMLIT NOTEBOOK
  AGGREGATION PROJECTION CLUSTER SYSTEM OWNED PRIVILEGES LARGE ROUTINE INSTANCE ORGANIZATION PROJECT BI_CAPACITY`);

const STORED_OBJECTS = wordSet("TABLE TABLES VIEW DICTIONARY SYNONYM STREAM MODEL");

/** Passes the words between the verb and the kind of object, and gives them. */
export function parseModifiers(p: Cursor): string[] {
  const modifiers: string[] = [];
  for (;;) {
    if (p.accept("SQL", "SECURITY") || p.accept("ALGORITHM", "=")) p.advance();
    else if (p.accept("DEFINER", "=")) {
      do skipItem(p);
      while (p.adjacent());
    } else if (MODIFIERS.has(p.key) && !(p.key === "AGGREGATE" && p.peek().key !== "FUNCTION"))
      modifiers.push(p.advance().key);
    else if (p.at("EVENT", "TABLE") || p.at("TABLE", "FUNCTION")) modifiers.push(p.advance().key);
    else return modifiers;
  }
}

export function parseCreate(p: Cursor): StatementNode {
  p.advance();
  return parseCreatedObject(p, parseModifiers(p));
}

export function parseCreatedObject(p: Cursor, modifiers: readonly string[]): StatementNode {
  if (p.at("TYPE", "BODY") || p.key === "PACKAGE") return parsePackage(p);
  if (p.key === "TYPE" && p.dialect.plsql) return parseObjectType(p);
  const isInert =
    INERT_OBJECTS.has(p.key) || p.key === "AGGREGATE" || (p.key === "EVENT" && INERT_EVENTS.has(p.peek().key));
  if (isInert || p.at("VIEW", "LOG")) return parseSchemaMove(p) ?? parseIndexOrPolicy(p) ?? skipStatement(p);
  const object = p.token;
  p.advance();
  switch (object.key) {
    case "TABLE":
    case "DICTIONARY":
    case "MODEL":
      return parseCreateTable(p, "table", modifiers);
    case "VIEW":
      return parseCreateTable(p, "view", modifiers);
    case "SYNONYM":
    case "STREAM":
      return parseStandIn(p);
    case "FUNCTION":
    case "MACRO":
      return parseRoutine(p, "function");
    case "PROCEDURE":
    case "PROC":
      return parseRoutine(p, "procedure");
    case "TRIGGER":
    case "RULE":
      return parseTrigger(p);
    case "TASK":
    case "PIPE":
    case "EVENT":
    case "ALERT":
      return parseJob(p);
    default:
      p.seek(object.start);
      return p.fail("a kind of object, such as TABLE or VIEW");
  }
}

/** A synonym or a stream shows another table's rows, as a view does. */
function parseStandIn(p: Cursor): StatementNode {
  const isStream = p.previous.key === "STREAM";
  skipIfExists(p);
  const name = parseTableName(p);
  while (!p.accept("FOR") && !p.accept("ON") && !p.accept("CLONE")) skipItem(p);
  if (p.previous.key === "ON") {
    parseModifiers(p);
    p.advance();
  }
  const view = newTable("view", name, selectTable(parseTableName(p)));
  if (isStream) view.selfFilling = true;
  skipStatement(p);
  return view;
}

export function parseDrop(p: Cursor): StatementNode {
  p.advance();
  parseModifiers(p);
  if (p.previous.key === "TABLE" || p.at("VIEW", "LOG") || !p.acceptAny(STORED_OBJECTS)) {
    if (p.atEnd()) p.fail("a kind of object");
    skipObjectKind(p);
    return skipStatement(p);
  }
  skipIfExists(p);
  const names = p.list(parseTableName);
  skipRemovalOptions(p);
  return { kind: "drop", names };
}

/** Up to and past any IF EXISTS, whose IF would start a statement in T-SQL. */
function skipObjectKind(p: Cursor): void {
  skipItem(p);
  for (let words = 0; words < 3 && !p.atEnd(); words++) {
    const testsExistence = p.at("IF", "EXISTS") && p.peek(2).key !== "(";
    if (testsExistence) skipIfExists(p);
    if (testsExistence || startsAnotherStatement(p)) return;
    skipOption(p);
  }
}

export function parseTruncate(p: Cursor): StatementNode {
  p.advance();
  p.accept("TEMPORARY");
  if (!p.accept("MATERIALIZED", "VIEW")) p.accept("TABLE");
  skipIfExists(p);
  const names = p.list(() => {
    p.accept("ONLY");
    const name = parseTableName(p);
    p.accept("*");
    return name;
  });
  const partly = p.key === "PARTITION" || p.at("WITH", "(");
  skipRemovalOptions(p);
  return { kind: "truncate", names, partly };
}

/** Only known options may follow, so that `DROP TABLE a b` cannot lose `b`. */
function skipRemovalOptions(p: Cursor): void {
  while (!startsAnotherStatement(p) && p.acceptAny(REMOVAL_OPTIONS)) {
    if (p.previous.key === "CLUSTER" || (p.previous.key === "PARTITION" && p.key !== "(")) skipItem(p);
    if (!startsNestedQuery(p)) skipParentheses(p);
  }
}
