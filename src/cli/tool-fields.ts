/** A tool's fields as a command is given them: in a file, and with `--set`. */

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { z } from "zod";
import { type FileFormat, formatOfFile } from "../features/registry/formats/file-format.js";
import { readToolFile, type ToolFile } from "../features/registry/formats/tool-file.js";
import { toDocument } from "../features/registry/formats/vendor-shapes.js";
import { invalidRequest, toolDocumentSchema } from "../features/registry/tools/document.js";
import { messageOf } from "../lib/errors.js";
import { parseJson } from "../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { LIMITS } from "../lib/limits.js";
import { io } from "./surroundings.js";

export interface FieldOptions {
  file?: string;
  set?: string[];
}

const FIELDS = new Map<string, z.ZodType>(Object.entries(toolDocumentSchema.shape));

/** `-` is stdin. A file is read only far enough to tell that it is too large. */
export async function toolFileAt(path: string, format?: FileFormat): Promise<ToolFile> {
  const stream = path === "-" ? io().stdin : createReadStream(path, { end: LIMITS.requestBytes });
  const bytes = await buffer(stream).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "ENOENT" ? "there is no such file" : messageOf(error);
    throw invalidRequest(`${path}: ${cause}.`, "Name a JSON, JSON Lines or YAML file, or - for stdin.");
  });
  return readToolFile(bytes, format ?? formatOfFile(path));
}

/** The first reading that the field admits: as text, as JSON, or as a list with commas. */
function valueFor(key: string, text: string): unknown {
  const admits = (value: unknown) => FIELDS.get(key)?.safeParse(value).success !== false;
  if (text === "") return null;
  if (admits(text)) return text;
  const items = text.split(",").map((item) => item.trim());
  const looksLikeJson = /^\s*[[{]/.test(text);
  if (!looksLikeJson && admits(items)) return items;
  try {
    return parseJson(text);
  } catch (error) {
    if (!looksLikeJson) return text;
    throw invalidRequest(`--set ${key}: its value is not valid JSON: ${messageOf(error)}`, "Quote it for your shell.");
  }
}

function assignment(text: string): [string, unknown] {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key) return [key, valueFor(key, value)];
  throw invalidRequest(
    `--set takes key=value, not ${JSON.stringify(text)}.`,
    "For example: --set tags=sales,crm/leads",
  );
}

async function fieldsIn(file: string): Promise<JsonObject> {
  const { rows } = await toolFileAt(file);
  if (rows.length === 1 && isJsonObject(rows[0]?.value)) return toDocument(rows[0].value);
  throw invalidRequest(`${file} must hold the fields of one tool.`, "For several, use toolcaddy registry import.");
}

export async function fieldsFrom({ file, set = [] }: FieldOptions): Promise<JsonObject> {
  return { ...(file !== undefined && (await fieldsIn(file))), ...Object.fromEntries(set.map(assignment)) };
}
