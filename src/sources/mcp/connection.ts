/** One live session with one MCP server. Every failure comes out as a `GatewayError`, with secrets removed. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  SERVER_INFO_META_KEY,
  SseError,
  type Transport,
} from "@modelcontextprotocol/client";
import { CredentialError } from "../../access/credentials/credential.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { RawListing } from "../../domain/listing.js";
import { type CallProgress, type ToolResult, textBlock } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { settlesWithin } from "../../lib/async.js";
import type { Symptom } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { sessionAttributes } from "../../lib/mcp-conventions.js";
import { type Attributes, addressAttributes, outgoingMeta, type Span } from "../../lib/tracing.js";
import { paramHeaders } from "../../lib/transport/param-headers.js";
import { readTrace } from "../../lib/transport/trace-context.js";
import { notSent, TransportError } from "../failures.js";
import { identityHeaders } from "../identity.js";
import { withRedactionNote } from "../source.js";
import { callAsTask, demandsTask, type TaskSession } from "./awaited-task.js";
import { askClient, ClientRouter, clientMeta, withInputRounds } from "./client-requests.js";
import { type ConnectRequest, connect } from "./connect.js";
import { isSessionDead, mayBeDeadSession } from "./dead-session.js";
import { connectFailure, ErrorFormatter, RequestFailure, rpcFailure } from "./errors.js";
import { type ChangeSubscriptions, createChangeSubscriptions, readListing } from "./listing.js";
import { ownClient } from "./own-client.js";
import { ProcessTransport } from "./process-transport.js";
import { type Deadline, MAX_EXTENSIONS, Relay, type RelayOptions } from "./relay.js";
import { inRequestSpan } from "./request-span.js";

const FORWARDED_NOTIFICATIONS = new Set(["notifications/message", "notifications/elicitation/complete"]);
const ROOTS_WAIT_MS = 2_000;
/** How long a failed request waits to learn whether its session is dead. The test itself goes on. */
const SESSION_TEST_WAIT_MS = 5_000;

interface ConnectionOptions extends Pick<ConnectRequest, "context" | "credential" | "env" | "knownEra"> {
  /** Abandons the attempt to connect. */
  signal: AbortSignal;
  onListChanged(): void;
  onResourceUpdated(uri: string): void;
  /** Called once, when an opened connection can take no more requests. With no `problem`, the server is not at fault. */
  onEnded(problem: string | undefined): void;
}

export class Connection {
  /** The server can tell this connection from others, and so keep state for it: it is a process or a session. */
  readonly stateful: boolean;
  readonly #relay: Relay;
  readonly #subscriptions: ChangeSubscriptions;
  readonly #stopFollowingRoots: () => void;
  #logLevel: string | undefined;
  #opened = false;
  #ended = false;
  #sessionDead = false;
  #sessionTest: Promise<void> | undefined;
  #problem: string | undefined;
  #closing: Promise<void> | undefined;
  readonly #options: ConnectionOptions;
  readonly #client: Client;
  readonly #errors: ErrorFormatter;
  readonly #router: ClientRouter;
  readonly #protocolVersion: string | undefined;
  readonly #endSession: ((attributes: Attributes) => void) | undefined;

