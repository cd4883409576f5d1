// Answers a call after COUNT progress and log messages of SIZE bytes each, and writes the file DONE when they have left.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) =>
  new Promise((sent) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, sent));
const text = "x".repeat(Number(process.env.SIZE));

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "flood", version: "1" };
    return send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {}, logging: {} }, serverInfo },
    });
  }
  if (method === "tools/list")
    return send({ id, result: { tools: [{ name: "get_all", inputSchema: { type: "object" } }] } });
  if (method !== "tools/call")
    return id === undefined || send({ id, error: { code: -32601, message: "No such method" } });
  const { progressToken } = params._meta;
  for (let progress = 1; progress <= Number(process.env.COUNT); progress++) {
    await send({ method: "notifications/progress", params: { progressToken, progress, message: text } });
    await send({ method: "notifications/message", params: { level: "error", data: text } });
  }
  await send({ id, result: { content: [{ type: "text", text: "finished" }] } });
  writeFileSync(process.env.DONE, "");
});
