import { ownerCaller } from "../../domain/caller.js";
import { checkInventory, type InventoryRequest, inventoryGraph } from "../../features/inventory-check/check.js";
import { readInventory } from "../../features/inventory-check/inventory.js";
import { toMermaid } from "../../features/inventory-check/mermaid.js";
import type { Gateway } from "../../gateway.js";
import { warnOfFailures } from "../servers.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import type { Messages } from "../terminal/messages.js";
import { auditDocument, auditLines } from "./audit-report.js";

interface AuditOptions extends GlobalOptions {
  server?: string[];
  all?: boolean;
  mermaid?: boolean;
}

const caller = ownerCaller("cli");

async function reportOn(
  gateway: Gateway,
  log: Messages,
  options: AuditOptions,
  source: InventoryRequest,
): Promise<Report> {
  const request = { ...source, servers: options.server, onProgress: log.progress };
  if (options.mermaid) {
    const lines = toMermaid(await inventoryGraph(gateway, caller, request));
    return { json: () => ({ mermaid: lines.join("\n") }), lines: () => lines };
  }
  const outcome = await checkInventory(gateway, caller, request);
  if (outcome.search.degraded) log.warn(`Search was by keyword only. ${outcome.search.degraded}`);
  return { json: () => auditDocument(outcome), lines: () => auditLines(outcome, options.all === true) };
}

function onCatalog(options: AuditOptions): Promise<void> {
  return report(options, async ({ gateway, log, signal }) => {
    await gateway.catalog.waitForListings();
    warnOfFailures(gateway.servers.list(), log);
    return reportOn(gateway, log, options, { signal });
  });
}

async function onFile(file: string, options: AuditOptions): Promise<void> {
  const inventory = await readInventory(file);
  await report({ ...options, modelOnly: true }, ({ gateway, log, signal }) => {
    for (const warning of inventory.warnings) log.warn(warning);
    return reportOn(gateway, log, options, { inventory, signal });
  });
}

export function run(options: AuditOptions, file?: string): Promise<void> {
  return file === undefined ? onCatalog(options) : onFile(file, options);
}
