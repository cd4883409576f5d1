/** Finds the tools in a file or a request's body, whatever wraps them. */

import { stringifyJson } from "../../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { LIMITS, overSize } from "../../../lib/limits.js";
import { invalidRequest, toolDocumentSchema } from "../tools/document.js";
import { errorAtLine, type FileFormat, type Parsed } from "./file-format.js";
import { isEventStream, readJson } from "./json.js";
import { hasSchema } from "./vendor-shapes.js";

const STARTS_AS_JSON = /^\s*(?:[[{]|\/[/*])/;

function decode(bytes: Uint8Array): string {
  if (bytes.length > LIMITS.requestBytes) {
    throw invalidRequest(`The text is ${overSize(LIMITS.requestBytes)}.`, "Import less at a time.");
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalidRequest("The text is not UTF-8.", "Save it as UTF-8.");
  }
}

/** With no `format`, the text's start decides. JSON and JSON Lines are read alike. */
export async function readValues(bytes: Uint8Array, format?: FileFormat): Promise<Parsed> {
  const text = decode(bytes);
  const isJson = format ? format !== "yaml" : STARTS_AS_JSON.test(text) || isEventStream(text);
  return isJson ? readJson(text) : (await import("./yaml.js")).readYaml(text);
}

/** The text of a file of tools, a tool a piece, so that a large one can be sent as it is written. */
export async function* writeTools(tools: readonly object[], format: FileFormat): AsyncGenerator<string> {
  const indented = (text: string, spaces: string) => text.replace(/(^|\n)(?=[^\n])/g, `$1${spaces}`);
  if (format === "jsonl") for (const tool of tools) yield `${stringifyJson(tool)}\n`;
  else if (format === "yaml") {
    const { writeYaml } = await import("./yaml.js");
    yield tools.length > 0 ? "tools:\n" : "tools: []\n";
    // After a text that ends in blank lines, the writer marks the end of the document.
    for (const tool of tools) yield indented(writeYaml([tool]).replace(/\n\.\.\.\n$/, "\n"), "  ");
  } else {
    yield '{\n  "tools": [';
    for (const [at, tool] of tools.entries()) yield `${at > 0 ? "," : ""}\n${indented(stringifyJson(tool, 2), "    ")}`;
    yield "\n  ]\n}\n";
  }
}

export interface Row {
  value: unknown;
  line: number;
  /** What its list says of all its tools. */
  shared?: JsonObject;
}

export interface ToolFile {
  rows: Row[];
  /** Whether it is one tool, and not a list of them. */
  single: boolean;
  warnings: string[];
}

/** What lists from MCP, its SDKs and this API carry beside their tools. */
const LIST_KEYS = /^(?:_?meta|result_?type|ttl_?ms|cache_?scope|total|pending_servers|\$schema)$/i;

/** A key that was meant for every tool must not be dropped in silence. A mapping may be there for its YAML anchor. */
function refuseUnknownKeys(others: JsonObject, line: number): void {
  // A saved request to a model has many keys, none of them about its tools.
  if ("model" in others) return;
  for (const [key, value] of Object.entries(others)) {
    if (LIST_KEYS.test(key) || (isJsonObject(value) && !Object.hasOwn(toolDocumentSchema.shape, key))) continue;
    throw errorAtLine(line, `${key}: unknown key beside "tools"`, "Give each tool its own fields.");
  }
}

export const noToolsError = () =>
  invalidRequest("There are no tools in it.", 'Give a tool, a list of them, { "tools": [...] }, or one on each line.');

export async function readToolFile(bytes: Uint8Array, format?: FileFormat): Promise<ToolFile> {
  const { values, lines } = await readValues(bytes, format);
  const rows: Row[] = [];
  let [hasList, hasMorePages] = [false, false];

  function addList(list: unknown, line: number, shared?: JsonObject): void {
    if (!Array.isArray(list)) throw errorAtLine(lines.get(list) ?? line, "the tools must be a list");
    hasList = true;
    for (const value of list) rows.push({ value, line: lines.get(value) ?? lines.get(list) ?? line, shared });
  }

  function addValue(value: unknown, line: number): void {
    if (Array.isArray(value)) addList(value, line);
    else if (!isJsonObject(value) || hasSchema(value)) rows.push({ value, line });
    else if (("openapi" in value || "swagger" in value) && "paths" in value) {
      throw invalidRequest(
        "This is an OpenAPI description, not a list of tools.",
        'Give it as the "spec" of a server whose "type" is "openapi", in the config or a registration.',
      );
    } else if ("tools" in value || "functions" in value) {
      const { tools, functions, server, serverDescription, nextCursor, next_cursor, ...others } = value;
      refuseUnknownKeys(others, line);
      hasMorePages = Boolean(nextCursor ?? next_cursor);
      addList(tools ?? functions, line, { server, serverDescription });
    } else if (isJsonObject(value.result) && "tools" in value.result) addValue(value.result, line);
    else if (!value.jsonrpc) rows.push({ value, line });
    // Of the other messages in a transcript, only an error matters: the list may be incomplete.
    else if (isJsonObject(value.error)) {
      throw errorAtLine(line, "this is a server's error, not its tools", "List them again, and save that reply.");
    }
  }

  for (const { value, line } of values) addValue(value, line);
  if (rows.length === 0 && !hasList) throw noToolsError();
  return {
    rows,
    single: format !== "jsonl" && values.length === 1 && rows[0]?.value === values[0]?.value,
    warnings: hasMorePages ? ["The list ends with a cursor, so its server has more tools than these."] : [],
  };
}
