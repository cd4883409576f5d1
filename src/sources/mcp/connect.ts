import {
  Client,
  type ClientCapabilities,
  type JSONRPCMessage,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { authorizedFetch, type Fetch } from "../../access/credentials/authorized-fetch.js";
import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import type { HttpEndpoint, McpEndpoint, StdioEndpoint } from "../../config/endpoints.js";
import type { ProtocolEra } from "../../domain/listing.js";
import { settlesWithin, unlessCancelled } from "../../lib/async.js";
import type { JsonObject } from "../../lib/json/values.js";
import { LIMITS } from "../../lib/limits.js";
import { exactFetch } from "../../lib/transport/exact-http.js";
import { LineTransport } from "../../lib/transport/line-transport.js";
import { IDENTITY } from "../../lib/version.js";
import { Trouble } from "../failures.js";
import { type Exit, launch, type ServerProcess } from "./launch.js";

/** MCP over the pipes of a server that we launch. The server ends with the transport, and the transport with it. */
export class ProcessTransport extends LineTransport {
  // The SDK tells a stdio transport by these two, and then takes silence after its era probe to mean legacy.
  readonly pid: number | undefined;
  readonly stderr: NodeJS.ReadableStream;
  /** How the server ended. Set before `onclose`. */
  ending: Exit | undefined;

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

  get ended(): Promise<Exit> {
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
    else this.receiveUnreadable(line);
  }

  /** A banner or a log line. */
  protected override receiveUnreadable(line: string | undefined, fault?: string): void {
    this.onOutput(`${line ?? `(a line on stdout that is ${fault})`}\n`);
  }
}

const GOODBYE_MS = 500;

class StreamableTransport extends StreamableHTTPClientTransport {
  override async close(): Promise<void> {
    await settlesWithin(this.terminateSession(), GOODBYE_MS);
    await super.close();
  }
}

export function httpTransport({ url, headers }: HttpEndpoint, kind: "http" | "sse", send: Fetch): Transport {
  const fetch: Fetch = (to, init) => exactFetch(send, to, init);
  const options = { requestInit: { headers }, fetch };
  return kind === "sse"
    ? new SSEClientTransport(new URL(url), options)
    : new StreamableTransport(new URL(url), options);
}

/** Some legacy servers ignore a method that they don't know. One that is only slow to start is caught by a retry. */
const STDIO_PROBE_MS = 4_000;
/** What a server answers to a POST when its URL is for legacy SSE, by the specification's compatibility section. */
const NOT_STREAMABLE = new Set([400, 404, 405]);

export interface ConnectRequest {
  endpoint: McpEndpoint;
  credential: Credential | undefined;
  /** With the server's certificates. */
  fetch: Fetch;
  knownEra: ProtocolEra | undefined;
  capabilities: ClientCapabilities;
  timeoutMs: number;
  /** Fires at the deadline, or when the gateway closes. */
  signal: AbortSignal;
  /** Hears what a process prints beside its messages. */
  onOutput(text: string): void;
  /** Hears of each start and exit, as the rest of a sentence. */
  onProcessEvent(event: string): void;
  /** Sets the client's handlers, before anything can arrive. */
  prepare(client: Client): void;
}

/** The server's process ended before it was ready. The message says how. */
export class EndedEarly extends Trouble {}

async function handshake(request: ConnectRequest, transport: Transport, probeMs: number | undefined): Promise<Client> {
  const client = new Client(IDENTITY, {
    capabilities: request.capabilities,
    versionNegotiation: probeMs === undefined ? undefined : { mode: "auto", probe: { timeoutMs: probeMs } },
  });
  request.prepare(client);
  try {
    await unlessCancelled(client.connect(transport, { timeout: request.timeoutMs }), request.signal);
    return client;
  } catch (error) {
    const ending = transport instanceof ProcessTransport ? transport.ending : undefined;
    await transport.close();
    throw ending && !(error instanceof ProtocolError) ? new EndedEarly(ending.how, ending.symptom) : error;
  }
}

async function connectProcess(request: ConnectRequest, endpoint: StdioEndpoint): Promise<Client> {
  const attempt = (probeMs?: number) => {
    const transport = new ProcessTransport(endpoint, request.onOutput);
    if (transport.pid !== undefined) request.onProcessEvent(`started as process ${transport.pid}`);
    void transport.ended.then(({ how }) => request.onProcessEvent(how));
    return handshake(request, transport, probeMs);
  };
  const firstProbeMs = request.knownEra === "legacy" ? undefined : STDIO_PROBE_MS;
  try {
    return await attempt(firstProbeMs);
  } catch (error) {
    if (request.signal.aborted) throw error;
    // It refused `initialize`, so it may be modern only. Or it died of the probe, as some legacy servers do.
    if (error instanceof ProtocolError) return attempt(request.timeoutMs);
    if (error instanceof EndedEarly && request.knownEra !== "legacy") return attempt();
    throw error;
  }
}

async function connectUrl(request: ConnectRequest, endpoint: HttpEndpoint, send: Fetch): Promise<Client> {
  const attempt = (kind: "http" | "sse", probeMs?: number) =>
    handshake(request, httpTransport(endpoint, kind, send), probeMs);
  if (endpoint.kind === "sse") return attempt("sse");
  try {
    return await attempt("http", request.timeoutMs);
  } catch (error) {
    if (!(error instanceof SdkHttpError)) throw error;
    // Some legacy servers fail on a request that comes before `initialize`.
    if (error.data.status >= 500) return attempt("http");
    if (endpoint.kind === "http" || !NOT_STREAMABLE.has(error.data.status)) throw error;
    return attempt("sse").catch(() => Promise.reject(error));
  }
}

async function connectUrlAs(credential: Credential, request: ConnectRequest, endpoint: HttpEndpoint): Promise<Client> {
  const send = authorizedFetch(credential, endpoint.url, request.fetch);
  // The SDK's handshakes rewrap what `fetch` throws, and its event stream keeps only the words.
  let refusal: CredentialError | undefined;
  const noting: Fetch = (url, init) =>
    send(url, init).catch((error: unknown) => {
      if (error instanceof CredentialError) refusal = error;
      throw error;
    });
  return connectUrl(request, endpoint, noting).catch((error: unknown) => Promise.reject(refusal ?? error));
}

/** Reaches a server in whichever era it speaks. The probe uses the same process, so a server is launched once. */
export async function connect(request: ConnectRequest): Promise<Client> {
  const { endpoint, credential } = request;
  if (endpoint.kind !== "stdio")
    return credential ? connectUrlAs(credential, request, endpoint) : connectUrl(request, endpoint, request.fetch);
  if (!credential) return connectProcess(request, endpoint);
  const { env } = await unlessCancelled(credential.attach(), request.signal);
  return connectProcess(request, { ...endpoint, env: { ...endpoint.env, ...env } });
}
