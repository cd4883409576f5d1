/** Reads JSON, JSON Lines and saved event streams, keeping line numbers and every digit of a number. */
import { printParseErrorCode, visit } from "jsonc-parser";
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

/** Reads one value or many in a row, as in JSON Lines or the output of jq. Comments and trailing commas pass. */
export function readJson(given: string): Parsed {
  // As the items of one list, the values are read in one pass.
  const text = `[${isEventStream(given) ? eventData(given) : given}\n]`;
  const parsed: Parsed = { values: [], lines: new Map() };
  const open: (JsonObject | unknown[])[] = [];
  let key = "";

  function add(value: unknown, line: number): void {
    const parent = open.at(-1);
    if (open.length === 1) parsed.values.push({ value, line });
    else if (Array.isArray(parent)) parent.push(value);
    else if (parent) setKey(parent, key, value);
  }

  function begin(value: JsonObject | unknown[], line: number): void {
    if (open.length > LIMITS.nesting) throw errorAtLine(line, `this is ${overNesting(LIMITS.nesting)}`);
    if (open.length <= PLACED_DEPTH) parsed.lines.set(value, line);
    add(value, line);
    open.push(value);
  }

  function refuse(cause: string, offset: number, line: number): never {
    const start = parsed.values.at(-1)?.line ?? line;
    if (offset >= text.length - 1) throw errorAtLine(start, "the text ends before the value that starts here does");
    // In JSON Lines, a line that was cut short is noticed only on the next.
    const since = open.length > 1 && parsed.values.length > 1 && start < line;
    throw errorAtLine(
      line,
      `this is not valid JSON: ${cause}${since ? `, in the value that starts on line ${start}` : ""}`,
    );
  }

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin({}, line + 1),
      onArrayBegin: (_offset, _length, line) => begin([], line + 1),
      onObjectEnd: () => void open.pop(),
      onArrayEnd(offset, _length, line) {
        if (open.length === 1 && offset < text.length - 1) refuse("this ] closes nothing", offset, line + 1);
        if (open.length > 1 && offset === text.length - 1) refuse("", offset, line + 1);
        open.pop();
      },
      onObjectProperty(name, _offset, _length, line) {
        if (Object.hasOwn(open.at(-1) ?? {}, name)) throw repeatedKey(line + 1, name);
        key = name;
      },
      onLiteralValue: (value, offset, length, line) =>
        add(typeof value === "number" ? exactNumber(text.slice(offset, offset + length)) : value, line + 1),
      onError(error, offset, _length, line) {
        const code = printParseErrorCode(error);
        if (code !== "CommaExpected" || open.length > 1) refuse(syntaxCause(error), offset, line + 1);
      },
    },
    { allowTrailingComma: true },
  );
  return parsed;
}
