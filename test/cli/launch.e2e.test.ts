import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectClient, textOf } from "../support/clients.js";
import { run } from "../support/commands.js";
import { CLI, sandbox, tool } from "../support/sandbox.js";

/** Loaded before the gateway, it writes down each script that the gateway launches. */
const watcher = (log) => `
  import { subscribe } from "node:diagnostics_channel";
  import { appendFileSync } from "node:fs";
  subscribe("child_process", ({ process: child }) =>
    child.on("spawn", () => appendFileSync(${JSON.stringify(log)}, child.spawnargs.join(" ") + "\\n")));`;

test("the model that is launched while the gateway loads is the one that answers the first search", async () => {
  const box = sandbox();
  const tools = [tool("refund_charge", { description: "Refund a charge" }), tool("plan_route")];
  box.writeConfig({ embeddings: {}, mcpServers: { shop: box.fixture("shop", { tools, ownProcess: true }).entry } });
  await run(box, ["sync"]);

  const log = join(box.home, "launched.txt");
  const preload = `data:text/javascript,${encodeURIComponent(watcher(log))}`;
  const command = { command: process.execPath, args: ["--import", preload, CLI, "serve", "--no-daemon"] };
  const { call } = await connectClient(box, { command });
  const reply = textOf(await call("find_tools", { query: "give money back" }));
  expect(reply).toContain("shop__refund_charge");
  expect(readFileSync(log, "utf8").match(/model-main\.js/g)).toHaveLength(1);
});
