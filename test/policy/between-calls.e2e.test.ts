import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, fromRoot, sandbox } from "../support/sandbox.js";

test("a server that a profile hides can send its client no log and no question", async () => {
  const box = sandbox();
  const doneFile = (name) => join(dirname(box.configFile), `${name}.done`);
  const restless = (name) => ({
    command: process.execPath,
    args: [fromRoot("test/policy/restless-server.mjs"), name, doneFile(name)],
  });
  box.writeConfig({
    mcpServers: { wiki: restless("wiki"), payroll: { ...restless("payroll"), tags: ["hr"] } },
    // By tag, since a server that is ruled out by name is never launched.
    profiles: { reader: { deny: { tags: ["hr"] } } },
  });
  const heard = [];
  const client = new Client({ name: "test-client", version: "1" }, { capabilities: { elicitation: {}, roots: {} } });
  client.setRequestHandler("roots/list", () => ({ roots: [] }));
  client.setRequestHandler("elicitation/create", ({ params }) => {
    heard.push(params.message);
    return { action: "cancel" };
  });
  client.setNotificationHandler("notifications/message", ({ params }) => void heard.push(params.data));
  const args = [CLI, "serve", "--profile", "reader"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: box.env, stderr: "ignore" }));
  onTestFinished(() => client.close());

  await vi.waitFor(() => expect(["wiki", "payroll"].map(doneFile).every(existsSync)).toBe(true), { timeout: 20_000 });
  expect(heard.toSorted()).toEqual(["log of wiki", "question of wiki"]);
});
