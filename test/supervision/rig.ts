import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot, sandbox, tool } from "../support/sandbox.js";

export const SOON = { timeout: 10_000 };
export const failureOf = (call) =>
  call.then(
    (result) => Promise.reject(new Error(`It succeeded: ${JSON.stringify(result)}`)),
    (error) => error,
  );

/** See unruly-server.mjs. */
export function unruly(box, ...habits) {
  const log = join(box.home, "unruly.log");
  writeFileSync(log, "");
  const received = (method) =>
    readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((message) => message.method === method);
  const args = [fromRoot("test/supervision/unruly-server.mjs"), ...habits];
  return {
    entry: { command: process.execPath, args, env: { LOG: log } },
    received,
    pids: () => received("launched").flatMap(({ params }) => params.pids),
  };
}

export async function withUnruly(entry = {}, ...habits) {
  const box = sandbox();
  const up = unruly(box, ...habits);
  return { box, up, gateway: await box.open({ mcpServers: { up: { ...up.entry, ...entry } } }) };
}

export const TOOLS = [tool("get_item"), tool("add_item")];

export async function withFixture(entry = {}, script = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: TOOLS, quiet: true, ...script });
  const gateway = await box.open({ mcpServers: { up: { ...up.entry, ...entry } } });
  await gateway.catalog.waitForListings();
  return { box, up, gateway };
}
