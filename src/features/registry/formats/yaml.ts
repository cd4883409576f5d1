/**
 * Reads and writes tools as YAML. js-yaml parses and prints. Values are built here because its loader gives no line
 * numbers, doesn't bound the size of expanded aliases, and would make 1.1 of `version: 1.10` and 7 of the code `007`.
 */

import {
  type AliasEvent,
  type Document,
  dump,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  type Node,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
  strTag,
  visit,
  YAMLException,
} from "js-yaml";
import { exactDigits, exactNumber } from "../../../lib/json/exact.js";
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

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;

/** The keys that lead from the top of a file to a tool's own. */
const ENVELOPE_KEYS = new Set(["", "result", "tools", "function", "metadata", "<<"]);
const JSON_TAGS = /^!(?:!(?:str|int|float|bool|null|seq|map))?$/;
/** What a value takes as JSON, beyond its text. */
const VALUE_BYTES = 2;

/** For each event that opens a collection, the index after the one that closes it. */
function endsOf(events: readonly Event[]): Uint32Array {
  const ends = new Uint32Array(events.length);
  const open: number[] = [];
  events.forEach(({ type }, at) => {
    if (type === EVENT_ID.POP) ends[open.pop() as number] = at + 1;
    else if (type !== EVENT_ID.SCALAR && type !== EVENT_ID.ALIAS) open.push(at);
  });
  return ends;
}

/** Builds JSON values from the parser's events, which unlike its own values have positions and spellings. */
class Builder {
  readonly parsed: Parsed = { values: [], lines: new Map() };
  readonly #anchors = new Map<string, { value: unknown; bytes: number }>();
  readonly #ends: Uint32Array;
  #next = 0;
  #offset = 0;
  #counted = { offset: 0, line: 1 };
  /** The size so far, with aliases written out. */
  #bytes = 0;

  constructor(
    readonly text: string,
    readonly events: Event[],
  ) {
    this.#ends = endsOf(events);
  }

  documents(): Parsed {
    for (; this.#next < this.events.length; this.#next++) {
      this.#next++;
      if (this.#atEnd()) continue;
      const value = this.#node({ key: "", type: undefined, ofTool: true }, 0);
      const line = this.parsed.lines.get(value) ?? this.#line();
      if (this.#anchors.size > 0 && nestsDeeper(value, LIMITS.nesting)) {
        throw errorAtLine(line, `with its aliases written out, this is ${overNesting(LIMITS.nesting)}`);
      }
      if (value !== null) this.parsed.values.push({ value, line });
    }
    return this.parsed;
  }

  #atEnd = () => this.events[this.#next]?.type === EVENT_ID.POP;

  #line(): number {
    const breaks = this.text.slice(this.#counted.offset, this.#offset).match(/\r\n?|\n/g)?.length ?? 0;
    this.#counted = { offset: this.#offset, line: this.#counted.line + breaks };
    return this.#counted.line;
  }

  #take(): NodeEvent {
    const event = this.events[this.#next++] as NodeEvent;
    const start = "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
    this.#offset = Math.max(this.#offset, start);
    return event;
  }

  #node(context: ValueContext, depth: number): unknown {
    const event = this.#take();
    const anchor = event.anchorStart < 0 ? undefined : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor ?? "");
    const tag = event.tagStart < 0 ? undefined : this.text.slice(event.tagStart, event.tagEnd);
    if (tag && !JSON_TAGS.test(tag))
      throw errorAtLine(this.#line(), `the tag ${tag} has no meaning in JSON`, "Remove it.");

    const before = this.#bytes;
    this.#bytes += VALUE_BYTES;
    const line = event.type !== EVENT_ID.SCALAR && depth < PLACED_DEPTH && this.#line();
    let value: unknown;
    if (event.type === EVENT_ID.SCALAR) value = this.#scalar(event, tag, context);
    else value = event.type === EVENT_ID.SEQUENCE ? this.#list(context, depth + 1) : this.#mapping(context, depth + 1);
    if (line) this.parsed.lines.set(value, line);
    if (anchor !== undefined) this.#anchors.set(anchor, { value, bytes: this.#bytes - before });
    return value;
  }

