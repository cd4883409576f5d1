// Syncs and writes until it is killed, and prints a line for each change that the store has acknowledged.
import { writeSync } from "node:fs";
import { toListing } from "../../dist/domain/listing.js";
import { openStore } from "../../dist/store/store.js";

const [dataDir, own] = process.argv.slice(2);
const store = await openStore(dataDir, "default");

for (let round = 0; ; round++) {
  const mark = `${own} ${round}`;
  // More tools than one statement holds, each marked like the listing itself.
  const tools = Array.from({ length: 250 }, (_, n) => ({ name: `t${n}`, description: mark }));
  const listing = toListing({ tools, instructions: mark, warnings: [] });
  for (const source of [own, "shared"]) {
    const review = { source, tools: [], mode: "none", known: new Map(), judged: [], inherited: new Map() };
    await store.listings.replace({ source, endpoint: source }, listing, review);
  }
  await store.events.append([{ id: mark, at: Date.now(), kind: "call", outcome: "ok" }]);
  writeSync(1, `${mark}\n`);
  // Leaves the lock free for the others.
  await new Promise((resolve) => setTimeout(resolve, 30));
}
