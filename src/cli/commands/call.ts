import { text as readText } from "node:stream/consumers";
import type { DryRun } from "../../calls/api.js";
import { dryRunDocument } from "../../calls/render.js";
import { explainKnownError } from "../../domain/known-errors.js";
import type { CallProgress, ToolResult } from "../../domain/result.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { parseJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { type Ask, visibleJson } from "../../policy/confirmation/question.js";
import { type GlobalOptions, report } from "../session.js";
import { io } from "../surroundings.js";
import { askAtTerminal } from "../terminal/ask.js";
import { jsonText } from "../terminal/output.js";
import { facts, paragraphs } from "../terminal/table.js";
import { counted, oneLine, plainText } from "../terminal/text.js";

const PROGRESS_LINE_MS = 1000;

interface CallFlags extends GlobalOptions {
  dryRun?: boolean;
  /** `--version` is the program's own. */
  toolVersion?: string;
  client?: string;
  region?: string;
}

function parseArguments(text: string): JsonObject {
  const hint = `Pass one object, quoted for your shell, such as '{"path": "notes.md"}', or - to read it from stdin.`;
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new GatewayError("request_invalid", `The arguments are not valid JSON: ${messageOf(error)}`, { hint });
  }
  if (isJsonObject(value)) return value;
  throw new GatewayError("request_invalid", "The arguments are not a JSON object.", { hint });
}

/** Text as it is. Anything else is described, since its bytes mean nothing in a terminal. */
function blockText(block: JsonObject): string {
  const { text, uri, mimeType, data, blob } = isJsonObject(block.resource) ? block.resource : block;
  if (typeof text === "string") return plainText(text).replace(/\n$/, "");
  const bytes = data ?? blob;
  const size = typeof bytes === "string" && counted(Buffer.byteLength(bytes, "base64"), "byte");
  const known = [block.type, uri, mimeType, size].filter((fact) => typeof fact === "string");
  return oneLine(`[${known.join(", ")}${size ? "; --json gives the data" : ""}]`);
}

function resultLines({ content, structuredContent }: ToolResult): string[] {
  return content.length === 0 && structuredContent !== undefined
    ? [jsonText(structuredContent)]
    : content.map(blockText);
}

function dryRunLines({ tool, instance, arguments: args, needsApproval, refusal }: DryRun): string[] {
  const about = facts({
    Tool: `${tool.id} (${tool.safety})`,
    Server: tool.server,
    Instance: instance,
    Approval: needsApproval ? "needed" : "not needed",
    Refusal: refusal && `${refusal.message} ${refusal.hint ?? ""}`,
  });
  return paragraphs([...about, visibleJson(args)], ["This was a dry run. Nothing was sent."]);
}

export async function run(options: CallFlags, name: string, json = "{}"): Promise<void> {
  const target = { name, arguments: parseArguments(json === "-" ? await readText(io().stdin) : json) };
  const wishes = { version: options.toolVersion, client: options.client, region: options.region };
  const interactive = io().stdin.isTTY && io().stderr.isTTY && json !== "-" && !options.json;
  function pointToSchema(error: unknown): never {
    if (!(error instanceof GatewayError && error.details.input_schema)) throw error;
    // Only --json prints the details, which hold the schema.
    const hint = `To see its schema, run toolcaddy tools ${name}`;
    throw new GatewayError(error.code, error.message, { hint, details: error.details });
  }

  await report(options, async ({ gateway, caller, log, signal }) => {
    if (options.dryRun) {
      const [planned] = (await gateway.calls
        .dryRun(caller, [target], { signal, routing: wishes })
        .catch(pointToSchema)) as [DryRun];
      return { json: () => ({ dry_run: dryRunDocument(planned) }), lines: () => dryRunLines(planned) };
    }
    let shownAt = 0;
    const onProgress = ({ progress, total, message }: CallProgress) => {
      if (Date.now() - shownAt < PROGRESS_LINE_MS) return;
      shownAt = Date.now();
      log.info(`Progress: ${progress}${total ? ` of ${total}` : ""}${message ? ` (${oneLine(message)})` : ""}`);
    };
    const ask: Ask = (...question) => {
      // A progress bar would be drawn over the question.
      log.end();
      return askAtTerminal(...question);
    };
    const request = { ...target, signal, wishes, onProgress, ask: interactive ? ask : undefined };
    const { tool, result, deprecation, knownError } = await gateway.call(caller, request).catch(pointToSchema);
    if (deprecation) log.warn(`${tool.id}: ${deprecation.message}`);
    if (knownError) log.warn(oneLine(explainKnownError(knownError)));
    return { failed: result.isError === true, json: () => result, lines: () => resultLines(result) };
  });
}