  #alias(name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = "Quote a text that starts with *. A schema that isValueOfType itself needs $ref.";
      throw errorAtLine(this.#line(), `no finished value above has the anchor &${name}`, hint);
    }
    this.#bytes += anchor.bytes;
    if (this.#bytes <= LIMITS.requestBytes) return anchor.value;
    const cause = `with its aliases written out, the text is ${overSize(LIMITS.requestBytes)}`;
    throw errorAtLine(this.#line(), cause, "Import less at a time.");
  }

  #scalar(event: ScalarEvent, tag: string | undefined, context: ValueContext): unknown {
    const text = getScalarValue(this.text, event);
    this.#bytes += text.length;
    if (tag) return tag === "!!str" || tag === "!" ? text : coreValue(text);
    if (event.style !== SCALAR_STYLE.PLAIN) return text;
    if (text === "" && context.key === "$ref") {
      throw errorAtLine(this.#line(), "$ref is empty, since # starts a comment", "Put the reference in quotes.");
    }
    if (NOT_FINITE.test(text) && !isMeantAsText(text, context)) {
      throw errorAtLine(this.#line(), `JSON has no number ${text}`, "Leave it out, or quote it if it is text.");
    }
    return plainValue(text, context);
  }

  #list(context: ValueContext, depth: number): unknown[] {
    const items: unknown[] = [];
    while (!this.#atEnd()) items.push(this.#node(context, depth));
    this.#next++;
    return items;
  }

  /** The `type` of the mapping that was just opened, which may follow the keys that it bears on. */
  #typeAhead(): string | undefined {
    const after = (at: number) => this.#ends[at] || at + 1;
    const textAt = (at: number) => {
      const event = this.events[at];
      return event?.type === EVENT_ID.SCALAR ? getScalarValue(this.text, event) : undefined;
    };
    for (let at = this.#next; this.events[at]?.type !== EVENT_ID.POP; at = after(after(at))) {
      if (textAt(at) === "type") return textAt(at + 1);
    }
    return undefined;
  }

  #mapping(context: ValueContext, depth: number): JsonObject {
    const object: JsonObject = {};
    const merged: unknown[] = [];
    const type = this.#typeAhead();
    const ofTool = context.ofTool && ENVELOPE_KEYS.has(context.key);
    while (!this.#atEnd()) {
      const event = this.#take();
      if (event.type !== EVENT_ID.SCALAR) {
        throw errorAtLine(this.#line(), "a key is not text", "Quote a value that starts with {, [ or *.");
      }
      const key = getScalarValue(this.text, event);
      this.#bytes += key.length;
      if (Object.hasOwn(object, key)) throw repeatedKey(this.#line(), key);
      const value = this.#node({ key, type, ofTool }, depth);
      if (key === "<<" && event.style === SCALAR_STYLE.PLAIN) merged.push(value);
      else setKey(object, key, value);
    }
    this.#next++;
    for (const base of merged.flat()) {
      if (!isJsonObject(base)) throw errorAtLine(this.#line(), "<< takes a mapping, or a list of them");
      for (const [key, value] of Object.entries(base)) if (!Object.hasOwn(object, key)) setKey(object, key, value);
    }
    return object;
  }
}

export function readYaml(text: string): Parsed {
  try {
    return new Builder(text, parseEvents(text, { maxDepth: LIMITS.nesting })).documents();
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Its whole message quotes the text, which may hold credentials.
    const hint = 'Indent with spaces, and quote a text that isValueOfType ": " or starts with a symbol.';
    throw errorAtLine((error.mark?.line ?? 0) + 1, `this is not valid YAML: ${error.reason}`, hint);
  }
}

const textOf = (node: Node | undefined) => (node?.kind === "scalar" ? node.value : undefined);

function writeLongNumber(node: Node): void {
  const digits = exactDigits(textOf(node));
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
    const type = textOf(node.items.find(({ key }) => textOf(key) === "type")?.value);
    for (const { key, value } of node.items) tagIfMisread(value, { key: textOf(key) ?? "", type, ofTool: false });
  });
}

/** Text that YAML 1.1 or 1.2 would read as anything else is quoted. */
export function writeYaml(value: unknown): string {
  return dump(value, { noRefs: true, skipInvalid: true, lineWidth: -1, quoteStyle: "double", transform: keepValues });
}
