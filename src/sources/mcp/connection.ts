import {
  type Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SERVER_INFO_META_KEY,
  SSEClientTransport,
  SseError,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint } from "../../config/endpoints.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { ProtocolEra, RawListing } from "../../domain/listing.js";
import { type CallProgress, type ToolResult, textBlock } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { settlesWithin } from "../../lib/async.js";
import { GatewayError, type Symptom } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { paramHeaders } from "../../lib/transport/param-headers.js";
import { readTrace } from "../../lib/transport/trace-context.js";
import { TransportError, Trouble } from "../failures.js";
import { ClientRouter, clientMeta, declaredCapabilities, withInputRounds } from "./client-requests.js";
import { connect, EndedEarly, ProcessTransport } from "./connect.js";
import { ErrorFormatter, RequestFailure, transportFailure } from "./errors.js";
import { ChangeSubscriptions, readListing } from "./listing.js";
import { type Deadline, Relay, type RelayOptions } from "./relay.js";
import type { StdioClientView } from "./stdio-client.js";

/** A result less what belongs to this hop alone: the gateway is the server that its client talks to, and says so itself. */
export function withoutEnvelope({ _meta, resultType: _type, ...result }: JsonObject): JsonObject {
  const { [SERVER_INFO_META_KEY]: _server, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}

function asBlock(item: unknown): JsonObject {
  return isJsonObject(item) && typeof item.type === "string"
    ? item
    : textBlock(typeof item === "string" ? item : stringifyJson(item));
}

/** Content that is not a list of blocks would make a client reject the result, so it is passed on as text. */
export function asToolResult(result: JsonObject): ToolResult {
  return { ...result, content: [result.content ?? []].flat().map(asBlock) };
}

/** The resources that a tool's result or a prompt links to or embeds. */
export function linkedResources({ content, messages }: JsonObject): string[] {
  const blocks = Array.isArray(messages)
    ? messages.map((message) => isJsonObject(message) && message.content)
    : [content].flat();
  return blocks.flatMap((block) => {
    const uri = isJsonObject(block) && (isJsonObject(block.resource) ? block.resource.uri : block.uri);
    return typeof uri === "string" ? uri : [];
  });
}

const FOR_CLIENTS = new Set(["notifications/message", "notifications/elicitation/complete"]);
const ROOTS_WAIT_MS = 2_000;

export interface ConnectionOptions {
  server: ServerConfig;
  endpoint: McpEndpoint;
  keyring: Pick<Keyring, "fetch"> | undefined;
  credential: Credential | undefined;
  knownEra: ProtocolEra | undefined;
  closing: AbortSignal;
  resident: StdioClientView;
  onOutput(text: string): void;
  onOfferChanged(): void;
  onResourceUpdated(uri: string): void;
  /** Called once, if an opened connection can take no more requests. A forgotten session is no problem: a new one will do. */
  onEnded(problem: string | undefined): void;
}

function whyNotConnected(error: unknown, timedOut: boolean, timeoutMs: number, voice: ErrorFormatter): Trouble {
  if (timedOut || (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)) {
    return new Trouble(`did not answer within ${timeoutMs / 1000} s`, "no_answer");
  }
  if (error instanceof EndedEarly) return error;
  return error instanceof ProtocolError
    ? new Trouble(`refused the connection: ${error.message}`)
    : transportFailure(error, false, voice.redact);
}

/** One live session with one server. Every failure comes out as a `GatewayError`, with secrets removed. */
export class Connection {
  /** The server can tell this connection from others, and so keep state for it: it is a process or a session. */
  readonly stateful: boolean;
  private readonly relay: Relay;
  private readonly notices: ChangeSubscriptions;
  private readonly stopFollowingRoots: () => void;
  private logLevel: string | undefined;
  private opened = false;
  private ended = false;
  private problem: string | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly options: ConnectionOptions,
    private readonly client: Client,
    private readonly voice: ErrorFormatter,
    private readonly audience: ClientRouter,
  ) {
    const transport = client.transport as Transport;
    this.stateful =
      transport instanceof ProcessTransport ||
      transport instanceof SSEClientTransport ||
      transport.sessionId !== undefined;
    this.relay = new Relay(client, transport, voice.redact);
    const request = (method: string, params: JsonObject) =>
      this.request(method, params, { timeoutMs: options.server.callTimeoutMs });
    this.notices = new ChangeSubscriptions({ client, request, onStreamEnd: () => this.retire() });
    this.stopFollowingRoots = options.resident.onRootsChange(() => {
      if (!this.isModern && options.server.clientFeatures.includes("roots"))
        this.relay.notify("notifications/roots/list_changed", {});
    });
    client.onclose = () =>
      this.lose(transport instanceof ProcessTransport ? `${transport.ending?.how}` : "closed the connection");
    client.onerror = (error) => {
      // A legacy SSE session lives and dies with its one stream.
      if (error instanceof SseError) this.lose("closed the connection");
    };
  }

  static async open(options: ConnectionOptions): Promise<Connection> {
    const { server, endpoint, keyring, credential, knownEra, closing } = options;
    const audience = new ClientRouter(options.resident);
    const voice = new ErrorFormatter(server, credential);
    const deadline = AbortSignal.timeout(server.startupTimeoutMs);
    const failure = (problem: string, symptom?: Symptom) => {
      const error = new GatewayError("upstream_unavailable", problem, {
        hint: `Check the entry for "${server.name}" in the config, then try again.`,
        details: { may_have_run: false },
        symptom,
      });
      // A process is started again by its own back-off, and never for a retry.
      return endpoint.kind === "stdio" || deadline.aborted ? error : new TransportError("transient", error);
    };
    const client = await connect({
      endpoint,
      credential,
      fetch: keyring?.fetch ?? fetch,
      knownEra,
      capabilities: declaredCapabilities(server),
      timeoutMs: server.startupTimeoutMs,
      signal: AbortSignal.any([closing, deadline]),
      onOutput(text) {
        voice.addOutput(text);
        options.onOutput(voice.redactExact(text));
      },
      onProcessEvent: (event) => options.onOutput(`[toolcaddy] The server ${event}.\n`),
      prepare(client) {
        voice.clearOutput();
        client.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
          audience.answer({ method, params: voice.redactExact(params) }, mcpReq.signal);
        client.fallbackNotificationHandler = async ({ method, params = {} }) => {
          if (method.endsWith("/list_changed")) options.onOfferChanged();
          else if (method === "notifications/resources/updated")
            options.onResourceUpdated(voice.redactExact(String(params.uri)));
          else if (FOR_CLIENTS.has(method)) audience.notify(method, voice.redactExact(params));
        };
      },
    }).catch((error: unknown) => {
      if (error instanceof CredentialError) throw error;
      const { message, symptom } = whyNotConnected(error, deadline.aborted, server.startupTimeoutMs, voice);
      throw failure(voice.withOutputTail(message), symptom);
    });
    const connection = new Connection(options, client, voice, audience);
    // Without notices, changes are still found when the listing expires.
    await connection.watch([]).catch(() => {});
    if (connection.ended) throw failure(connection.problem ?? voice.withOutputTail("closed the connection"));
    connection.opened = true;
    return connection;
  }

  async list(): Promise<RawListing> {
    const request = (method: string, params: JsonObject, timeoutMs: number) =>
      this.request(method, params, { timeoutMs });
    const offer = await readListing(this.client, request, this.options.server.startupTimeoutMs);
    return { ...offer, instructions: this.voice.redactExact(offer.instructions) };
  }

  /** Makes these the resources whose updates the server sends. */
  watch(uris: readonly string[]): Promise<void> {
    return this.notices.watch(uris);
  }

  async invoke(tool: Tool, args: JsonObject, options: InvokeOptions, timeoutMs: number): Promise<ToolResult> {
    const mirrors = this.isModern && this.options.endpoint.kind !== "stdio";
    const headers = mirrors ? paramHeaders(tool.definition.inputSchema, args) : undefined;
    return asToolResult(
      await this.forward("tools/call", { name: tool.name, arguments: args }, options, timeoutMs, headers),
    );
  }

  /** A request on a caller's behalf, in which the server may log to their client and ask it for input. */
  async forward(
    method: string,
    params: JsonObject,
    options: InvokeOptions,
    timeoutMs: number,
    mirrored?: Record<string, string>,
  ): Promise<JsonObject> {
    const { server, endpoint } = this.options;
    const headers = endpoint.kind === "stdio" ? undefined : { ...mirrored, ...readTrace(options.meta) };
    const { signal, peer, onLink } = options;
    const onProgress =
      options.onProgress && ((step: CallProgress) => options.onProgress?.(this.voice.redactExact(step)));
    const meta = this.isModern && peer ? { ...options.meta, ...clientMeta(peer, server) } : options.meta;
    const onSend = (deadline: Deadline) => this.audience.enter({ peer, deadline });
    const send = (extra?: JsonObject) =>
      this.request(method, { ...params, ...extra }, { timeoutMs, signal, onProgress, meta, headers, onSend });

    if (this.audience.settling) await settlesWithin(this.audience.settling, ROOTS_WAIT_MS);
    if (!this.isModern && peer?.logLevel && peer.logLevel !== this.logLevel) this.setLogLevel(peer.logLevel);
    const result = withoutEnvelope(await (this.isModern ? withInputRounds(server.name, send, options) : send()));
    if (onLink) for (const uri of linkedResources(result)) onLink(server.name, uri);
    return result;
  }

  close(): Promise<void> {
    this.ended = true;
    this.stopFollowingRoots();
    this.relay.failAll(new RequestFailure("stopped", "was stopped"));
    this.closing ??= this.client.close();
    return this.closing;
  }

  private get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  private setLogLevel(level: string): void {
    this.logLevel = level;
    if (!this.client.getServerCapabilities()?.logging) return;
    this.relay.request("logging/setLevel", { level }, { timeoutMs: this.options.server.callTimeoutMs }).catch(() => {});
  }

  /** Nothing is known to be wrong with the server, but this connection would miss its notices. */
  private retire(): void {
    if (this.options.endpoint.kind === "stdio") return;
    this.end(undefined);
    if (this.relay.idle) void this.close();
  }

  private async request(method: string, params: JsonObject, options: RelayOptions): Promise<JsonObject> {
    try {
      if (this.ended) throw new RequestFailure("session_gone", "had closed the connection", false);
      return this.voice.redactExact(await this.relay.request(method, params, options));
    } catch (error) {
      const failure = this.weigh(error as RequestFailure, method);
      throw this.voice.errorFor(failure);
    } finally {
      // Requests that were under way when the connection ended each have their own stream, and get to finish.
      if (this.ended && this.relay.idle) void this.close();
    }
  }

  /** Acts on what one request's failure says of the connection. */
  private weigh(failure: RequestFailure, method: string): RequestFailure {
    const { kind, message, mayHaveRun, symptom } = failure;
    if (kind === "session_gone") this.end(undefined);
    if (kind !== "lost" || this.ended) return failure;
    const overHttp = this.options.endpoint.kind !== "stdio";
    // One broken socket need not cost a session and its state. A listing shows whether the server is still there.
    if (overHttp && mayHaveRun && !method.endsWith("/list")) this.options.onOfferChanged();
    else this.end(this.voice.withOutputTail(message));
    return overHttp ? new RequestFailure("dropped", message, mayHaveRun).showing(symptom) : failure;
  }

  private end(problem: string | undefined): void {
    if (this.ended) return;
    this.ended = true;
    this.problem = problem;
    if (this.opened) this.options.onEnded(problem);
  }

  private lose(how: string): void {
    this.end(this.voice.withOutputTail(how));
    this.relay.failAll(new RequestFailure("lost", how));
    void this.close();
  }
}
