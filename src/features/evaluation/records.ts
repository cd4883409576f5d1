import { type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import type { z } from "zod";
import { readText } from "../../config/document.js";
import { GatewayError, messageOf } from "../../lib/errors.js";

export interface Placed<T> {
  value: T;
  file: string;
  line: number;
}

const LINE_BREAK = /\r\n?|\n/;
const FORMAT = "The file needs one JSON object on each line, or one JSON list of objects.";

export function fault({ file, line }: { file: string; line?: number }, cause: string, hint: string): GatewayError {
  const place = line === undefined ? file : `${file}, line ${line}`;
  return new GatewayError("request_invalid", `${place}: ${cause}.`, { hint, details: { file, line } });
}

function jsonLines(file: string, text: string): Placed<unknown>[] {
  return text.split(LINE_BREAK).flatMap((source, at) => {
    if (source.trim() === "") return [];
    try {
      return { value: JSON.parse(source), file, line: at + 1 };
    } catch (error) {
      throw fault({ file, line: at + 1 }, `not JSON (${messageOf(error)})`, FORMAT);
    }
  });
}

function jsonList(file: string, text: string): Placed<unknown>[] {
  const breaksIn = (from: number, to: number) => text.slice(from, to).split(LINE_BREAK).length - 1;
  const errors: ParseError[] = [];
  const values: unknown[] = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    throw fault(
      { file, line: 1 + breaksIn(0, error.offset) },
      `not JSON (${printParseErrorCode(error.error)})`,
      FORMAT,
    );
  }
  let line = 1;
  return (parseTree(text)?.children ?? []).map(({ offset }, at, nodes) => {
    line += breaksIn(nodes[at - 1]?.offset ?? 0, offset);
    return { value: values[at], file, line };
  });
}

/** The objects in a file of JSON Lines or a JSON list, each with the line that it starts on. */
export async function readRecords<T>(file: string, schema: z.ZodType<T>, shape: string): Promise<Placed<T>[]> {
  const text = await readText(file).catch((error: unknown) => {
    throw fault({ file }, messageOf(error), FORMAT);
  });
  const records = text.trimStart().startsWith("[") ? jsonList(file, text) : jsonLines(file, text);
  if (records.length === 0) throw fault({ file }, "it is empty", FORMAT);
  return records.map((record) => {
    const result = schema.safeParse(record.value);
    if (result.success) return { ...record, value: result.data };
    const causes = result.error.issues.map(({ path, message }) => `${path.join(".") || "the entry"}: ${message}`);
    throw fault(record, causes.join("; "), shape);
  });
}
