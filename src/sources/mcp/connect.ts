/** Opens the transport to an MCP server and makes the handshake, finding out which protocol era it speaks. */
import {
  Client,
  type JSONRPCMessage,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { authorizedFetch, type Credential, CredentialError, type Fetch } from "../../access/credentials/credential.js";
import type { HttpEndpoint, StdioEndpoint } from "../../config/source-kinds.js";
import type { ProtocolEra } from "../../domain/listing.js";
import { settlesWithin, unlessCancelled } from "../../lib/async.js";
import type { JsonObject } from "../../lib/json/values.js";
import { LIMITS } from "../../lib/limits.js";
import { exactFetch } from "../../lib/transport/exact-http.js";
import { LineTransport } from "../../lib/transport/line-transport.js";
import { IDENTITY } from "../../lib/version.js";
import { declaredCapabilities } from "./client-requests.js";
import { RequestFailure } from "./errors.js";
import { type Exit, launch, type ServerProcess } from "./launch.js";
import type { McpContext } from "./mcp-source.js";
import { ownClient } from "./own-client.js";

/** MCP over the pipes of a server that we launch. The server ends with the transport, and the transport with it. */
export class ProcessTransport extends LineTransport {
  // The SDK recognises a stdio transport by these two, and then takes silence after its era probe to mean legacy.
  readonly pid: number | undefined;
  readonly stderr: NodeJS.ReadableStream;
  /** How the server ended. Set before `onclose`. */
  exit: Exit | undefined;
  readonly #server: ServerProcess;
  readonly #onOutput: (text: string) => void;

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
    await super.close();
  }

  protected override receive(message: JsonObject, line: string): void {
    const isMessage = message.jsonrpc === "2.0" || ("id" in message && ("result" in message || "error" in message));
    if (isMessage) this.onmessage?.(message as JSONRPCMessage);
    else this.receiveUnreadable(line);
  }

  /** A banner or a log line. */
  protected override receiveUnreadable(line: string | undefined, problem?: string): void {
    this.#onOutput(`${line ?? `(a line on stdout that is ${problem})`}\n`);
  }
}

const END_SESSION_MS = 500;

class StreamableTransport extends StreamableHTTPClientTransport {
  override async close(): Promise<void> {
    await settlesWithin(this.terminateSession(), END_SESSION_MS);
    await super.close();
  }
}

/** Some legacy servers ignore a method that they don't know. One that is only slow to start is caught by a retry. */
const STDIO_PROBE_MS = 4_000;
/** What a server answers to a POST when its URL is for legacy SSE, by the specification's compatibility section. */
const NOT_STREAMABLE = new Set([400, 404, 405]);

export interface ConnectRequest {
  context: McpContext;
  credential: Credential | undefined;
  env: Record<string, string> | undefined;
  knownEra: ProtocolEra | undefined;
  /** Fires at the deadline, or when the gateway closes. */
  signal: AbortSignal;
  /** Called with what a process prints beside its messages. */
  onOutput(text: string): void;
  /** Sets the client's handlers, before anything can arrive. */
  prepare(client: Client): void;
}

async function handshake(request: ConnectRequest, transport: Transport, probeMs: number | undefined): Promise<Client> {
  const server = request.context.server();
  const own = ownClient(request.context);
  const client = new Client(
    { ...IDENTITY, ...own?.clientInfo },
    {
      capabilities: own?.capabilities ?? declaredCapabilities(server, request.context.stdioClient),
      versionNegotiation: probeMs === undefined ? undefined : { mode: "auto", probe: { timeoutMs: probeMs } },
    },
  );
  request.prepare(client);
  try {
    await unlessCancelled(client.connect(transport, { timeout: server.startupTimeoutMs }), request.signal);
    return client;
  } catch (error) {
    const exit = transport instanceof ProcessTransport ? transport.exit : undefined;
    await transport.close();
    if (!exit || error instanceof ProtocolError) throw error;
    throw new RequestFailure("lost", exit.how, { symptom: exit.symptom });
  }
}

async function connectProcess(request: ConnectRequest, endpoint: StdioEndpoint): Promise<Client> {
  const { host, listener, launchServer = launch } = request.context;
  const logEvent = (event: string) => listener.output(`[toolcaddy] The server ${event}.\n`);
  const attempt = (probeMs?: number) => {
    const server = launchServer(endpoint, host);
    if (server.child.pid !== undefined) logEvent(`started as process ${server.child.pid}`);
    void server.ended.then(({ how }) => logEvent(how));
    return handshake(request, new ProcessTransport(server, request.onOutput), probeMs);
  };
  const firstProbeMs = request.knownEra === "legacy" ? undefined : STDIO_PROBE_MS;
  try {
    return await attempt(firstProbeMs);
  } catch (error) {
    if (request.signal.aborted) throw error;
    // A server that refuses `initialize` may be modern only. One that exits may be a legacy server that the probe
    // crashed.
    if (error instanceof ProtocolError) return attempt(request.context.server().startupTimeoutMs);
    if (error instanceof RequestFailure && request.knownEra !== "legacy") return attempt();
    throw error;
  }
}

async function connectUrl(request: ConnectRequest, endpoint: HttpEndpoint, send: Fetch): Promise<Client> {
  const fetch: Fetch = (to, init) => exactFetch(send, to, init);
  const attempt = (kind: "http" | "sse", probeMs?: number) => {
    const HttpTransport = kind === "sse" ? SSEClientTransport : StreamableTransport;
    const transport = new HttpTransport(new URL(endpoint.url), { requestInit: { headers: endpoint.headers }, fetch });
    return handshake(request, transport, probeMs);
  };
  if (endpoint.kind === "sse") return attempt("sse");
  try {
    return await attempt("http", request.context.server().startupTimeoutMs);
  } catch (error) {
    if (!(error instanceof SdkHttpError)) throw error;
    // Some legacy servers fail on a request that comes before `initialize`.
    if (error.data.status >= 500) return attempt("http");
    if (endpoint.kind === "http" || !NOT_STREAMABLE.has(error.data.status)) throw error;
    return attempt("sse").catch(() => Promise.reject(error));
  }
}

async function connectUrlAs(credential: Credential, request: ConnectRequest, endpoint: HttpEndpoint): Promise<Client> {
  const send = authorizedFetch(credential, endpoint.url, request.context.keyring.fetch);
  // The SDK's handshakes wrap what `fetch` throws, or keep only its message, so the original error is kept here.
  let refusal: CredentialError | undefined;
  const sendAndRemember: Fetch = (url, init) =>
    send(url, init).catch((error: unknown) => {
      if (error instanceof CredentialError) refusal = error;
      throw error;
    });
  return connectUrl(request, endpoint, sendAndRemember).catch((error: unknown) => Promise.reject(refusal ?? error));
}

/** The probe for the era uses the process that will serve calls, so a server is normally launched once. */
export async function connect(request: ConnectRequest): Promise<Client> {
  const { credential, signal } = request;
  const { endpoint, keyring } = request.context;
  if (endpoint.kind !== "stdio") {
    return credential ? connectUrlAs(credential, request, endpoint) : connectUrl(request, endpoint, keyring.fetch);
  }
  const attachment = credential && (await unlessCancelled(credential.attach(), signal));
  return connectProcess(request, { ...endpoint, env: { ...request.env, ...endpoint.env, ...attachment?.env } });
}
