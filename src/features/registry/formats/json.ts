/** Reads JSON, JSON Lines and saved event streams, keeping line numbers and every digit of a number. */
import { setImmediate } from "node:timers/promises";
import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { exactNumber } from "../../../lib/json/exact.js";
import { syntaxCause } from "../../../lib/json/jsonc.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { LIMITS, overNesting } from "../../../lib/limits.js";
import { errorAtLine, type Parsed, PLACED_DEPTH, repeatedKey, setKey } from "./file-format.js";

const STARTS_AS_EVENT_STREAM = /^\s*(?:event|data|id|retry)?:/;
const EVENT_DATA = /^data: ?\{/m;

/** What curl saves from an MCP server that answers with a stream. */
export const isEventStream = (text: string) => STARTS_AS_EVENT_STREAM.test(text) && EVENT_DATA.test(text);

const eventData = (text: string) => text.replace(/^(?:data:|.+)/gm, "");

/** Going on after a pause copies the rest of the text, so a long one has longer slices and not more of them. */
const SLICES = { leastLength: 200_000, most: 40 };

/** The parser can't be paused. It is stopped with this at an item of a list, and started again from there. */
class Pause {
  constructor(
    readonly offset: number,
    readonly line: number,
  ) {}
}

/** In V8 a piece of a string keeps the whole in memory, and each pause makes another whole. */
const copyOf = (piece: string) => ` ${piece}`.slice(1);

/** Reads one value or many in a row, as in JSON Lines or the output of jq. Comments and trailing commas pass. */
export async function readJson(given: string): Promise<Parsed> {
  // As the items of one list, the values are read in one pass.
  let text = `[${isEventStream(given) ? eventData(given) : given}\n]`;
  const parsed: Parsed = { values: [], lines: new Map() };
  const open: (JsonObject | unknown[])[] = [];
  const sliceLength = Math.max(SLICES.leastLength, text.length / SLICES.most);
  let key = "";
  // After a pause, the text starts with brackets that only bring the parser back into the values that were open.
  let [start, firstLine] = [0, 1];

  function add(value: unknown, line: number): void {
    const parent = open.at(-1);
    if (open.length === 1) parsed.values.push({ value, line });
    else if (Array.isArray(parent)) parent.push(value);
    else if (parent) setKey(parent, key, value);
  }

  function begin(value: JsonObject | unknown[], offset: number, line: number): void {
    if (offset < start) return;
    if (offset - start > sliceLength && Array.isArray(open.at(-1))) throw new Pause(offset, line);
    if (open.length > LIMITS.nesting) throw errorAtLine(line, `this is ${overNesting(LIMITS.nesting)}`);
    if (open.length <= PLACED_DEPTH) parsed.lines.set(value, line);
    add(value, line);
    open.push(value);
  }

  function refuse(cause: string, offset: number, line: number): never {
    const first = parsed.values.at(-1)?.line ?? line;
    if (offset >= text.length - 1) throw errorAtLine(first, "the text ends before the value that starts here does");
    // In JSON Lines, a line that was cut short is noticed only on the next.
    const since = open.length > 1 && parsed.values.length > 1 && first < line;
    throw errorAtLine(
      line,
      `this is not valid JSON: ${cause}${since ? `, in the value that starts on line ${first}` : ""}`,
    );
  }

  const visitor: JSONVisitor = {
    onObjectBegin: (offset, _length, line) => begin({}, offset, line + firstLine),
    onArrayBegin: (offset, _length, line) => begin([], offset, line + firstLine),
    onObjectEnd: () => void open.pop(),
    onArrayEnd(offset, _length, line) {
      if (open.length === 1 && offset < text.length - 1) refuse("this ] closes nothing", offset, line + firstLine);
      if (open.length > 1 && offset === text.length - 1) refuse("", offset, line + firstLine);
      open.pop();
    },
    onObjectProperty(name, offset, _length, line) {
      if (offset < start) return;
      if (Object.hasOwn(open.at(-1) ?? {}, name)) throw repeatedKey(line + firstLine, name);
      key = name;
    },
    onLiteralValue(value, offset, length, line) {
      const exact = typeof value === "number" ? exactNumber(copyOf(text.slice(offset, offset + length))) : value;
      add(typeof value === "string" ? copyOf(value) : exact, line + firstLine);
    },
    onError(error, offset, _length, line) {
      const code = printParseErrorCode(error);
      if (code !== "CommaExpected" || open.length > 1) refuse(syntaxCause(error), offset, line + firstLine);
    },
  };

  for (;;) {
    try {
      visit(text, visitor, { allowTrailingComma: true });
      return parsed;
    } catch (pause) {
      if (!(pause instanceof Pause)) throw pause;
      const brackets = open.map((value) => (Array.isArray(value) ? "[" : '{"":')).join("");
      [text, start, firstLine] = [brackets + text.slice(pause.offset), brackets.length, pause.line];
      await setImmediate();
    }
  }
}
