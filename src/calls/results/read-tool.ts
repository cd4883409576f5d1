import { GatewayError } from "../../lib/errors.js";
import { exactDigits } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { listNames } from "../../lib/text.js";
import type { ResultQuery } from "../api.js";

export const READ_RESULT = {
  name: "read_result",
  description: "Read a result that was too large: a page, lines matching a regex, the last lines, or a JSON path.",
  inputSchema: {
    type: "object",
    properties: {
      handle: { type: "string" },
      offset: { type: "integer" },
      grep: { type: "string" },
      context: { type: "integer" },
      tail: { type: "integer" },
      path: { type: "string" },
    },
    required: ["handle"],
  },
};

const FIELDS = Object.keys(READ_RESULT.inputSchema.properties);
const MAX_TEXT = 500;
const MAX_CONTEXT = 100;

function invalid(message: string): GatewayError {
  return new GatewayError("request_invalid", message, {
    hint: 'Give "handle" from the first line of a preview, and any of offset, grep, context, tail and path.',
  });
}

/** Takes what models really send: "8" for 8, 404 for "404", and null or "" for absent. */
export function readResultArguments(args: JsonObject): ResultQuery {
  function text(field: string): string | undefined {
    const value = args[field] ?? "";
    if (typeof value !== "string" && typeof value !== "number") throw invalid(`"${field}" must be text.`);
    const given = exactDigits(value) ?? String(value);
    if (given.length > MAX_TEXT) throw invalid(`"${field}" is over ${MAX_TEXT} characters.`);
    return given || undefined;
  }
  function count(field: string): number | undefined {
    const value = args[field] ?? "";
    if (typeof value !== "object" && /^\d*$/.test(String(value))) return Number(value) || undefined;
    throw invalid(`"${field}" must be a whole number, 0 or more.`);
  }

  const handle = text("handle")
    ?.replace(/^\s*handle:/, "")
    .trim();
  if (!handle) throw invalid('"handle" is missing.');
  const query = { offset: count("offset"), grep: text("grep"), tail: count("tail"), path: text("path") };
  // A pattern under the wrong key would otherwise be answered with a whole page.
  const strays = Object.keys(args).filter((key) => !FIELDS.includes(key));
  if (strays.length > 0 && args.offset === undefined && Object.values(query).every((value) => value === undefined)) {
    throw invalid(`read_result has no argument of this name: ${listNames(strays, 100)}.`);
  }
  if (query.offset && query.tail && !query.grep) throw invalid('Give "offset" or "tail", but not both.');
  return { handle, ...query, context: Math.min(count("context") ?? 0, MAX_CONTEXT) };
}
