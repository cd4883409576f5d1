// An MCP client that keeps every message as it came. The SDK's clients drop the keys that they don't know.
import { createInterface } from "node:readline";

const KEY = "io.modelcontextprotocol/";
const clientInfo = { name: "wire-client", version: "1" };

/** `answers` has the result for each method that a server may ask. `request` gives `{ result }` or `{ error }`. */
export async function wireClient(
  { stdin, stdout },
  { era = "legacy", capabilities = {}, answers = {}, beforeRetry } = {},
) {
  const [waiting, heard] = [new Map(), []];
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const answer = ({ method, params }) => {
    heard.push({ method, params });
    return answers[method];
  };
  createInterface({ input: stdout }).on("line", (line) => {
    const { jsonrpc: _, id, ...message } = JSON.parse(line);
    if (!message.method) waiting.get(id)?.(message);
    else if (id === undefined) heard.push(message);
    else send({ id, result: answer(message) });
  });

  const envelope = era === "modern" && {
    [`${KEY}protocolVersion`]: "2026-07-28",
    [`${KEY}clientInfo`]: clientInfo,
    [`${KEY}clientCapabilities`]: capabilities,
    [`${KEY}logLevel`]: "debug",
  };
  async function request(method, given = {}) {
    const params = envelope ? { ...given, _meta: { ...envelope, ...given._meta } } : given;
    const id = waiting.size + 1;
    const reply = await new Promise((resolve) => {
      waiting.set(id, resolve);
      send({ id, method, params });
    });
    if (reply.result?.resultType !== "input_required") return reply;
    const { inputRequests, requestState } = reply.result;
    const inputResponses = Object.fromEntries(Object.entries(inputRequests).map(([key, one]) => [key, answer(one)]));
    await beforeRetry?.();
    return request(method, { ...given, inputResponses, requestState });
  }

  const opened = await (envelope
    ? request("server/discover")
    : request("initialize", { protocolVersion: "2025-11-25", clientInfo, capabilities }));
  if (!envelope) send({ method: "notifications/initialized" });
  return {
    opened,
    heard,
    request,
    call: (name, args = {}, rest = {}) => request("tools/call", { name, arguments: args, ...rest }),
    names: async () => (await request("tools/list")).result.tools.map(({ name }) => name),
  };
}
