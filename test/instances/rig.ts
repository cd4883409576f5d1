import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { owner, tool } from "../support/sandbox.js";

export const GET_ORDER = tool("get_order", { description: "Fetch an order." });
export const tenant = (name) => ({ ...owner, tenant: name });

/** An MCP server in this process, whose tools answer with its name. It also serves `/health`. */
export async function instance(name, tools = [GET_ORDER]) {
  const state = { health: 200, checks: 0, calls: 0, metas: [], headers: [], gate: undefined };
  const build = () => {
    const server = new McpServer({ name, version: "1" });
    for (const { name: toolName, inputSchema, ...rest } of tools) {
      server.registerTool(
        toolName,
        { ...rest, inputSchema: fromJsonSchema(inputSchema) },
        async (_, { mcpReq, http }) => {
          state.calls++;
          state.metas.push(mcpReq._meta);
          state.headers.push(Object.fromEntries(http.req.headers));
          await state.gate;
          return { content: [{ type: "text", text: name }] };
        },
      );
    }
    return server;
  };
  const mcp = toNodeHandler(createMcpHandler(build));
  const http = createServer((request, response) => {
    if (request.url !== "/health") return mcp(request, response);
    state.checks++;
    return response.writeHead(state.health).end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const stop = () => http.close().closeAllConnections();
  onTestFinished(stop);
  const origin = `http://127.0.0.1:${http.address().port}`;
  return Object.assign(state, { origin, stop, entry: (rest = {}) => ({ id: name, url: `${origin}/mcp`, ...rest }) });
}

/** The name of the instance that answers. */
export async function who(gateway, { caller = owner, name = "shop__get_order", args = {}, ...routing } = {}) {
  const { result } = await gateway.call(caller, { name, arguments: args, routing });
  return result.content[0].text;
}

/** How many of some calls, made one after another, each instance answered. */
export async function spread(gateway, count, options = {}) {
  const counts = {};
  for (let done = 0; done < count; done++) {
    const name = await who(gateway, options);
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}
