/** Opens the transport to an MCP server and makes the handshake, finding out which protocol era it speaks. */

import {
  Client,
  type JSONRPCMessage,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { authorizedFetch, type Credential, CredentialError, type Fetch } from "../../access/credentials/credential.js";
import { keepingCookies } from "../../access/network/cookies.js";
import type { HttpEndpoint, StdioEndpoint } from "../../config/source-kinds.js";
import type { ProtocolEra } from "../../domain/listing.js";
import { settlesWithin, unlessCancelled } from "../../lib/async.js";
import { GatewayError, rootCause } from "../../lib/errors.js";
import { exactFetch, type ResultTaker } from "../../lib/transport/exact-http.js";
import { IDENTITY } from "../../lib/version.js";
import { describeNetworkError } from "../failures.js";
import { declaredCapabilities } from "./client-requests.js";
import { firstHandshake, type Handshakes, mayBeInstalling, probeWaitMs } from "./era-probe.js";
import { RequestFailure } from "./errors.js";
import { sendToServer, TooManyRequests } from "./http-fetch.js";
import { launch } from "./launch.js";
import type { McpContext } from "./mcp-source.js";
import { ownClient } from "./own-client.js";
import { ProcessTransport } from "./process-transport.js";
import { isRelayed } from "./relay.js";

const END_SESSION_MS = 500;

class StreamableTransport extends StreamableHTTPClientTransport {
  override async close(): Promise<void> {
    await settlesWithin(this.terminateSession(), END_SESSION_MS);
    await super.close();
  }
}

/** Refusals of the probe that `initialize` would meet too. */
const REFUSES_ANY_REQUEST = new Set([401, 407, 429]);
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

/** Servers that timed out after a probe. One that holds a lock or a port keeps a second copy of itself from starting. */
const hungAfterProbe = new WeakSet<McpContext>();

async function connectProcess(request: ConnectRequest, endpoint: StdioEndpoint): Promise<Client> {
  const { host, listener, launchServer = launch } = request.context;
  const { startupTimeoutMs } = request.context.server();
  const logEvent = (event: string) => listener.output(`[toolcaddy] The server ${event}.\n`);
  let transport: ProcessTransport | undefined;
  let loggedProbe = false;
  const onOutput = (text: string) => {
    loggedProbe ||= text.includes("server/discover");
    request.onOutput(text);
  };
  const attempt = (signal: AbortSignal, probeMs?: number) => {
    const server = launchServer(endpoint, host);
    if (server.child.pid !== undefined) logEvent(`started as process ${server.child.pid}`);
    void server.ended.then(({ how }) => logEvent(how));
    transport = new ProcessTransport(server, onOutput);
    return handshake({ ...request, signal }, transport, probeMs);
  };
  const probeMs = probeWaitMs(startupTimeoutMs);
  const handshakes: Handshakes = {
    probing: (signal) => attempt(signal, probeMs),
    plain: attempt,
    onStall(start) {
      const isInstalled = () => loggedProbe || transport?.hasSpoken || !mayBeInstalling(endpoint.command);
      setTimeout(() => isInstalled() && start(), 2 * probeMs).unref();
      setTimeout(start, startupTimeoutMs / 2).unref();
    },
    // A server that exits may be a legacy one that the probe crashed.
    mayBeProbesFault: (error) => error instanceof RequestFailure,
  };
  const { signal } = request;
  const isRefusal = (error: unknown) => error instanceof ProtocolError && !signal.aborted;
  const skipsProbe = request.knownEra === "legacy" || hungAfterProbe.has(request.context);
  try {
    return await (skipsProbe ? attempt(signal) : firstHandshake(handshakes, signal));
  } catch (error) {
    if (signal.reason?.name === "TimeoutError") hungAfterProbe.add(request.context);
    if (!isRefusal(error)) throw error;
    // A server that refuses `initialize` may be modern only, or a legacy one that takes it only as the first request.
    return attempt(signal, startupTimeoutMs).catch((again: unknown) =>
      isRefusal(again) && !skipsProbe ? attempt(signal) : Promise.reject(again),
    );
  }
}

/** Legacy servers meet a request before `initialize` with an error status, a page, or a closed socket. */
function mayBeHttpProbesFault(error: unknown): boolean {
  if (error instanceof SdkHttpError) {
    return !REFUSES_ANY_REQUEST.has(error.data.status) && !NOT_STREAMABLE.has(error.data.status);
  }
  const isProbeFailure = error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed;
  return isProbeFailure && !(rootCause(error) instanceof GatewayError) && describeNetworkError(error).mayHaveRun;
}

async function connectUrl(request: ConnectRequest, endpoint: HttpEndpoint, send: Fetch): Promise<Client> {
  const { startupTimeoutMs } = request.context.server();
  // A handshake wraps what `fetch` throws, which would lose the wait that the server asked for.
  let limited: TooManyRequests | undefined;
  const sendAndRemember: Fetch = (to, init) =>
    sendToServer(send, to, init).catch((error: unknown) => {
      if (error instanceof TooManyRequests) limited = error;
      throw error;
    });
  const attempt = (kind: "http" | "sse", signal: AbortSignal, probeMs?: number) => {
    const HttpTransport = kind === "sse" ? SSEClientTransport : StreamableTransport;
    const results: ResultTaker = {
      wants: isRelayed,
      take: (answer) => transport.onmessage?.(answer as JSONRPCMessage),
    };
    // Legacy SSE answers only on its stream, though some servers acknowledge a POST with what looks like a result.
    const fetch: Fetch = (to, init) =>
      exactFetch(sendAndRemember, kind === "sse" && init?.method === "POST" ? undefined : results, to, init);
    const transport: Transport = new HttpTransport(new URL(endpoint.url), {
      requestInit: { headers: endpoint.headers },
      fetch,
    });
    return handshake({ ...request, signal }, transport, probeMs).catch((error: unknown) =>
      Promise.reject(limited ?? error),
    );
  };
  if (endpoint.kind === "sse") return attempt("sse", request.signal);
  const handshakes: Handshakes = {
    probing: (signal) => attempt("http", signal, startupTimeoutMs),
    plain: (signal) => attempt("http", signal),
    onStall: (start) => void setTimeout(start, probeWaitMs(startupTimeoutMs)).unref(),
    mayBeProbesFault: mayBeHttpProbesFault,
  };
  try {
    return await firstHandshake(handshakes, request.signal);
  } catch (error) {
    if (endpoint.kind === "http" || !(error instanceof SdkHttpError && NOT_STREAMABLE.has(error.data.status)))
      throw error;
    return attempt("sse", request.signal).catch(() => Promise.reject(error));
  }
}

async function connectUrlAs(credential: Credential, request: ConnectRequest, endpoint: HttpEndpoint): Promise<Client> {
  const send = authorizedFetch(credential, endpoint.url, keepingCookies(request.context.keyring.fetch));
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
    return credential
      ? connectUrlAs(credential, request, endpoint)
      : connectUrl(request, endpoint, keepingCookies(keyring.fetch));
  }
  const attachment = credential && (await unlessCancelled(credential.attach(), signal));
  return connectProcess(request, { ...endpoint, env: { ...request.env, ...endpoint.env, ...attachment?.env } });
}
