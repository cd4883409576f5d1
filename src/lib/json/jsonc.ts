/** JSON with comments and trailing commas, with errors that say where and what is wrong. */
import { type Node, type ParseError, type ParseErrorCode, parseTree, printParseErrorCode } from "jsonc-parser";

export const LINE_BREAK = /\r\n?|\n/;

const SYNTAX_CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "unexpected text; names and strings need straight double quotes",
  InvalidEscapeCharacter: "a backslash in a string must be doubled, as in C:\\\\Users",
  InvalidUnicode: "a backslash in a string must be doubled, as in C:\\\\users",
  InvalidCharacter: "a string holds a tab or another control character",
  InvalidNumberFormat: "a number is malformed",
  PropertyNameExpected: "a key in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "text follows the end of the JSON; check that { and } enclose all of it",
  UnexpectedEndOfComment: "a comment is not closed",
  UnexpectedEndOfString: "a string is not closed",
};

/** A parser's error code, in plain words. */
export function syntaxCause(error: ParseErrorCode): string {
  const code = printParseErrorCode(error);
  return SYNTAX_CAUSES[code] ?? code;
}

/** The line, from 1, on which an offset falls. */
export const lineAt = (text: string, offset: number) => text.slice(0, offset).split(LINE_BREAK).length;

/** The syntax tree of a text. At the first syntax error, it throws what `toError` makes of the line and cause. */
export function parseJsonc(text: string, toError: (line: number, cause: string) => Error): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw toError(lineAt(text, errors[0].offset), syntaxCause(errors[0].error));
  return tree;
}

/** The value of strict JSON that repeats no key, or else undefined. */
export function parseIfPlain(text: string): unknown {
  // Writing the value again loses a colon with each repeated key, and gains one only from an escape.
  const colons = (json: string) => json.split(":").length;
  if (/\\u003a/i.test(text)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return colons(JSON.stringify(value)) === colons(text) ? value : undefined;
  } catch {
    return undefined;
  }
}
