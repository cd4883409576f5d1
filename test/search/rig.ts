import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { buildTool } from "../../src/catalog/build-tool.js";
import { cacheDir } from "../../src/config/location.js";
import { fingerprintJson } from "../../src/lib/json/fingerprint.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import { createFinder } from "../../src/search/finder.js";
import { openStore } from "../../src/store/store.js";

export function tool(server, name, description = "", inputSchema = {}, metadata = {}) {
  const definition = { name, description, inputSchema };
  return buildTool(
    { name: server, toolOverrides: new Map([[name, metadata]]) },
    { definition, fingerprint: fingerprintJson([name, description]) },
  );
}

export const office = [
  tool("mail", "send_message", "Send an email to one or more recipients"),
  tool("mail", "search_messages", "Search the inbox for emails"),
  tool("calendar", "create_event", "Add a meeting to the calendar"),
  tool("calendar", "delete_event", "Remove a meeting from the calendar"),
  tool("billing", "refund_charge", "Refund a payment to a customer"),
  tool("billing", "list_invoices", "List the invoices of an account"),
  tool("weather", "get_forecast", "Get the weather forecast for a city"),
  tool("files", "read_file", "Read the contents of a file on disk"),
];

export function realModel() {
  const config = { provider: "local", pooling: "mean", queryPrefix: "", documentPrefix: "" };
  return createEmbedder(config, { cacheDir: cacheDir(), log: silentLog });
}

export async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), "toolcaddy-search-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A finder over a real store, closed when the test ends. */
export async function finderOf(tools, { folder, ...options } = {}) {
  const store = await openStore(folder ?? (await tempFolder()), "test");
  const finder = createFinder({ vectors: store.vectors, claims: store.claims, log: silentLog, ...options });
  onTestFinished(async () => {
    await finder.close();
    await store.close();
  });
  finder.setTools(tools);
  const search = (query, request = {}) => finder.search({ query, limit: 8, admits: () => true, ...request });
  const names = async (query, request) => (await search(query, request)).hits.map((hit) => hit.tool.name);
  return { finder, store, search, names };
}
