/** Reads tools from a file, in the shapes that servers, clients and people save them. */
import { parse as parsePath } from "node:path";
import { type ParseError, parse } from "jsonc-parser";
import { z } from "zod";
import { buildTool } from "../../catalog/build-tool.js";
import { readText } from "../../config/document.js";
import { toolId } from "../../domain/ids.js";
import { toolMetadataSchema } from "../../domain/metadata.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { protectNumbers } from "../../lib/json/exact.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { LINE_BREAK, parseJsonc } from "../../lib/json/jsonc.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

export interface Inventory {
  tools: readonly Tool[];
  /** The ids of tools that a server lists more than once. The first definition is the one in `tools`. */
  repeated: readonly string[];
  warnings: readonly string[];
}

interface Owner {
  name: string;
  description?: string | undefined;
  domain?: string | undefined;
}

const BLANK_OR_COMMENT = /^\s*(?:\/\/|$)/;
const SHAPES =
  'An inventory is a tools/list result, a list of tools, { "servers": ... } with each one\'s "tools", or a tool on each line.';

function badInventory(place: string, cause: string, hint = SHAPES): GatewayError {
  return new GatewayError("request_invalid", `${place}: ${cause}.`, { hint });
}

/** The file's one JSON value, or the value on each of its lines. */
async function readDocuments(file: string): Promise<{ place: string; value: unknown }[]> {
  const text = await readText(file).catch((error: unknown) => {
    throw badInventory(file, messageOf(error), "Name a JSON file in UTF-8.");
  });
  function read(source: string, firstLine = 1): unknown {
    parseJsonc(source, (line, cause) =>
      badInventory(`${file}, line ${firstLine + line - 1}`, `this is not valid JSON (${cause})`),
    );
    return parse(protectNumbers(source));
  }
  const lines = text
    .split(LINE_BREAK)
    .flatMap((source, at) => (BLANK_OR_COMMENT.test(source) ? [] : { source, line: at + 1 }));
  if (!lines[0]) throw badInventory(file, "the file is empty");
  const errors: ParseError[] = [];
  parse(lines[0].source, errors, { allowTrailingComma: true });
  if (lines.length === 1 || errors.length > 0) return [{ place: file, value: read(text) }];
  return lines.map(({ source, line }) => ({ place: `${file}, line ${line}`, value: read(source, line) }));
}

const linksSchema = z.object(
  toolMetadataSchema.pick({ domain: true, scopes: true, requires: true, works_with: true, conflicts_with: true }).shape,
);

/** An object on its own needs one of these: any JSON file may have a name and a description. */
const TELLING_KEYS = ["tools", "result", "jsonrpc", "server", "inputSchema", "input_schema", "parameters", "function"];

const nonBlank = (value: unknown) => (typeof value === "string" && value.trim() ? value : undefined);
const toolList = (value: JsonObject) => value.tools ?? (isJsonObject(value.result) ? value.result.tools : undefined);
const holdsTools = (value: unknown) => Array.isArray(value) || (isJsonObject(value) && toolList(value) !== undefined);

/** A list's items, or a map's with their keys as their names. */
function listItems(value: unknown, place: string): { item: unknown; key?: string; at: string }[] {
  if (Array.isArray(value)) return value.map((item, index) => ({ item, at: `${place}[${index}]` }));
  if (isJsonObject(value)) return Object.entries(value).map(([key, item]) => ({ item, key, at: `${place}.${key}` }));
  throw badInventory(place, "expected a list");
}

class Reader {
  readonly tools = new Map<string, Tool>();
  readonly repeated = new Set<string>();
  readonly warnings: string[] = [];
  /** Only the last page of a dump says whether any is missing. */
  hasMorePages = false;

