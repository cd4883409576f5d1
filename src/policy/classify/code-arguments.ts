/** The arguments in which a tool takes a statement, a script or a command. */

import { SAFETY_CLASSES, type SafetyClass } from "../../domain/safety-class.js";
import type { Tool, ToolDefinition } from "../../domain/tool.js";
import { asArray, asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { classesOfStatement } from "./statements.js";
import { findActions, splitName } from "./words.js";

/** A `query` may be a statement or a phrase, and only its value can tell. */
export type CodeKind = "statement" | "query" | "script";

const MAX_DEPTH = 6;
const LANGUAGE = "(?:my|postgre|ms|t-?|no)?sql|cypher|graphql|sparql|gremlin";
const ENGINE =
  /sql|cypher|sparql|postgres|mongo|redis|oracle|cassandra|mariadb|duckdb|bigquery|snowflake|clickhouse|redshift|athena|trino|neo4j|database|\bdb\b/i;
/** Most arguments are passed over on this one test, since every start classes every tool. */
const WORTH_A_LOOK =
  /sql|cypher|graphql|sparql|gremlin|ddl|dml|statement|stmt|quer|(?<!de|tran|sub)script|command|cmd|code|snippet|expr|argv|python|^(?:q|js|text|input)$/i;
const STATEMENT_KEY =
  /\b(?:sqls?|cypher|sparql|gremlin|ddl|dml)(?: (?:query|queries|text|string|code|script|commands?|statements?))?$/;
const STATEMENT_TEXT = new RegExp(
  `\\b(?:${LANGUAGE}|select)\\b(?:(?: \\w+)? (?:quer|statement|command|script)| string| to (?:run|exec))|^(?:the |raw )?sql\\W*$`,
  "i",
);
const QUERY_KEY = /(?:^q|\b(?:query|queries|statements?|stmts?))(?: (?:text|string|str))?$/;
const SCRIPT_KEY =
  /\b(?:scripts?|commands?|cmds?|argv|javascript|js|python)(?: (?:line|text|string|body|content|source|code))?$/;
const SCRIPT_TEXT =
  /\b(?:code|script|command(?: line)?) to (?:be )?(?:run|execute|eval)|\b(?:shell|bash) command|\b(?:(?:java|type)script|js|python|ruby|lua|(?:power)?shell|bash) (?:code|snippet|expression|function)/i;
/** These keys say nothing by themselves, so the tool's name and description decide. */
const VAGUE_KEY = /^(?:text|input|code|snippet|expr|expression)$/;
/** Also a phrase, so it counts as SQL only in an argument that is run. */
const BARE_TRUNCATE = /(?:^|;)\s*truncate\s/i;

const opening = (text: unknown) => (typeof text === "string" ? text.slice(0, 200) : "");

function kindOf(key: string, schema: JsonObject, tool: ToolDefinition): CodeKind | undefined {
  const about = opening(schema.description);
  if (!WORTH_A_LOOK.test(key) && !WORTH_A_LOOK.test(about)) return undefined;
  const { type, enum: choices } = schema.type === "array" ? asObject(schema.items) : schema;
  if (choices || "const" in schema || ["boolean", "integer", "number"].includes(String(type))) return undefined;

  const name = splitName(key).join(" ");
  // "Values for the SQL query" only mentions one.
  const [subject = ""] = about.split(/\b(?:for|in|of|from|into|about)\b|\. /);
  if (STATEMENT_KEY.test(name) || STATEMENT_TEXT.test(subject)) return "statement";
  if (SCRIPT_KEY.test(name) || SCRIPT_TEXT.test(subject)) return "script";
  const isVague = VAGUE_KEY.test(name);
  if (isVague && name !== "text" && SCRIPT_TEXT.test(opening(tool.description))) return "script";
  if (!(isVague || QUERY_KEY.test(name)) || type === "object") return undefined;
  if (/statement|stmt/.test(name)) return "statement";
  const words = splitName(tool.name);
  if (!isVague && STATEMENT_TEXT.test(opening(tool.description)) && !words.includes("docs")) return "statement";
  const [action] = findActions(words);
  if (words.includes("search") || action?.verb === "find" || /search|keyword|natural/i.test(about)) return undefined;
  const saysItRuns = words.some((word) => /^(query|run|exec|execute)$/.test(word));
  const namesEngine = ENGINE.test(`${words.join(" ")} ${opening(tool.description)} ${about}`);
  if (isVague) return saysItRuns && namesEngine ? "statement" : undefined;
  if (namesEngine && (saysItRuns || !action)) return "statement";
  // `query_data` runs its query in a language that it doesn't name.
  return action?.verb === "query" && !words.includes("docs") ? "script" : "query";
}

/** By key, at any depth. */
export function codeArguments(tool: ToolDefinition): Map<string, CodeKind> {
  const kinds = new Map<string, CodeKind>();
  function visit(schema: unknown, depth: number): void {
    if (!isJsonObject(schema) || depth > MAX_DEPTH) return;
    const properties = asObject(schema.properties);
    for (const key in properties) {
      const kind = kindOf(key, asObject(properties[key]), tool);
      if (kind && kinds.get(key) !== "statement") kinds.set(key, kind);
      visit(properties[key], depth + 1);
    }
    visit(schema.items, depth + 1);
    for (const part of asArray(schema.anyOf ?? schema.oneOf ?? schema.allOf)) visit(part, depth + 1);
    const named = asObject(schema.$defs ?? schema.definitions);
    for (const key in named) visit(named[key], depth + 1);
  }
  visit(tool.inputSchema, 0);
  return kinds;
}

const kindsByTool = new WeakMap<Tool, Map<string, CodeKind>>();

/** The tool in each class above its own that a call's statements reach, lowest first. */
export function escalatedTools(tool: Tool, args: JsonObject): Tool[] {
  if (tool.safety === "destructive") return [];
  const kinds =
    kindsByTool.get(tool) ??
    // A schema may leave its keys undeclared.
    new Map<string, CodeKind>([
      ["sql", "statement"],
      ["statement", "query"],
      ...codeArguments(tool.definition),
      ...codeArguments({ ...tool.definition, inputSchema: tool.metadata.inputSchema }),
    ]);
  kindsByTool.set(tool, kinds);

  const found = new Set<SafetyClass>();
  function visit(value: unknown, kind: CodeKind | undefined, depth: number): void {
    if (depth > 2 * MAX_DEPTH) return;
    if (Array.isArray(value)) for (const item of value) visit(item, kind, depth + 1);
    else if (isJsonObject(value)) for (const key in value) visit(value[key], kinds.get(key), depth + 1);
    else if (kind && typeof value === "string") {
      const isKnown = kind === "statement" || (kind === "script" && BARE_TRUNCATE.test(value));
      for (const safety of classesOfStatement(value, isKnown)) found.add(safety);
    }
  }
  visit(args, undefined, 0);
  const higher = SAFETY_CLASSES.slice(SAFETY_CLASSES.indexOf(tool.safety) + 1).filter((safety) => found.has(safety));
  return higher.map((safety) => ({ ...tool, safety, raisedFrom: tool.safety }));
}
