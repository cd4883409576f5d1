import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { readText } from "../../config/document.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { protectNumbers } from "../../lib/json/exact.js";

const LINE_BREAK = /\r\n?|\n/;
const BLANK_OR_COMMENT = /^\s*(?:\/\/|$)/;
const SHAPES =
  'An inventory is a tools/list result, a list of tools, { "servers": ... } with each one\'s "tools", or a tool on each line.';

export function badInventory(place: string, cause: string, hint = SHAPES): GatewayError {
  return new GatewayError("request_invalid", `${place}: ${cause}.`, { hint });
}

function parsed(text: string): { value: unknown; error: ParseError | undefined } {
  const errors: ParseError[] = [];
  const value: unknown = parse(protectNumbers(text), errors, { allowTrailingComma: true });
  return { value, error: errors[0] };
}

/** The file's one JSON value, or the value on each of its lines. */
export async function readDocuments(file: string): Promise<{ place: string; value: unknown }[]> {
  const text = await readText(file).catch((error: unknown) => {
    throw badInventory(file, messageOf(error), "Name a JSON file in UTF-8.");
  });
  const lines = text
    .split(LINE_BREAK)
    .flatMap((source, at) => (!BLANK_OR_COMMENT.test(source) ? { source, place: `${file}, line ${at + 1}` } : []));
  if (!lines[0]) throw badInventory(file, "the file is empty");
  const notJson = (place: string, { error }: ParseError) =>
    badInventory(place, `this is not valid JSON (${printParseErrorCode(error)})`);

  if (lines.length > 1 && !parsed(lines[0].source).error) {
    return lines.map(({ source, place }) => {
      const { value, error } = parsed(source);
      if (error) throw notJson(place, error);
      return { place, value };
    });
  }
  const { value, error } = parsed(text);
  if (!error) return [{ place: file, value }];
  throw notJson(`${file}, line ${protectNumbers(text).slice(0, error.offset).split(LINE_BREAK).length}`, error);
}
