import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import type { StdioEndpoint } from "../../config/endpoints.js";
import type { JsonObject } from "../../lib/json/values.js";
import { LIMITS } from "../../lib/limits.js";
import { LineTransport } from "../../lib/transport/line-transport.js";
import { type Ending, launch, type ServerProcess } from "./launch.js";

/** MCP over the pipes of a server that we launch. The server ends with the transport, and the transport with it. */
export class ProcessTransport extends LineTransport {
  // The SDK tells a stdio transport by these two, and then takes silence after its era probe to mean legacy.
  readonly pid: number | undefined;
  readonly stderr: NodeJS.ReadableStream;
  /** How the server ended. Set before `onclose`. */
  ending: Ending | undefined;

  private readonly server: ServerProcess;

  constructor(
    endpoint: StdioEndpoint,
    private readonly onOutput: (text: string) => void,
  ) {
    const server = launch(endpoint);
    super(server.child.stdout, server.child.stdin, LIMITS.upstreamMessageBytes);
    this.server = server;
    this.pid = server.child.pid;
    this.stderr = server.child.stderr.setEncoding("utf8").on("data", onOutput);
  }

  get ended(): Promise<Ending> {
    return this.server.ended;
  }

  override async start(): Promise<void> {
    await super.start();
    void this.server.ended.then(() => this.close());
  }

  override async close(): Promise<void> {
    await this.server.stop();
    this.ending = await this.server.ended;
    await super.close();
  }

  protected override receive(message: JsonObject, line: string): void {
    const isMessage = message.jsonrpc === "2.0" || ("id" in message && ("result" in message || "error" in message));
    if (isMessage) this.onmessage?.(message as JSONRPCMessage);
    else this.receiveStray(line);
  }

  /** A banner or a log line. */
  protected override receiveStray(line: string | undefined, fault?: string): void {
    this.onOutput(`${line ?? `(a line on stdout that is ${fault})`}\n`);
  }
}
