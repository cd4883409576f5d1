/**
 * Reads and writes tools as YAML. js-yaml parses and prints. Values are built here because its loader gives no line
 * numbers, doesn't bound the size of expanded aliases, and would make 1.1 of `version: 1.10` and 7 of the code `007`.
 */

import {
  type Document,
  dump,
  type Event,
  eventsToAst,
  FAILSAFE_SCHEMA,
  type MappingNode,
  type Node,
  parseEvents,
  SCALAR_STYLE,
  type ScalarNode,
  strTag,
  visit,
  YAMLException,
} from "js-yaml";
import { exactDigits, exactNumber } from "../../../lib/json/exact.js";
import { LINE_BREAK } from "../../../lib/json/jsonc.js";
import { isJsonObject, type JsonObject, nestsDeeper } from "../../../lib/json/values.js";
import { LIMITS, overNesting, overSize } from "../../../lib/limits.js";
import { errorAtLine, type Parsed, PLACED_DEPTH, repeatedKey, setKey } from "./file-format.js";

/** Where a value stands. For an item of a list, that is where the list stands. */
interface ValueContext {
  key: string;
  /** The `type` beside it. */
  type: unknown;
  /** Whether the key is one of a tool's own, and not in a schema or an example. */
  ofTool: boolean;
}

const NULL = /^(?:|~|null|Null|NULL)$/;
const BOOLEAN = /^(?:true|True|TRUE|false|False|FALSE)$/;
const OLD_BOOLEAN = /^(?:(yes|on)|no|off)$/i;
const DECIMAL = /^(?:(-)|\+)?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][-+]?\d+)?$/;
const HEX_OR_OCTAL = /^0(?:x[\da-fA-F]{1,256}|o[0-7]{1,256})$/;
const GROUPED = /^-?[1-9]\d*(?:_\d+)+$/;
const NOT_FINITE = /^[-+]?\.(?:inf|nan)$/i;

const VALUE_KEYS = new Set(["enum", "default", "const", "examples"]);
const TOOL_TEXT_KEYS =
  /^(?:server|name|description|summary|version|compatible_clients|domain|category|tags|scopes|owner|environment|sensitivity)$/;
const BOOLEAN_KEYS =
  /^(?:active|retryable|strict|additionalProperties|uniqueItems|nullable|deprecated|readOnly|writeOnly)$|Hint$/;
const NUMBER_KEYS = /^(?:min|max|exclusiveM)|^calls$|_ms$|_seconds$/;

const isValueOfType = ({ key, type }: ValueContext, wanted: string) => type === wanted && VALUE_KEYS.has(key);

/** The value by YAML 1.2 alone, but that digits after a leading zero are text. */
function coreValue(text: string): unknown {
  if (NULL.test(text)) return null;
  if (BOOLEAN.test(text)) return /^t/i.test(text);
  if (HEX_OR_OCTAL.test(text)) return exactNumber(BigInt(text).toString());
  const [decimal, sign = "", whole = "0", fraction, exponent = ""] = DECIMAL.exec(text) ?? [];
  return decimal ? exactNumber(`${sign}${whole}${fraction ? `.${fraction}` : ""}${exponent}`) : text;
}

/** Whether only text makes sense here, whatever the value looks like. */
function isMeantAsText(text: string, context: ValueContext): boolean {
  if (NULL.test(text)) return text === "null" && context.key === "type";
  return isValueOfType(context, "string") || (context.ofTool && TOOL_TEXT_KEYS.test(context.key));
}

function plainValue(text: string, context: ValueContext): unknown {
  if (isMeantAsText(text, context)) return text;
  // YAML 1.1 spellings count where nothing else could be meant, so that the country `no` stays text.
  const old = OLD_BOOLEAN.exec(text);
  if (old && (BOOLEAN_KEYS.test(context.key) || isValueOfType(context, "boolean"))) return old[1] !== undefined;
  if (
    GROUPED.test(text) &&
    (NUMBER_KEYS.test(context.key) || isValueOfType(context, "integer") || isValueOfType(context, "number"))
  ) {
    return exactNumber(text.replaceAll("_", ""));
  }
  return coreValue(text);
}

/** The keys that lead from the top of a file to a tool's own. */
const ENVELOPE_KEYS = new Set(["", "result", "tools", "function", "metadata", "<<"]);
const JSON_TAGS = /^!(?:!(?:str|int|float|bool|null|seq|map))?$/;
/** What a value takes as JSON, beyond its text. */
const VALUE_BYTES = 2;

const scalarText = (node: Node | undefined) => (node?.kind === "scalar" ? node.value : undefined);
const declaredType = ({ items }: MappingNode) => scalarText(items.find(({ key }) => scalarText(key) === "type")?.value);

/** Where each node starts, in the order of the text. The parser's events have that, and its tree does not. */
function nodeOffsets(events: readonly Event[]): number[] {
  return events.flatMap((event) => {
    if (!("anchorStart" in event)) return [];
    return "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
  });
}

