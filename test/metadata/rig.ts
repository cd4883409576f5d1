import { governed } from "../support/governed.js";
import { sandbox } from "../support/sandbox.js";

/** One scripted server, "up", behind a gateway on HTTP, and a caller who may use all of it. */
export async function withOverrides(tools, tool_overrides, config = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools });
  const served = await governed(box, { mcpServers: { up: { ...up.entry, tool_overrides } }, ...config });
  return { ...served, ...(await served.callerWith({})), box, up };
}

export async function findWith(client, args) {
  const { content } = await client.callTool({ name: "find_tools", arguments: args });
  return JSON.parse(content[0].text);
}

export const idsIn = ({ json }) => json.tools.map(({ tool_id }) => tool_id);
