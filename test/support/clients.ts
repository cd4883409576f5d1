import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport as StreamsV1 } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { onTestFinished } from "vitest";
import { E2E, startInProcess, within } from "./in-process.js";
import { ADMIN_TOKEN, startHttpGateway } from "./processes.js";
import { CLI } from "./sandbox.js";

const INFO = { name: "test-client", version: "1" };
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

/** Each real client that the gateway must serve. */
export const CLIENTS = ["1.x", "2.x legacy", "2.x modern"].flatMap((sdk) =>
  ["stdio", "http"].map((over) => ({ sdk, over })),
);

/** The client's end of a `toolcaddy serve` in this process. The SDKs' server transports work on any two streams. */
function inProcessTransport(box, v1) {
  const { stdin, stdout, stderr, ended } = startInProcess(box, ["serve"]);
  stderr.resume();
  class Transport extends (v1 ? StreamsV1 : StdioServerTransport) {
    async close() {
      await super.close();
      stdout.resume();
      stdin.end();
      await ended;
    }
  }
  const transport = new Transport(stdout, stdin);
  void ended.then(() => transport.close());
  return transport;
}

async function transportTo(box, { v1, over, url, command }) {
  if (over === "http") {
    const endpoint = new URL("/mcp", url ?? (await startHttpGateway(box)).url);
    const requestInit = { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
    return new (v1 ? HttpV1 : StreamableHTTPClientTransport)(endpoint, { requestInit });
  }
  if (!E2E && !command) return inProcessTransport(box, v1);
  const built = { command: process.execPath, args: [CLI, "serve"], env: box.env, stderr: "ignore" };
  return new (v1 ? StdioV1 : StdioClientTransport)({ ...built, ...command });
}

/**
 * Connects a real client to `toolcaddy serve` in the sandbox, or to `url`. The gateway is a real process only in an
 * end-to-end test, or when a `command` is given: its keys replace those of the built command, so `{}` is just that.
 */
export async function connectClient(box, { sdk = "2.x legacy", over = "stdio", capabilities = {}, url, command } = {}) {
  const v1 = sdk === "1.x";
  const client = v1
    ? new ClientV1(INFO, { capabilities })
    : new Client(INFO, { capabilities, ...(sdk === "2.x modern" && MODERN) });
  const connect = async () => {
    const transport = await transportTo(box, { v1, over, url, command });
    await client.connect(transport);
    return transport;
  };
  const transport = await (over === "stdio" ? within(box, connect) : connect());
  onTestFinished(() => client.close());

  const call = (name, args = {}, options = undefined) =>
    v1
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return {
    client,
    transport,
    call,
    find: async (args) => JSON.parse(textOf(await call("find_tools", args))),
    async onToolsChanged(listener) {
      client.setNotificationHandler(
        v1 ? ToolListChangedNotificationSchema : "notifications/tools/list_changed",
        listener,
      );
      if (sdk === "2.x modern") await client.listen({ toolsListChanged: true });
    },
  };
}

export const textOf = (result) => result.content.map((block) => block.text ?? "").join("\n");
export const errorCodeOf = (result) => result._meta?.["toolcaddy/error"]?.code;
