import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject } from "../lib/json/values.js";
import { decodeParamHeader, paramHeaders } from "../lib/transport/param-headers.js";

const HEADER_MISMATCH = -32020;

/** Any value may come in base64. Texts are compared, since decoding forgives bad padding and stray characters. */
function agrees(given: string, expected: string): boolean {
  return given === expected || given === `=?base64?${Buffer.from(decodeParamHeader(expected)).toString("base64")}?=`;
}

/** A proxy in front of the gateway may route on `Mcp-Param-*` headers, so they must say what the body says. */
export function refuseMismatchedHeaders(
  gateway: Gateway,
  caller: Caller,
  headers: Headers,
  body: unknown,
): Response | undefined {
  if (!isJsonObject(body) || body.method !== "tools/call" || !isJsonObject(body.params)) return undefined;
  const name = String(body.params.name);
  // A client can know of a header only if it was shown the tool's schema in a list.
  const isListed = gateway.config.exposure === "direct_flat" || gateway.config.coreTools.includes(name);
  for (const [header, expected] of Object.entries(
    paramHeaders(gateway.catalog.view(caller).get(name)?.inputSchema, body.params.arguments),
  )) {
    const given = headers.get(header);
    if (given === null ? !isListed : agrees(given, expected)) continue;
    const error = { code: HEADER_MISMATCH, message: `The ${header} header is missing, or differs from its argument.` };
    return Response.json({ jsonrpc: "2.0", id: body.id, error }, { status: 400 });
  }
  return undefined;
}