  constructor(options: ConnectionOptions, client: Client, errors: ErrorFormatter, router: ClientRouter) {
    this.#options = options;
    this.#client = client;
    this.#errors = errors;
    this.#router = router;
    this.#protocolVersion = client.getNegotiatedProtocolVersion();
    this.#endSession = options.context.tracer?.timeSession("client");
    const transport = client.transport as Transport;
    this.#relay = new Relay(client, transport, errors.redact, ownClient(options.context));
    this.stateful = transport instanceof ProcessTransport || this.#relay.hasSession;
    this.#relay.onLog = (params) => router.notify("notifications/message", errors.redactExact(params));
    const request = (method: string, params: JsonObject) =>
      this.#request(method, params, { timeoutMs: options.context.server().callTimeoutMs });
    this.#subscriptions = createChangeSubscriptions({ client, request, onStreamEnd: () => this.#onListenEnded() });
    this.#stopFollowingRoots = options.context.stdioClient.onRootsChange(() => {
      if (!this.#isModern && options.context.server().clientFeatures.includes("roots"))
        this.#relay.notify("notifications/roots/list_changed", {});
    });
    client.onclose = () =>
      this.#onClosedByServer(
        transport instanceof ProcessTransport ? `${transport.exit?.how}` : "closed the connection",
      );
    client.onerror = (error) => {
      // A legacy SSE session lives and dies with its one stream.
      if (error instanceof SseError) this.#onClosedByServer("closed the connection");
    };
  }

  static async open(options: ConnectionOptions): Promise<Connection> {
    const { context, credential } = options;
    const server = context.server();
    const router = new ClientRouter(context.stdioClient);
    const errors = new ErrorFormatter(server, credential);
    const deadline = AbortSignal.timeout(server.startupTimeoutMs);
    const failure = (problem: string, symptom?: Symptom) => {
      const hint = `Check the entry for "${server.name}" in the config, then try again.`;
      const error = notSent("upstream_unavailable", problem, hint, symptom);
      // Only a `TransportError` is retried. A process is left to its restart policy.
      return context.endpoint.kind === "stdio" || deadline.aborted ? error : new TransportError("transient", error);
    };
    const client = await connect({
      ...options,
      signal: AbortSignal.any([options.signal, deadline]),
      onOutput(text) {
        errors.addOutput(text);
        context.listener.output(errors.redactExact(text));
      },
      prepare(client) {
        errors.clearOutput();
        client.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
          router.answer({ method, params: errors.redactExact(params) }, mcpReq.signal);
        client.fallbackNotificationHandler = async ({ method, params = {} }) => {
          if (method.endsWith("/list_changed")) options.onListChanged();
          else if (method === "notifications/resources/updated")
            options.onResourceUpdated(errors.redactExact(String(params.uri)));
          else if (FORWARDED_NOTIFICATIONS.has(method) || ownClient(context))
            router.notify(method, errors.redactExact(params));
        };
      },
    }).catch((error: unknown) => {
      if (error instanceof CredentialError) throw error;
      const refusal = connectFailure(error, deadline.aborted, server.startupTimeoutMs, errors.redact);
      if (refusal.facts.status === 429) throw errors.toError(refusal);
      throw failure(errors.withOutputTail(refusal.message), refusal.facts.symptom);
    });
    const connection = new Connection(options, client, errors, router);
    // If subscribing fails, changes are still found when the listing expires.
    await connection.watch([]).catch(() => {});
    if (connection.#ended) throw failure(connection.#problem ?? errors.withOutputTail("closed the connection"));
    connection.#opened = true;
    return connection;
  }

  async list(): Promise<RawListing> {
    const { extensions } = this.#options.context.stdioClient;
    const meta = this.#isModern && extensions ? { [CLIENT_CAPABILITIES_META_KEY]: { extensions } } : undefined;
    const request = (method: string, params: JsonObject, timeoutMs: number) =>
      this.#request(method, params, { timeoutMs, meta });
    const listing = await readListing(this.#client, request, this.#options.context.server().startupTimeoutMs);
    return {
      ...listing,
      ...this.#errors.redactExact({ instructions: listing.instructions, handshake: listing.handshake }),
    };
  }

  /** Subscribes to exactly these resources. */
  watch(uris: readonly string[]): Promise<void> {
    return this.#subscriptions.watch(uris);
  }

  async invoke(tool: Tool, args: JsonObject, options: InvokeOptions, timeoutMs: number): Promise<ToolResult> {
    const headers = this.#isModern && this.#overHttp ? paramHeaders(tool.definition.inputSchema, args) : undefined;
    const params = { name: tool.name, arguments: args, ...(options.task && { task: options.task }) };
    const call = (changed?: InvokeOptions, extra?: JsonObject) =>
      this.forward("tools/call", { ...params, ...extra }, { ...options, ...changed }, timeoutMs, headers);
    const asTask = (extra?: JsonObject) =>
      callAsTask(this.#taskSession(options, timeoutMs), () => call({ takesTask: true, ownName: undefined }, extra));
    const mustBeTask = !this.#isModern && asObject(tool.definition.execution).taskSupport === "required";
    // Under its own name, a legacy client knows which tools need a task, and a modern one says whether it takes any.
    const knowsTasks = options.ownName && (options.peer?.era === "modern") === this.#isModern;
    const result = await (mustBeTask && !options.task && !knowsTasks
      ? asTask({ task: {} })
      : call({ takesTask: options.takesTask && !this.#options.context.server().pooled }).catch((error: unknown) =>
          demandsTask(error) && !knowsTasks ? asTask() : Promise.reject(error),
        ));
    const mayBeTask = options.ownName || options.task || result.resultType === "task";
    if (mayBeTask && result.content === undefined) return result as ToolResult;
    // A client would reject content that is not a list of blocks, so anything else is passed on as text.
    return { ...result, content: [result.content ?? []].flat().map(asBlock) };
  }

  /** Sends a caller's request. While it runs, the server may log to their client and ask it for input. */
  async forward(
    method: string,
    params: JsonObject,
    options: InvokeOptions,
    timeoutMs: number,
    extraHeaders?: Record<string, string>,
  ): Promise<JsonObject> {
    const server = this.#options.context.server();
    const { signal, peer, onLink } = options;
    const onProgress =
      options.onProgress && ((step: CallProgress) => options.onProgress?.(this.#errors.redactExact(step)));
    const isTold = this.#isModern && (peer || options.takesTask);
    const given = isTold ? { ...options.meta, ...clientMeta(options, server) } : options.meta;
    const onSend = (deadline: Deadline) => this.#router.enter({ peer, deadline });
    const request = (extra?: JsonObject, span?: Span) => {
      const meta = outgoingMeta({ meta: given, span });
      const headers = this.#overHttp
        ? { ...extraHeaders, ...identityHeaders(options.meta), ...readTrace(meta) }
        : undefined;
      return this.#request(
        method,
        { ...params, ...extra },
        { timeoutMs, signal, onProgress, meta, headers, onSend, span },
      );
    };
    const send = (extra?: JsonObject) =>
      options.span
        ? inRequestSpan(options.span, { method, target: params.name, attributes: this.#attributes() }, (span) =>
            request(extra, span),
          )
        : request(extra);

    if (peer && this.#router.owesRoots(peer)) {
      await this.#router.supplyRoots(peer, signal, () => this.#relay.notify("notifications/roots/list_changed", {}));
    }
    if (this.#router.settling) await settlesWithin(this.#router.settling, ROOTS_WAIT_MS);
    if (!this.#isModern && peer?.logLevel && peer.logLevel !== this.#logLevel) this.#setLogLevel(peer.logLevel);
    const answer = await (this.#isModern ? withInputRounds(server.name, send, options) : send());
    const result = withoutEnvelope(answer);
    if ((options.ownName || options.takesTask) && answer.resultType === "task") result.resultType = "task";
    if (onLink) for (const uri of linkedResources(result)) onLink(server.name, uri);
    return result;
  }

  close(): Promise<void> {
    this.#ended = true;
    this.#stopFollowingRoots();
    this.#relay.failAll(new RequestFailure("stopped", "was stopped"));
    if (!this.#closing) this.#endSession?.(this.#attributes());
    this.#closing ??= this.#client.close();
    return this.#closing;
  }

  get #overHttp(): boolean {
    return this.#options.context.endpoint.kind !== "stdio";
  }

  get #isModern(): boolean {
    return this.#client.getProtocolEra() === "modern";
  }

  #attributes(): Attributes {
    const { endpoint } = this.#options.context;
    const attributes = sessionAttributes(this.#overHttp, this.#protocolVersion);
    return endpoint.kind === "stdio" ? attributes : { ...attributes, ...addressAttributes(endpoint.url) };
  }

  #taskSession(options: InvokeOptions, timeoutMs: number): TaskSession {
    const following = { ...options, takesTask: true, inputResponses: undefined, ownName: undefined };
    return {
      options,
      endsAt: performance.now() + timeoutMs * MAX_EXTENSIONS,
      send: (method, params, changed) => this.forward(method, params, { ...following, ...changed }, timeoutMs),
      ask: (requests) => askClient(this.#options.context.server().name, requests, options),
      toError: (error) => this.#errors.toError(rpcFailure(error)),
    };
  }

  #setLogLevel(level: string): void {
    this.#logLevel = level;
    if (!this.#client.getServerCapabilities()?.logging) return;
    this.#relay
      .request("logging/setLevel", { level }, { timeoutMs: this.#options.context.server().callTimeoutMs })
      .catch(() => {});
  }

  /** The server may be well, but this connection would miss its notifications, so a new one takes its place. */
  #onListenEnded(): void {
    if (!this.#overHttp) return;
    this.#end(undefined);
    if (this.#relay.idle) void this.close();
  }

  async #request(method: string, params: JsonObject, options: RelayOptions): Promise<JsonObject> {
    try {
      if (this.#ended) throw new RequestFailure("session_gone", "had closed the connection", { mayHaveRun: false });
      const result = await this.#relay.request(method, params, options);
      const redacted = await this.#errors.redactResult(result);
      if (method === "tasks/get" && isJsonObject(result.result)) {
        return {
          ...redacted,
          result: withRedactionNote(result.result, await this.#errors.redactResult(result.result)),
        };
      }
      const isToolResult = /^(tools\/call|tasks\/result)$/.test(method) && result.resultType !== "input_required";
      return isToolResult ? withRedactionNote(result, redacted) : redacted;
    } catch (error) {
      throw this.#errors.toError(this.#handleFailure(await this.#withSessionTested(error as RequestFailure), method));
    } finally {
      // Requests that were under way when the connection ended each have their own stream, and get to finish.
      if (this.#ended && this.#relay.idle) void this.close();
    }
  }

  /** Ends the connection if the failure comes of a dead session. Returns the failure to report. */
  async #withSessionTested(failure: RequestFailure): Promise<RequestFailure> {
    if (failure.kind === "session_gone" || !mayBeDeadSession(failure, this.#relay.hasSession)) return failure;
    if (!this.#ended) this.#sessionTest ??= this.#testSession().finally(() => (this.#sessionTest = undefined));
    if (this.#sessionTest) await settlesWithin(this.#sessionTest, SESSION_TEST_WAIT_MS);
    if (!this.#sessionDead) return failure;
    // Only HTTP 4xx shows that the server turned the request away before it ran.
    const neverRan = failure.facts.mayHaveRun === false || failure.facts.cause instanceof CredentialError;
    const how = `no longer knows the session, so the next call opens a new one. It ${failure.facts.cause ? "refused the request" : failure.message}`;
    return new RequestFailure(neverRan ? "session_gone" : "session_lost", how, { mayHaveRun: !neverRan });
  }

  async #testSession(): Promise<void> {
    const isDead = await isSessionDead({
      hasSession: this.#relay.hasSession,
      list: () => this.#tryListing(),
      listsInNewSession: async () => {
        const unheard = { onListChanged() {}, onResourceUpdated() {}, onEnded() {} };
        const trial = await Connection.open({ ...this.#options, ...unheard }).catch(() => undefined);
        return trial !== undefined && !(await trial.#tryListing().finally(() => trial.close()));
      },
    });
    if (!isDead) return;
    this.#sessionDead = true;
    this.#end(undefined);
    if (this.#relay.idle) void this.close();
  }

  #tryListing(): Promise<RequestFailure | undefined> {
    return this.#relay.request("tools/list", {}, { timeoutMs: this.#options.context.server().startupTimeoutMs }).then(
      () => undefined,
      (failure: RequestFailure) => failure,
    );
  }

  /** Ends the connection if the failure shows that it is dead. Returns the failure to report. */
  #handleFailure(failure: RequestFailure, method: string): RequestFailure {
    const { kind, message, facts } = failure;
    if (kind === "session_gone") this.#end(undefined);
    if (kind !== "lost" || this.#ended) return failure;
    // One broken socket need not cost a session and its state. A listing shows whether the server is still there.
    if (this.#overHttp && facts.mayHaveRun !== false && !method.endsWith("/list")) this.#options.onListChanged();
    else this.#end(this.#errors.withOutputTail(message));
    return this.#overHttp ? new RequestFailure("dropped", message, facts) : failure;
  }

  #end(problem: string | undefined): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#problem = problem;
    if (this.#opened) this.#options.onEnded(problem);
  }

  #onClosedByServer(how: string): void {
    this.#end(this.#errors.withOutputTail(how));
    this.#relay.failAll(new RequestFailure("lost", how));
    void this.close();
  }
}

/** Removes the keys that describe this hop. The gateway adds its own for its client. */
function withoutEnvelope({ _meta, resultType: _type, ...result }: JsonObject): JsonObject {
  const { [SERVER_INFO_META_KEY]: _server, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}

function asBlock(item: unknown): JsonObject {
  return isJsonObject(item) && typeof item.type === "string"
    ? item
    : textBlock(typeof item === "string" ? item : stringifyJson(item));
}

/** The resources that a tool's result or a prompt links to or embeds. */
function linkedResources({ content, messages }: JsonObject): string[] {
  const blocks = Array.isArray(messages)
    ? messages.map((message) => isJsonObject(message) && message.content)
    : [content].flat();
  return blocks.flatMap((block) => {
    const uri = isJsonObject(block) && (isJsonObject(block.resource) ? block.resource.uri : block.uri);
    return typeof uri === "string" ? uri : [];
  });
}
