/** Asks a legacy client for input, and sends it log messages. */
import { randomUUID } from "node:crypto";
import type { Server, ServerContext, StandardSchemaV1 } from "@modelcontextprotocol/server";
import type { InputRequest, Peer } from "../domain/invocation.js";
import type { JsonObject } from "../lib/json/values.js";

/** How long a call waits for a person, or a model, to answer its server. */
export const INPUT_WAIT_MS = 10 * 60_000;

const LOG_LEVELS: unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

export function meetsLogLevel(level: unknown, threshold: string): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(threshold);
}

export const UNPARSED: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "toolcaddy", validate: (value) => ({ value }) },
};

/** The part of the SDK's context that answering a request needs. */
export interface RequestContext extends Pick<ServerContext, "http"> {
  mcpReq: Pick<
    ServerContext["mcpReq"],
    "id" | "method" | "signal" | "_meta" | "envelope" | "notify" | "inputResponses"
  >;
}

/** What is known of a legacy client for as long as it is connected. */
export interface LegacyClient {
  server: Server;
  logLevel?: string;
}

/** A legacy client, which is asked by requests of our own. While a call is open, they go on that call's stream. */
export class LegacyPeer implements Peer {
  readonly era = "legacy";

  constructor(
    readonly client: LegacyClient,
    /** Cleared when the call has been answered. */
    public context?: RequestContext,
  ) {}

  get capabilities(): JsonObject {
    return this.client.server.getClientCapabilities() ?? {};
  }

  get logLevel(): string | undefined {
    return this.client.logLevel;
  }

  async ask(requests: Record<string, InputRequest>, signal: AbortSignal | undefined): Promise<JsonObject> {
    const signals = [signal ?? [], this.context?.mcpReq.signal ?? []].flat();
    const options = {
      signal: AbortSignal.any(signals),
      timeout: INPUT_WAIT_MS,
      relatedRequestId: this.context?.mcpReq.id,
    };
    const answers: JsonObject = {};
    for (const [key, { method, params }] of Object.entries(requests)) {
      // A modern server's link to open has no id, which a legacy client insists on.
      const complete = params?.mode === "url" ? { elicitationId: randomUUID(), ...params } : params;
      answers[key] = await this.client.server.request({ method, params: complete }, UNPARSED, options);
    }
    return answers;
  }

  notify(method: string, params: JsonObject): void {
    if (method === "notifications/message" && !meetsLogLevel(params.level, this.logLevel ?? "debug")) return;
    this.client.server.notification({ method, params }, { relatedRequestId: this.context?.mcpReq.id }).catch(() => {});
  }
}
