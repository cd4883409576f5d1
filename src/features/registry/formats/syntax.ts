import { GatewayError } from "../../../lib/errors.js";
import { stringifyJson } from "../../../lib/json/exact.js";
import { LIMITS, overSize } from "../../../lib/limits.js";
import type { FileFormat } from "./file-format.js";
import { isEventStream, readJson } from "./json-reader.js";
import type { Parsed } from "./parsed.js";

const STARTS_AS_JSON = /^\s*(?:[[{]|\/[/*])/;

function decode(bytes: Uint8Array): string {
  if (bytes.length > LIMITS.requestBytes) {
    throw new GatewayError("request_invalid", `The text is ${overSize(LIMITS.requestBytes)}.`, {
      hint: "Import less at a time.",
    });
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new GatewayError("request_invalid", "The text is not UTF-8.", { hint: "Save it as UTF-8." });
  }
}

/** With no `format`, the text's start decides. JSON and JSON Lines are read alike. */
export async function readValues(bytes: Uint8Array, format?: FileFormat): Promise<Parsed> {
  const text = decode(bytes);
  const isJson = format ? format !== "yaml" : STARTS_AS_JSON.test(text) || isEventStream(text);
  return isJson ? readJson(text) : (await import("./yaml-reader.js")).readYaml(text);
}

/** The text of a file of tools, a tool a piece, so that a large one can be sent as it is written. */
export async function* writeTools(tools: readonly object[], format: FileFormat): AsyncGenerator<string> {
  const indented = (text: string, spaces: string) => text.replace(/(^|\n)(?=[^\n])/g, `$1${spaces}`);
  if (format === "jsonl") for (const tool of tools) yield `${stringifyJson(tool)}\n`;
  else if (format === "yaml") {
    const { writeYaml } = await import("./yaml-writer.js");
    yield tools.length > 0 ? "tools:\n" : "tools: []\n";
    // After a text that ends in blank lines, the writer marks the end of the document.
    for (const tool of tools) yield indented(writeYaml([tool]).replace(/\n\.\.\.\n$/, "\n"), "  ");
  } else {
    yield '{\n  "tools": [';
    for (const [at, tool] of tools.entries()) yield `${at > 0 ? "," : ""}\n${indented(stringifyJson(tool, 2), "    ")}`;
    yield "\n  ]\n}\n";
  }
}
