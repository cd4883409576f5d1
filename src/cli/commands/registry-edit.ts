import type { Caller } from "../../domain/caller.js";
import { toolVersion } from "../../features/registry/changes/history.js";
import type { Precondition, ToolRegistry, WrittenTool } from "../../features/registry/tools/api.js";
import { invalidRequest } from "../../features/registry/tools/document.js";
import type { Gateway } from "../../gateway.js";
import { inventoryEntries, inventoryTool } from "../../http/inventory.js";
import { changeLines } from "../change-lines.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import { oneLine } from "../terminal/text.js";
import { type FieldOptions, fieldsFrom } from "../tool-fields.js";

interface Options extends GlobalOptions, FieldOptions {
  ifVersion?: number;
}

async function outcomeOf(gateway: Gateway, caller: Caller, { tool, version, outcome }: WrittenTool): Promise<Report> {
  const changes = outcome === "updated" ? (await toolVersion(gateway, caller, tool.id, version)).changes : [];
  const state = { created: "registered, as", updated: "now at", unchanged: "unchanged, at" }[outcome];
  return {
    json: async () => (await inventoryEntries(gateway, caller, [tool]))[0],
    lines: () => [
      `${tool.id} is ${state} version ${version}.`,
      ...changeLines(changes),
      ...(tool.status === "active" ? [] : [oneLine(`It is ${tool.status}. ${tool.statusReason ?? ""}`)]),
    ],
  };
}

function change(
  options: Options,
  name: string,
  write: (registry: ToolRegistry, caller: Caller, id: string, precondition: Precondition) => Promise<WrittenTool>,
): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { id } = await inventoryTool(gateway, caller, name);
    const written = await write(gateway.registry, caller, id, { ifMatch: options.ifVersion?.toString() });
    return outcomeOf(gateway, caller, written);
  });
}

export async function add(options: Options, server: string, name: string, description?: string): Promise<void> {
  const fields = await fieldsFrom(options);
  const document = { inputSchema: { type: "object" }, ...fields, server, name, ...(description && { description }) };
  return report(options, async ({ gateway, caller }) => {
    const [written] = await gateway.registry.create(caller, [document]);
    return outcomeOf(gateway, caller, written as WrittenTool);
  });
}

export async function update(options: Options, name: string): Promise<void> {
  if (!options.file && !options.set)
    throw invalidRequest("There is nothing to change.", "Add --set KEY=VALUE, or --file FILE.");
  const fields = await fieldsFrom(options);
  return change(options, name, (registry, caller, id, precondition) =>
    registry.update(caller, id, fields, precondition),
  );
}

export function remove(options: Options, name: string): Promise<void> {
  return change(options, name, (registry, caller, id, precondition) => registry.remove(caller, id, precondition));
}

export function rollback(options: Options, name: string, version: number): Promise<void> {
  return change(options, name, (registry, caller, id, precondition) =>
    registry.rollback(caller, id, version, precondition),
  );
}
