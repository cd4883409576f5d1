/** Handles a message that is too large, too deep or not JSON: it fails its own request at once, and no other. */

import { messageOf } from "../errors.js";
import { parseJson } from "../json/exact.js";
import type { Parsed } from "../json/sliced-parse.js";
import { asObject, isJsonObject, nestsDeeper } from "../json/values.js";
import { LIMITS, overNesting } from "../limits.js";

const INTERNAL_ERROR = -32603;
const FAULT_KEY = "toolcaddy/unreadable";

/**
 * A fault finishes the sentence "The message is ...". The parser's excerpt is left out, since it may hold a piece of a
 * secret, too short to be recognised. Only the words that Python writes for some numbers are kept from it.
 */
export function syntaxFault(error: unknown): string {
  const [cause, excerpt = ""] = messageOf(error).split(/, (?:\.{3})?"(.*)/s);
  const word = /NaN|Infinity/.exec(excerpt)?.[0];
  return `not valid JSON (${cause}${word ? `, at ${word}` : ""})`;
}

export function nestingFault({ value, isTooDeep }: Parsed): string | undefined {
  if (!isTooDeep) return undefined;
  const message = asObject(value);
  const { result } = message;
  // In a list of tools, each definition's depth is checked later, on its own.
  const isListing = isJsonObject(result) && Array.isArray(result.tools) && !("content" in result);
  const judged = isListing ? { ...message, result: { ...result, tools: [] } } : message;
  return nestsDeeper(judged, LIMITS.nesting) ? overNesting(LIMITS.nesting) : undefined;
}

/** The error response that replaces an answer that can't be passed on. */
export function failedAnswer(id: string | number, fault: string) {
  const message = `The gateway can't pass on the answer, which is ${fault}.`;
  return { jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message, data: { [FAULT_KEY]: fault } } } as const;
}

/** The fault, if this error came from `failedAnswer` and not from a server. */
export function unreadableCause(error: unknown): string | undefined {
  return isJsonObject(error) && isJsonObject(error.data) && FAULT_KEY in error.data
    ? String(error.data[FAULT_KEY])
    : undefined;
}

const [QUOTE, BACKSLASH, COLON, COMMA, SPACE] = Buffer.from('"\\:, ');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from("{}[]");
const MAX_TOKEN_BYTES = 256;

/** Finds a message's id and kind in text that can't be parsed, a piece at a time and in constant memory. */
export class EnvelopeScanner {
  id: string | number | undefined;
  kind: "request" | "answer" | undefined;

  /** The text has reached the end of its object, or did not begin as one. */
  #ended = false;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #key: unknown;
  /** The outermost object's key or value that is being read. */
  #token: number[] = [];

  get known(): boolean {
    return this.id !== undefined && this.kind !== undefined;
  }

  scan(bytes: Uint8Array): this {
    for (let at = 0; at < bytes.length && !this.#ended && !this.known; at++) {
      const byte = bytes[at] as number;
      if (this.#inString) {
        this.#inString = this.#escaped || byte !== QUOTE;
        this.#escaped = !this.#escaped && byte === BACKSLASH;
        this.#keep(byte);
      } else this.#readStructure(byte);
    }
    return this;
  }

  #readStructure(byte: number): void {
    if (this.#depth === 0) {
      if (byte === OPEN_OBJECT) this.#depth = 1;
      else this.#ended = byte > (SPACE as number);
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.#depth++;
    else if (this.#depth > 1 && (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY)) this.#depth--;
    else if (this.#depth === 1 && byte === COLON) {
      this.#key = this.#take();
      if (this.#key === "method") this.kind = "request";
      if (this.#key === "result" || this.#key === "error") this.kind ??= "answer";
    } else if (this.#depth === 1 && (byte === COMMA || byte === CLOSE_OBJECT)) {
      const value = this.#take();
      if (this.#key === "id" && (typeof value === "string" || typeof value === "number")) this.id = value;
      this.#ended = byte === CLOSE_OBJECT;
    } else {
      this.#inString = byte === QUOTE;
      this.#keep(byte);
    }
  }

  #keep(byte: number): void {
    if (this.#depth === 1 && this.#token.length < MAX_TOKEN_BYTES) this.#token.push(byte);
  }

  #take(): unknown {
    try {
      return parseJson(Buffer.from(this.#token.splice(0)).toString());
    } catch {
      return undefined;
    }
  }
}
