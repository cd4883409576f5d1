import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { runTool } from "../../src/calls/built-in-tool.js";
import { ownerCaller } from "../../src/domain/caller.js";
import { FIND_TOOLS } from "../../src/mcp/tools/find-tools.js";
import { sandbox } from "../support/sandbox.js";

export const caller = ownerCaller("stdio");
export const findTools = async (gateway, caller, args) =>
  (await runTool(FIND_TOOLS, args, { gateway, caller, options: {} })).content[0].text;
export const realCount = (text) => countTokens(text, { disallowedSpecial: new Set() });

export function tool(name, description, properties = {}, more = {}) {
  const required = Object.keys(properties).slice(0, 1);
  return { name, description, inputSchema: { type: "object", properties, ...(required[0] && { required }) }, ...more };
}

/** A real gateway. An entry with `tools` is a scripted server that lists them. */
export async function gatewayWith(servers, settings = {}) {
  const box = sandbox();
  const fixtures = new Map();
  const entries = Object.entries(servers).map(([name, { tools, ...entry }]) => {
    if (tools) fixtures.set(name, box.fixture(name, { tools, quiet: true }));
    return [name, { ...fixtures.get(name)?.entry, ...entry }];
  });
  box.writeConfig({ mcpServers: Object.fromEntries(entries), ...settings });

  async function open() {
    const gateway = await box.open();
    const text = (args) => findTools(gateway, caller, args);
    return { gateway, text, find: async (args) => JSON.parse(await text(args)) };
  }
  return { ...(await open()), openAnother: open, breakServer: (name) => fixtures.get(name).rewrite({ exitWith: 1 }) };
}

export async function syncedWith(servers, settings) {
  const rig = await gatewayWith(servers, settings);
  await rig.gateway.sync();
  return rig;
}