  document(value: unknown, owner: Owner, place: string, isWholeFile: boolean): void {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) this.#entry(item, owner, `${place}, item ${index + 1}`);
    } else if (!isJsonObject(value)) throw badInventory(place, "expected an object or a list");
    else if (value.servers ?? value.mcpServers) {
      const key = value.servers ? "servers" : "mcpServers";
      for (const { item, key: name, at } of listItems(value[key], `${place}, ${key}`)) this.#server(item, name, at);
      if (value.tools) this.#tools(value.tools, owner, `${place}, tools`);
    } else if (!holdsTools(value) && Object.keys(value).length > 0 && Object.values(value).every(holdsTools)) {
      for (const [name, server] of Object.entries(value)) this.#server(server, name, `${place}, ${name}`);
    } else if (!isWholeFile || TELLING_KEYS.some((key) => key in value)) this.#entry(value, owner, place);
    else throw badInventory(place, "it holds no tools");
  }

  #entry(value: unknown, owner: Owner, place: string): void {
    if (isJsonObject(value) && holdsTools(value)) this.#server(value, undefined, place, owner.name);
    else if (isJsonObject(value) && value.jsonrpc) {
      // A transcript holds other messages too, and an error is the only one that matters.
      if (isJsonObject(value.error))
        this.warnings.push(`${place}: the server answered with an error: ${value.error.message}`);
    } else this.#tool(value, undefined, owner, place);
  }

  #server(value: unknown, key: string | undefined, place: string, fallback?: string): void {
    const server = isJsonObject(value) ? value : { tools: value };
    const name = key ?? nonBlank(server.name) ?? nonBlank(server.server) ?? fallback;
    if (!name) throw badInventory(place, 'this server has no "name"');
    // In a client's config, `tools` is a list of the names to allow.
    const isDefinitions = (list: unknown) => isJsonObject(list) || (Array.isArray(list) && !nonBlank(list[0]));
    if ((server.command ?? server.url) && !isDefinitions(toolList(server))) {
      throw badInventory(
        place,
        "this is a server to launch, with no list of tools",
        "To audit a config's servers, pass it as --config.",
      );
    }
    this.hasMorePages = Boolean((isJsonObject(server.result) ? server.result : server).nextCursor);
    const owner = { name, description: nonBlank(server.description), domain: nonBlank(server.domain) };
    this.#tools(toolList(server), owner, `${place}, tools`);
  }

  #tools(list: unknown, owner: Owner, place: string): void {
    for (const { item, key, at } of listItems(list, place)) this.#tool(item, key, owner, at);
  }

  #tool(value: unknown, key: string | undefined, listedBy: Owner, place: string): void {
    if (!isJsonObject(value)) throw badInventory(place, 'expected a tool: an object with a "name"');
    // OpenAI's and Anthropic's forms of a tool differ from MCP's only in where the schema stands.
    const { server, serverDescription, parameters, input_schema, metadata, ...rest } = isJsonObject(value.function)
      ? value.function
      : value;
    const name = nonBlank(rest.name) ?? key;
    if (!name) throw badInventory(place, 'expected a tool, but it has no "name"');
    const links = linksSchema.safeParse({ ...rest, ...(isJsonObject(metadata) && metadata) });
    if (!links.success) {
      const keys = new Set(links.error.issues.map(({ path }) => path[0]));
      this.warnings.push(`${place}: the links of "${name}" are left out, as ${[...keys].join(" and ")} is malformed.`);
    }
    const owner = {
      ...listedBy,
      name: nonBlank(server) ?? listedBy.name,
      description: nonBlank(serverDescription) ?? listedBy.description,
    };
    const id = toolId(owner.name, name);
    const definition = { ...rest, name, inputSchema: rest.inputSchema ?? input_schema ?? parameters ?? null };
    const listed = { definition, fingerprint: fingerprintJson(definition) };
    if (this.tools.has(id)) this.repeated.add(id);
    else this.tools.set(id, buildTool(owner, listed, { changedAt: 0, metadata: links.data }));
  }
}

/** Tools that name no server belong to one that is named after the file. */
export async function readInventory(file: string): Promise<Inventory> {
  const reader = new Reader();
  const documents = await readDocuments(file);
  const owner = { name: parsePath(file).name };
  for (const { place, value } of documents) reader.document(value, owner, place, documents.length === 1);
  const { tools, repeated, warnings } = reader;
  if (tools.size === 0) throw badInventory(file, "it holds no tools", warnings[0]);
  if (reader.hasMorePages) warnings.push(`${file}: it has a nextCursor, so the server has more tools than these.`);
  return { tools: [...tools.values()], repeated: [...repeated], warnings };
}
