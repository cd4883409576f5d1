import { connectClient } from "../support/clients.js";
import { serve } from "../support/http.js";
import { owner, sandbox, tool } from "../support/sandbox.js";
import { chatService } from "./providers.js";

const byId = { inputSchema: { type: "object", properties: { id: { type: "integer" } }, required: ["id"] } };
export const TOOLS = [tool("get_note"), tool("create_note"), tool("delete_note", byId)];
export const NOTES = "delegate_to_specialized_notes";

export const calling = (...calls) => ({ calls });
export const reportOf = (result) => JSON.parse(result.content.at(-1).text);
export const outcomesOf = (result) => reportOf(result).calls.map(({ name, outcome }) => `${name} ${outcome}`);
export const errorOf = (result) => result._meta["toolcaddy/error"];
export const auditOf = async (gateway) => (await gateway.auditLog.list(owner, { limit: 200 })).events;

/** A real client of a gateway in `delegate` mode, with the domain `notes`. Over HTTP the gateway is in this process. */
export async function rig({
  provider = "openai",
  config = {},
  tools = TOOLS,
  servers = () => ({}),
  over = "http",
  ...client
} = {}) {
  const box = sandbox();
  const model = await chatService(provider);
  const notes = box.fixture("notes", { tools, instructions: "Notes are kept for a year." });
  const mcpServers = { notes: { ...notes.entry, hint: "Ids are integers." }, ...servers(box) };
  const whole = { tool_exposure_mode: "delegate", chat: model.chat, mcpServers, ...config };
  box.writeConfig(whole);
  const { gateway, url } = over === "http" ? await serve(box, whole) : {};
  const connected = await connectClient(box, { over, url, ...client });
  return {
    ...connected,
    box,
    model,
    notes,
    gateway,
    config: whole,
    ran: () => notes.received("tools/call").map(({ params }) => params.name),
    delegate: (task = "Tidy my notes", options = undefined) => connected.call(NOTES, { task }, options),
  };
}
