import type { FastifyReply } from "fastify";
import type { Caller } from "../domain/caller.js";
import { toolId } from "../domain/ids.js";
import type { Tool } from "../domain/tool.js";
import { toolEtag } from "../features/registry/tools/revise.js";
import type { Gateway } from "../gateway.js";
import { GatewayError } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import { registryEntries } from "../operations/tool-documents.js";
import { sendTagged } from "./etag.js";

export const COLD_START_WAIT_MS = 5000;

/** One tool by id or alias, whatever its status if the caller manages it. On a cold start it waits for the tool, or for the listings to end. */
export async function inventoryTool(gateway: Gateway, caller: Caller, name: string, waitMs?: number): Promise<Tool> {
  const lookUp = () => gateway.registry.get(caller, name);
  await gateway.catalog.waitForListings({ waitMs, enough: () => lookUp() !== undefined });
  const tool = lookUp();
  if (tool) return tool;
  const nearest = gateway.catalog.view(caller).nearest(name);
  throw new GatewayError("tool_unknown", `There is no tool "${name}".`, {
    hint: nearest.length > 0 ? `Nearest ids: ${nearest.join(", ")}.` : "List the tools to see their ids.",
    details: { nearest },
  });
}

/** A tool's metadata without its references to tools that the caller may not know of. */
function metadataFor(gateway: Gateway, caller: Caller, tool: Tool): Tool["metadata"] {
  const { server, metadata } = tool;
  if (gateway.registry.manages(caller, tool)) return metadata;
  const view = gateway.catalog.view(caller);
  const isVisible = (name: string) => (view.get(name) ?? view.get(toolId(server, name))) !== undefined;
  const { successor, requires, works_with, conflicts_with } = metadata;
  return {
    ...metadata,
    successor: successor && isVisible(successor) ? successor : undefined,
    requires: requires?.filter(isVisible),
    works_with: works_with?.filter(isVisible),
    conflicts_with: conflicts_with?.filter(isVisible),
  };
}

export async function inventoryEntries(gateway: Gateway, caller: Caller, tools: readonly Tool[]) {
  const { registry } = gateway;
  const standings = tools.map((tool) => ({
    deprecation: gateway.catalog.view(caller).deprecationOf(tool),
    origin: registry.originOf(tool),
    registry_version: registry.currentVersion(tool),
    metadata: metadataFor(gateway, caller, tool),
  }));
  const entries = await registryEntries(tools, gateway.search.tokens);
  return entries.map((entry, at) => ({ ...entry, ...standings[at] }));
}

/** One tool's entry, with the ETag that a later write can name. */
export async function sendEntry(reply: FastifyReply, gateway: Gateway, tool: Tool, version: number) {
  const [entry] = await inventoryEntries(gateway, reply.request.caller, [tool]);
  const body = stringifyJson({ ...entry, registry_version: version });
  return sendTagged(reply, body, toolEtag(version, body));
}
