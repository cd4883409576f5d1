import { ownerCaller } from "../../src/domain/caller.js";
import { callTool } from "../../src/mcp/gateway-surface.js";
import { sandbox } from "../support/sandbox.js";

export const caller = ownerCaller("stdio");
export const text = (value) => ({ type: "text", text: value });

/** A gateway over one scripted server, "up", with `tools/call` answered as it is for a client. */
export async function gatewayWith(tools, config = {}, entry = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools });
  const gateway = await box.open({ mcpServers: { up: { ...up.entry, ...entry } }, ...config });
  await gateway.catalog.waitForListings();
  const call = (name, args, { as = caller, ...options } = {}) =>
    callTool(gateway, as, { name, args }, options).then(({ result }) => result);
  const sent = () => up.received("tools/call").map(({ params }) => params.arguments);
  return { gateway, box, up, call, sent };
}
