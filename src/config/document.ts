/** Parses a config file, JSON with comments, TOML or YAML, and keeps the line of each key for error messages. */

import { extname } from "node:path";
import { findNodeAtLocation, type Node } from "jsonc-parser";
import type { z } from "zod";
import { groupBy } from "../lib/collections.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { LINE_BREAK, lineAt, parseIfPlain, parseJsonc } from "../lib/json/jsonc.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { readBytes } from "./inputs.js";
import { describeIssue, PARSED_ONCE } from "./problems.js";

export type KeyPath = readonly PropertyKey[];

/** A config as it was written, before any key is understood. */
export interface ConfigDocument {
  root: JsonObject;
  /** Gives the file and, if known, the line of a key, to start an error message with. */
  locate(path: KeyPath): string;
  /** Keys that one object holds more than once. `root` has the last of each. */
  repeats: KeyPath[];
}

/**
 * The values under these keys reach a server as text, so a number keeps its spelling: `3.10`, or an id of 19 digits.
 */
const TEXT_HOLDERS = new Set<unknown>(["args", "env", "headers"]);

const MAX_VALUES_FROM_ALIASES = 2_000;

export function invalidConfig(place: string, cause: string, hint = "Mend it and try again."): GatewayError {
  return new GatewayError("config_invalid", `${place}: ${cause}.`, { hint });
}

/** Parses one part of a document, which may be absent. A fault in it stops the load. */
export function parseAt<Schema extends z.ZodType>(
  { root, locate }: ConfigDocument,
  path: KeyPath,
  schema: Schema,
): z.output<Schema> {
  const value = path.reduce<unknown>((holder, key) => Reflect.get(Object(holder), key), root);
  const result = schema.safeParse(value ?? {}, PARSED_ONCE);
  if (result.success) return result.data;
  const [issue] = result.error.issues as [z.core.$ZodIssue];
  const whole = [...path, ...issue.path];
  throw invalidConfig(locate(whole), describeIssue({ ...issue, path: whole }));
}

export function inlineDocument(root: unknown): ConfigDocument {
  const place = "The inline config";
  if (!isJsonObject(root)) throw invalidConfig(place, "expected an object, or the path of a file");
  return { root, locate: () => place, repeats: [] };
}

export function readConfigText(file: string, options?: { ignoreBOM: boolean }): Promise<string> {
  return readText(file, options).catch((error: unknown) => {
    throw invalidConfig(file, messageOf(error), "Name a UTF-8 file with --config or TOOLCADDY_CONFIG.");
  });
}

export const isToml = (file: string) => extname(file).toLowerCase() === ".toml";
export const isYaml = (file: string) => /\.ya?ml$/i.test(file);

export async function parseDocument(file: string, text: string): Promise<ConfigDocument> {
  // An editor empties a file while it saves, and that must not read as "no servers".
  if (text.trim() === "") throw invalidConfig(file, "the file is empty", 'The least config is { "mcpServers": {} }.');
  if (isYaml(file)) return parseYaml(file, text);
  return isToml(file) ? parseToml(file, text) : parseJson(file, text);
}

/** Reads a UTF-8 file. An error's message is worded to follow the file's name. */
export async function readText(file: string, options?: { ignoreBOM: boolean }): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ...options }).decode(await readBytes(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new Error("there is no such file");
    if (code === "EISDIR") throw new Error("this is a folder, not a file");
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") throw new Error("the file is not UTF-8; save it as UTF-8");
    throw error;
  }
}

function hasNumberInTextHolder(value: unknown, key?: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([name, item]) =>
    typeof item === "number" ? TEXT_HOLDERS.has(key) : hasNumberInTextHolder(item, name),
  );
}

