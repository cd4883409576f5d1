import {
  type AliasEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
  YAMLException,
} from "js-yaml";
import { isJsonObject, type JsonObject, nestsDeeper } from "../../../lib/json/values.js";
import { LIMITS, overNesting, overSize } from "../../../lib/limits.js";
import { faultAt, type Parsed, PLACED_DEPTH, repeatedKey, setKey } from "./parsed.js";
import { coreValue, isMeantAsText, NOT_FINITE, plainValue, type Spot } from "./yaml-scalars.js";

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
        throw faultAt(line, `with its aliases written out, this is ${overNesting(LIMITS.nesting)}`);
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

  #node(spot: Spot, depth: number): unknown {
    const event = this.#take();
    const anchor = event.anchorStart < 0 ? undefined : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor ?? "");
    const tag = event.tagStart < 0 ? undefined : this.text.slice(event.tagStart, event.tagEnd);
    if (tag && !JSON_TAGS.test(tag)) throw faultAt(this.#line(), `the tag ${tag} has no meaning in JSON`, "Remove it.");

    const before = this.#bytes;
    this.#bytes += VALUE_BYTES;
    const line = event.type !== EVENT_ID.SCALAR && depth < PLACED_DEPTH && this.#line();
    let value: unknown;
    if (event.type === EVENT_ID.SCALAR) value = this.#scalar(event, tag, spot);
    else value = event.type === EVENT_ID.SEQUENCE ? this.#list(spot, depth + 1) : this.#mapping(spot, depth + 1);
    if (line) this.parsed.lines.set(value, line);
    if (anchor !== undefined) this.#anchors.set(anchor, { value, bytes: this.#bytes - before });
    return value;
  }

  #alias(name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = "Quote a text that starts with *. A schema that holds itself needs $ref.";
      throw faultAt(this.#line(), `no finished value above has the anchor &${name}`, hint);
    }
    this.#bytes += anchor.bytes;
    if (this.#bytes <= LIMITS.requestBytes) return anchor.value;
    const cause = `with its aliases written out, the text is ${overSize(LIMITS.requestBytes)}`;
    throw faultAt(this.#line(), cause, "Import less at a time.");
  }

  #scalar(event: ScalarEvent, tag: string | undefined, spot: Spot): unknown {
    const text = getScalarValue(this.text, event);
    this.#bytes += text.length;
    if (tag) return tag === "!!str" || tag === "!" ? text : coreValue(text);
    if (event.style !== SCALAR_STYLE.PLAIN) return text;
    if (text === "" && spot.key === "$ref") {
      throw faultAt(this.#line(), "$ref is empty, since # starts a comment", "Put the reference in quotes.");
    }
    if (NOT_FINITE.test(text) && !isMeantAsText(text, spot)) {
      throw faultAt(this.#line(), `JSON has no number ${text}`, "Leave it out, or quote it if it is text.");
    }
    return plainValue(text, spot);
  }

  #list(spot: Spot, depth: number): unknown[] {
    const items: unknown[] = [];
    while (!this.#atEnd()) items.push(this.#node(spot, depth));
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

  #mapping(spot: Spot, depth: number): JsonObject {
    const object: JsonObject = {};
    const merged: unknown[] = [];
    const type = this.#typeAhead();
    const ofTool = spot.ofTool && ENVELOPE_KEYS.has(spot.key);
    while (!this.#atEnd()) {
      const event = this.#take();
      if (event.type !== EVENT_ID.SCALAR) {
        throw faultAt(this.#line(), "a key is not text", "Quote a value that starts with {, [ or *.");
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
      if (!isJsonObject(base)) throw faultAt(this.#line(), "<< takes a mapping, or a list of them");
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
    const hint = 'Indent with spaces, and quote a text that holds ": " or starts with a symbol.';
    throw faultAt((error.mark?.line ?? 0) + 1, `this is not valid YAML: ${error.reason}`, hint);
  }
}