function buildValues(text: string, events: Event[]): Parsed {
  const parsed: Parsed = { values: [], lines: new Map() };
  const anchors = new Map<string, { value: unknown; bytes: number }>();
  const offsets = nodeOffsets(events).values();
  let offset = 0;
  let counted = { offset: 0, line: 1 };
  /** The size so far, with aliases written out. */
  let bytes = 0;

  /** Must be called once for each node, keys included. An empty scalar has no offset of its own. */
  function advance(): void {
    offset = Math.max(offset, offsets.next().value ?? 0);
  }

  function line(): number {
    counted = { offset, line: counted.line + text.slice(counted.offset, offset).split(LINE_BREAK).length - 1 };
    return counted.line;
  }

  function build(node: Node, context: ValueContext, depth: number): unknown {
    advance();
    if (node.kind === "alias") return alias(node.anchor);
    if (node.tagged && !JSON_TAGS.test(node.tag)) {
      throw errorAtLine(line(), `the tag ${node.tag} has no meaning in JSON`, "Remove it.");
    }
    const bytesBefore = bytes;
    bytes += VALUE_BYTES;
    const start = node.kind !== "scalar" && depth < PLACED_DEPTH && line();
    let value: unknown;
    if (node.kind === "scalar") value = scalar(node, context);
    else if (node.kind === "mapping") value = mapping(node, context, depth + 1);
    else value = node.items.map((item) => build(item, context, depth + 1));
    if (start) parsed.lines.set(value, start);
    if (node.anchor !== undefined) anchors.set(node.anchor, { value, bytes: bytes - bytesBefore });
    return value;
  }

  function alias(name: string): unknown {
    const anchor = anchors.get(name);
    if (!anchor) {
      const hint = "Quote a text that starts with *. A schema that holds itself needs $ref.";
      throw errorAtLine(line(), `no finished value above has the anchor &${name}`, hint);
    }
    bytes += anchor.bytes;
    if (bytes <= LIMITS.requestBytes) return anchor.value;
    const cause = `with its aliases written out, the text is ${overSize(LIMITS.requestBytes)}`;
    throw errorAtLine(line(), cause, "Import less at a time.");
  }

  function scalar({ value, tag, tagged, style }: ScalarNode, context: ValueContext): unknown {
    bytes += value.length;
    if (tagged) return tag === "!!str" || tag === "!" ? value : coreValue(value);
    if (style !== SCALAR_STYLE.PLAIN) return value;
    if (value === "" && context.key === "$ref") {
      throw errorAtLine(line(), "$ref is empty, since # starts a comment", "Put the reference in quotes.");
    }
    if (NOT_FINITE.test(value) && !isMeantAsText(value, context)) {
      throw errorAtLine(line(), `JSON has no number ${value}`, "Leave it out, or quote it if it is text.");
    }
    return plainValue(value, context);
  }

  function mapping(node: MappingNode, context: ValueContext, depth: number): JsonObject {
    const object: JsonObject = {};
    const merged: unknown[] = [];
    const [type, ofTool] = [declaredType(node), context.ofTool && ENVELOPE_KEYS.has(context.key)];
    for (const item of node.items) {
      advance();
      if (item.key.kind !== "scalar") {
        throw errorAtLine(line(), "a key is not text", "Quote a value that starts with {, [ or *.");
      }
      const key = item.key.value;
      bytes += key.length;
      if (Object.hasOwn(object, key)) throw repeatedKey(line(), key);
      const value = build(item.value, { key, type, ofTool }, depth);
      if (key === "<<" && item.key.style === SCALAR_STYLE.PLAIN) merged.push(value);
      else setKey(object, key, value);
    }
    for (const base of merged.flat()) {
      if (!isJsonObject(base)) throw errorAtLine(line(), "<< takes a mapping, or a list of them");
      for (const [key, value] of Object.entries(base)) if (!Object.hasOwn(object, key)) setKey(object, key, value);
    }
    return object;
  }

  for (const { contents } of eventsToAst(events, { source: text, schema: FAILSAFE_SCHEMA })) {
    const value = contents && build(contents, { key: "", type: undefined, ofTool: true }, 0);
    const start = parsed.lines.get(value) ?? line();
    if (anchors.size > 0 && nestsDeeper(value, LIMITS.nesting)) {
      throw errorAtLine(start, `with its aliases written out, this is ${overNesting(LIMITS.nesting)}`);
    }
    if (value !== null) parsed.values.push({ value, line: start });
  }
  return parsed;
}

export function readYaml(text: string): Parsed {
  try {
    return buildValues(text, parseEvents(text, { maxDepth: LIMITS.nesting }));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Only the reason is shown, since the whole message quotes the text, which may hold credentials.
    const hint = 'Indent with spaces, and quote a text that holds ": " or starts with a symbol.';
    throw errorAtLine((error.mark?.line ?? 0) + 1, `this is not valid YAML: ${error.reason}`, hint);
  }
}

function writeLongNumber(node: Node): void {
  const digits = exactDigits(scalarText(node));
  if (digits === undefined) return;
  const tag = `tag:yaml.org,2002:${/^-?\d+$/.test(digits) ? "int" : "float"}`;
  Object.assign(node, { value: digits, tag, style: SCALAR_STYLE.PLAIN });
}

/** A schema may really give a string the default 5. A tag keeps the reader from taking that for a mistake. */
function tagIfMisread(node: Node, context: ValueContext): void {
  if (node.kind === "sequence") for (const item of node.items) tagIfMisread(item, context);
  if (node.kind !== "scalar" || node.tagged || node.tag === strTag.tagName || !isMeantAsText(node.value, context))
    return;
  Object.assign(node, { tagged: true, tag: `!!${node.tag.split(":").at(-1)}` });
}

function keepValues(documents: Document[]): void {
  visit(documents, writeLongNumber);
  visit(documents, (node) => {
    if (node.kind !== "mapping") return;
    const type = declaredType(node);
    for (const { key, value } of node.items) tagIfMisread(value, { key: scalarText(key) ?? "", type, ofTool: false });
  });
}

/** Text that YAML 1.1 or 1.2 would read as anything else is quoted. */
export function writeYaml(value: unknown): string {
  return dump(value, { noRefs: true, skipInvalid: true, lineWidth: -1, quoteStyle: "double", transform: keepValues });
}