/** A syntax tree takes several times as long as `JSON.parse`, so it is made only for what that would lose. */
function parseJson(file: string, text: string): ConfigDocument {
  const placeAt = (offset: number) => `${file}, line ${lineAt(text, offset)}`;
  const toError = (line: number, cause: string) => invalidConfig(`${file}, line ${line}`, cause);
  let tree: Node | undefined;
  const treeOf = () => (tree ??= parseJsonc(text, toError));
  const locate = (path: KeyPath): string => {
    if (path.length === 0) return file;
    const node = findNodeAtLocation(treeOf() as Node, path as (string | number)[]);
    return node ? placeAt(node.offset) : locate(path.slice(0, -1));
  };
  const plain = parseIfPlain(text);
  if (isJsonObject(plain) && !hasNumberInTextHolder(plain)) return { root: plain, locate, repeats: [] };

  const whole = treeOf();
  if (whole?.type !== "object") {
    throw invalidConfig(placeAt(whole?.offset ?? 0), 'expected an object, such as { "mcpServers": {} }');
  }
  const repeats: KeyPath[] = [];
  const plainValue = (node: Node, path: KeyPath): unknown => {
    if (node.type === "object") return mergedObject([node], path);
    if (node.type === "array") return node.children?.map((child, index) => plainValue(child, [...path, index]));
    const keepsSpelling = node.type === "number" && TEXT_HOLDERS.has(path.at(-2));
    return keepsSpelling ? text.slice(node.offset, node.offset + node.length) : node.value;
  };
  const mergedObject = (nodes: Node[], path: KeyPath): JsonObject => {
    const properties = nodes.flatMap((node) => node.children ?? []).map(({ children }) => children as [Node, Node]);
    const members = [...groupBy(properties, ([name]): string => name.value)].map(([key, pairs]) => {
      const values = pairs.map(([, value]) => value);
      // Pasting from two READMEs leaves two `mcpServers` blocks, and both are meant.
      if (path.length === 0 && values.every(({ type }) => type === "object")) return [key, mergedObject(values, [key])];
      if (values.length > 1) repeats.push([...path, key]);
      return [key, plainValue(values.at(-1) as Node, [...path, key])];
    });
    return Object.fromEntries(members);
  };
  return { root: mergedObject([whole], []), locate, repeats };
}

async function parseToml(file: string, text: string): Promise<ConfigDocument> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    const root = parse(text, { integersAsBigInt: "asNeeded" });
    return { root, locate: (path) => locateByWords(file, text.replace(/[=#].*/g, ""), path), repeats: [] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold credentials.
    const [cause = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
    throw invalidConfig(`${file}, line ${error.line}`, cause);
  }
}

async function parseYaml(file: string, text: string): Promise<ConfigDocument> {
  const { boolCoreTag, defineScalarTag, FAILSAFE_SCHEMA, load, mergeTag, NOT_RESOLVED, nullCoreTag, YAMLException } =
    await import("js-yaml");
  // A number that would lose its spelling, such as `3.10` or `007`, stays text, which is how a server must get it.
  const numberTag = defineScalarTag("tag:yaml.org,2002:float", {
    implicit: true,
    resolve: (source) => (/^-?\d/.test(source) && String(Number(source)) === source ? Number(source) : NOT_RESOLVED),
    identify: () => false,
  });
  const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, mergeTag, numberTag);
  let root: unknown;
  try {
    root = load(text, { schema });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The whole message quotes the file, which may hold credentials.
    throw invalidConfig(error.mark ? `${file}, line ${error.mark.line + 1}` : file, error.reason);
  }
  if (!isJsonObject(root)) throw invalidConfig(file, 'expected keys, such as "mcpServers:"');
  // An alias can repeat a value without bound, or hold itself.
  const values: unknown[] = [root];
  for (const value of values) {
    if (typeof value === "object" && value) for (const item of Object.values(value)) values.push(item);
    if (values.length > text.length + MAX_VALUES_FROM_ALIASES) throw invalidConfig(file, "its aliases repeat too much");
  }
  return { root, locate: (path) => locateByWords(file, text.replace(/#.*|:/g, " "), path), repeats: [] };
}

/** The TOML and YAML parsers keep no positions, so each key is sought from the line of the one before it. */
function locateByWords(file: string, text: string, path: KeyPath): string {
  const keysByLine = text.split(LINE_BREAK).map((line) => line.split(/[\s.[\]"']+/));
  let found = -1;
  for (const key of path) {
    const next = keysByLine.findIndex((keys, index) => index >= found && keys.includes(String(key)));
    if (next === -1) break;
    found = next;
  }
  return found === -1 ? file : `${file}, line ${found + 1}`;
}
