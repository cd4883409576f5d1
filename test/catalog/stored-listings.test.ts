import { expect, onTestFinished, test, vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { ServerRegistry } from "../../src/catalog/server-registry.js";
import { loadSyncedListings } from "../../src/catalog/stored-listings.js";
import { ONLY_TOOLS, toListing } from "../../src/domain/listing.js";
import { tool } from "../support/sandbox.js";

test("a store that fails while a listing is being classified fails the load, and not the process", async () => {
  const listing = toListing({ ...ONLY_TOOLS, tools: [tool("get_note")] });
  const listings = {
    loadAll: async () => new Map([["endpoint", listing]]),
    recordsOfAll: () => Promise.reject(new Error("The store is gone.")),
  };
  const server = { name: "up" };
  const deps = { store: { listings, readsAtOnce: 1 }, catalog: new Catalog(new ServerRegistry([server])) };
  // Every slice then seems long, so the classifier pauses as it does in a large listing.
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 1_000));
  const unhandled = vi.fn();
  process.on("unhandledRejection", unhandled);
  onTestFinished(() => {
    clock.mockRestore();
    process.off("unhandledRejection", unhandled);
  });

  const loading = loadSyncedListings(deps, [{ server, key: { source: "up", endpoint: "endpoint" } }]);
  await expect(loading).rejects.toThrow("The store is gone.");
  expect(unhandled).not.toHaveBeenCalled();
});
