import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { buildTool } from "../../src/catalog/build-tool.js";
import { cacheDir } from "../../src/config/location.js";
import { ownerCaller } from "../../src/domain/caller.js";
import { fingerprintJson } from "../../src/lib/json/fingerprint.js";
import { silentLog } from "../../src/lib/log.js";
import { createEmbedder } from "../../src/models/create-embedder.js";
import { SearchEngine } from "../../src/search/engine.js";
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

/** A search engine over a real store, closed when the test ends. */
export async function finderOf(tools, { folder, background = true, ...options } = {}) {
  const store = await openStore(folder ?? (await tempFolder()), "test");
  let current = tools;
  const finder = new SearchEngine({
    vectors: store.vectors,
    claims: store.claims,
    log: silentLog,
    tools: () => current,
    ...options,
  });
  if (background) finder.embed();
  onTestFinished(async () => {
    await finder.close();
    await store.close();
  });
  function setTools(next) {
    current = next;
  }
  // These tests are of the tools' own text, so the priors and the graph are left out.
  function search(query, { without = [], ...request } = {}) {
    const leftOut = new Set(["priors", "graph", ...without]);
    return finder.search(ownerCaller("library"), { query, limit: 8, admits: () => true, without: leftOut, ...request });
  }
  const names = async (query, request) => (await search(query, request)).hits.map((hit) => hit.tool.name);
  return { finder, store, search, names, setTools };
}
