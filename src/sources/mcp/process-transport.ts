/** MCP over the pipes of a server that we launch. The server ends with the transport, and the transport with it. */
import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { stringifyJson, tryParseJson } from "../../lib/json/exact.js";
import { asObject, type JsonObject } from "../../lib/json/values.js";
import { LIMITS } from "../../lib/limits.js";
import { LineTransport } from "../../lib/transport/line-transport.js";
import { splitStrayOutput } from "../../lib/transport/stray-output.js";
import type { Exit, ServerProcess } from "./launch.js";

/** A server may log a message just before it sends it, so one that is found in other output waits for the real one. */
const HOLD_MS = 25;
/** What a server may send. Any other method in its output is our own message, which it has logged. */
const SERVER_METHOD = /^(ping$|roots\/|sampling\/|elicitation\/|notifications\/(?!initialized|roots\/|cancelled))/;

const isMessage = (value: JsonObject) =>
  value.jsonrpc === "2.0" || ("id" in value && ("result" in value || "error" in value));

export class ProcessTransport extends LineTransport {
  // The SDK recognises a stdio transport by these two, and then takes silence after its era probe to mean legacy.
  readonly pid: number | undefined;
  readonly stderr: NodeJS.ReadableStream;
  /** How the server ended. Set before `onclose`. */
  exit: Exit | undefined;
  /** The server has sent a message. */
  hasSpoken = false;
  readonly #server: ServerProcess;
  readonly #onOutput: (text: string) => void;
  #held: { text: string; message: JsonObject }[] = [];
  #holding: NodeJS.Timeout | undefined;

  constructor(server: ServerProcess, onOutput: (text: string) => void) {
    super(server.child.stdout, server.child.stdin, LIMITS.upstreamMessageBytes);
    this.#server = server;
    this.#onOutput = onOutput;
    this.pid = server.child.pid;
    this.stderr = server.child.stderr.setEncoding("utf8").on("data", onOutput);
  }

  override async start(): Promise<void> {
    await super.start();
    void this.#server.ended.then(() => this.close());
  }

  override async close(): Promise<void> {
    await this.#server.stop();
    this.exit = await this.#server.ended;
    this.#release();
    await super.close();
  }

  protected override receive(message: JsonObject, line: () => string): void {
    if (!isMessage(message)) {
      this.receiveUnreadable(line());
      return;
    }
    this.hasSpoken = true;
    if (this.#holding) this.#release(message);
    this.onmessage?.(message as JSONRPCMessage);
  }

  /** Finds the messages in a batch, or in a line that they share with other output. */
  protected override salvage(line: string, parsed: unknown): boolean {
    if (Array.isArray(parsed)) {
      const isBatch = parsed.length > 0 && parsed.every((item) => asObject(item).jsonrpc === "2.0");
      if (isBatch) for (const item of parsed) this.deliver(stringifyJson(item));
      return isBatch;
    }
    const { messages, stray } = splitStrayOutput(line);
    if (messages.length === 0 || messages[0] === line) return false;
    if (stray) this.receiveUnreadable(stray);
    for (const text of messages) {
      const message = asObject(tryParseJson(text));
      if (typeof message.method === "string" && !SERVER_METHOD.test(message.method)) this.receiveUnreadable(text);
      else this.#held.push({ text, message });
    }
    this.#holding ??= setTimeout(() => this.#release(), HOLD_MS);
    return true;
  }

  /** A banner or a log line. */
  protected override receiveUnreadable(line: string | undefined, problem?: string): void {
    this.#onOutput(`${line ?? `(a line on stdout that is ${problem})`}\n`);
  }

  /** Delivers the held messages, except a logged copy of the one that has just come on a line of its own. */
  #release(real?: JsonObject): void {
    clearTimeout(this.#holding);
    this.#holding = undefined;
    for (const { text, message } of this.#held.splice(0)) {
      const isCopy =
        real?.id === undefined
          ? real !== undefined && stringifyJson(real) === stringifyJson(message)
          : real.id === message.id && real.method === message.method;
      if (!isCopy) this.deliver(text);
    }
  }
}
