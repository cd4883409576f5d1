import type { Caller } from "../../../domain/caller.js";
import { GatewayError } from "../../../lib/errors.js";
import { isJsonObject } from "../../../lib/json/values.js";
import type { Registry, Written } from "../tools/api.js";
import { invalid } from "../tools/document.js";
import { toDocument } from "./foreign.js";
import type { Row, ToolFile } from "./tool-file.js";

export interface ImportOptions {
  /** For the tools that name none. */
  server?: string;
  replace?: boolean;
}

function documentIn({ value, shared }: Row, fallback: string | undefined): unknown {
  if (!isJsonObject(value)) return value;
  const document = toDocument(value);
  const server = document.server ?? shared?.server ?? fallback;
  if (server === undefined) {
    throw invalid(
      "server: required.",
      'Give each tool a "server", or name one for all: ?server=NAME, or --server NAME.',
      {
        errors: [{ field: "server", message: "required" }],
      },
    );
  }
  const ofList = server === (shared?.server ?? fallback) ? shared?.serverDescription : undefined;
  return { ...document, server, serverDescription: document.serverDescription ?? ofList };
}

/** Adds the line to a refusal that names its row by position. */
function withLine(error: unknown, { rows, single }: ToolFile): unknown {
  if (single || !(error instanceof GatewayError)) return error;
  const { code, message, hint, details } = error;
  const line = rows[Number(details.index)]?.line;
  return line
    ? new GatewayError(code, `Line ${line}, ${placed(message, details.index)}`, { hint, details: { ...details, line } })
    : error;
}

const placed = (message: string, index: unknown) =>
  message.startsWith("tools[") ? message : `tools[${index}]: ${message}`;

/** Registers all of a file's tools, or none. */
export async function importTools(
  registry: Registry,
  caller: Caller,
  file: ToolFile,
  { server, replace }: ImportOptions,
): Promise<Written[]> {
  try {
    const documents = file.rows.map((row, index) => {
      try {
        return documentIn(row, server);
      } catch (error) {
        if (error instanceof GatewayError) error.details.index = index;
        throw error;
      }
    });
    return await registry.create(caller, documents, { replace });
  } catch (error) {
    throw withLine(error, file);
  }
}
