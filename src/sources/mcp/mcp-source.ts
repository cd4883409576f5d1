/**
 * The source for an MCP server. A call goes from `invoke` to the wire through these files, in this order:
 *
 * - accounts.ts picks the caller's `Account`, that is, whose credentials to use.
 * - account.ts picks the caller's `ManagedConnection`. Its `CallGuard` queues and retries the call.
 * - managed-connection.ts opens a `Connection` if there is none, with connect.ts and, for a process, launch.ts.
 * - connection.ts builds the request, and relay.ts sends it and waits for the answer.
 */
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { credentialTarget } from "../../access/credentials/credentials.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint, StdioEndpoint } from "../../config/source-kinds.js";
import type { Caller } from "../../domain/caller.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { ToolResult } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JsonObject } from "../../lib/json/values.js";
import { notSent } from "../failures.js";
import { callRules, requestRules } from "../guards/call-guard.js";
import { CallQueue, type Load } from "../guards/call-queue.js";
import { withIdentity } from "../identity.js";
import type { OpenerDeps } from "../kinds.js";
import { type ListingHandle, listingKey, type Source, type SourceListener } from "../source.js";
import { ListingsByAccount } from "./account.js";
import { type Accounts, SeparateAccounts, sharedAccount } from "./accounts.js";
import { RECONFIGURED } from "./lost-state.js";
import { capabilitiesKey } from "./own-client.js";
import type { StdioClientView } from "./stdio-client.js";

const ONLY_READS =
  /^(prompts|resources|completion|skills)\/(.+\/)?(get|list|read|complete)$|^tasks\/(get|list|result)$/;

/** What all the accounts and connections of one server share. */
export interface McpContext extends Pick<OpenerDeps, "host" | "dataDir" | "launchServer" | "lostState" | "tracer"> {
  /** The server's entry as it is now. */
  server(): ServerConfig;
  endpoint: McpEndpoint;
  listener: SourceListener;
  keyring: Keyring;
  stdioClient: StdioClientView;
  /** The limits on calls apply to the whole server, whichever account makes them. */
  queue: CallQueue;
  listings: ListingsByAccount;
}

export class McpSource implements Source {
  readonly endpointKey: string;
  #server: ServerConfig;
  #closing: Promise<void> | undefined;
  readonly #context: McpContext;
  readonly #accounts: Accounts;

  constructor(server: ServerConfig, endpoint: McpEndpoint, deps: OpenerDeps, listener: SourceListener) {
    const { host, dataDir, launchServer, lostState, tracer } = deps;
    const keyring = deps.credentials.keyring(credentialTarget(server, endpoint, deps.network));
    this.endpointKey = listingKey(server, endpointKey(endpoint, host.cwd));
    this.#server = server;
    this.#context = {
      server: () => this.#server,
      endpoint,
      keyring,
      listener,
      host,
      dataDir,
      launchServer,
      lostState,
      tracer,
      stdioClient: deps.stdioClient.viewFor(server.name),
      queue: new CallQueue(() => this.#server),
      // For an instance, the catalog has only the listing of the whole pool.
      listings: new ListingsByAccount(() => (server.pooled ? undefined : deps.catalog.listing(server.name))),
    };
    this.#accounts = keyring.sharing === "shared" ? sharedAccount(this.#context) : new SeparateAccounts(this.#context);
    keyring.onChange = (account) => this.#accounts.loginChanged(account);
  }

  get toldOf(): string | undefined {
    return capabilitiesKey(this.#context);
  }

  get isUsed(): boolean {
    return this.#accounts.all.some(({ connections }) => connections.some(({ isUsed }) => isUsed));
  }

  get load(): Load {
    return this.#context.queue.load;
  }

  get connected(): boolean {
    return this.#accounts.all.some((account) => account.connected);
  }

  get restartAt(): number | undefined {
    return this.#accounts.restartAt;
  }

  update(server: ServerConfig): void {
    this.#server = server;
  }

  listingHandle(caller?: Caller): ListingHandle {
    return this.#accounts.listingHandle(caller);
  }

  async invoke(caller: Caller, tool: Tool, args: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const server = this.#server;
    const { lostState } = this.#context;
    const account = this.#accounts.forCaller(caller);
    const rules = callRules(server, tool, options);
    const reply = account.send(caller, rules, options.signal, async (connection, timeoutMs) => {
      if (!server.pooled && hidesNotes(tool, options) && lostState.has(server.name, caller)) {
        throw notSent(
          "upstream_unavailable",
          `${tool.id} was not called.`,
          "Call it again if it needs no earlier state.",
        );
      }
      return connection.invoke(tool, args, this.#identified(caller, options), timeoutMs);
    });
    return await lostState.annotate(server, caller, "tools/call", reply);
  }

  async request(caller: Caller, method: string, params: JsonObject, options: InvokeOptions): Promise<JsonObject> {
    const account = this.#accounts.forCaller(caller);
    const onlyReads = ONLY_READS.test(method);
    const rules = { ...requestRules(this.#server, method), repeatable: onlyReads, onlyReads };
    const reply = account.send(caller, rules, options.signal, (connection, timeoutMs) =>
      connection.forward(method, params, this.#identified(caller, options), timeoutMs),
    );
    return await this.#context.lostState.annotate(this.#server, caller, method, reply);
  }

  async subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void> {
    return await this.#accounts.forCaller(caller).connectionFor(caller).subscribe(uri, onUpdate);
  }

  async release(caller: Caller): Promise<void> {
    this.#context.lostState.forget(this.#server.name, caller);
    await Promise.all(this.#accounts.all.map((account) => account.release(caller)));
  }

  async reset(): Promise<void> {
    await Promise.all(this.#accounts.all.map((account) => account.reset()));
  }

  close(graceMs?: number): Promise<void> {
    this.#context.keyring.close();
    // The source that replaces this one takes calls during the drain, and must already know of the lost state.
    for (const connection of this.#accounts.all.flatMap(({ connections }) => connections))
      connection.loseState(RECONFIGURED);
    const drained = this.#context.queue.drain(graceMs);
    this.#closing ??= drained.then(() => this.#accounts.close(RECONFIGURED));
    return this.#closing;
  }

  #identified(caller: Caller, options: InvokeOptions): InvokeOptions {
    return { ...options, meta: withIdentity(this.#server, caller, options.meta) };
  }
}

/**
 * Whether a note in the result would be lost, so that only an error can tell the model of lost state. Some clients show
 * only `structuredContent`, and check it against the tool's output schema. Behind a wrapper, they know no such schema.
 */
function hidesNotes({ outputSchema }: Tool, options: InvokeOptions): boolean {
  if (!options.peer || "wrapper" in options || !outputSchema) return false;
  return outputSchema.type !== "object" || (outputSchema.additionalProperties ?? true) !== true;
}

/** A fingerprint of everything in an endpoint that may change what it lists. `folder` is the gateway's working folder. */
export function endpointKey(endpoint: McpEndpoint, folder = "."): string {
  const address = endpoint.kind === "stdio" ? launchIdentity(endpoint, folder) : [endpoint.url, endpoint.headers];
  const { auth } = endpoint;
  if (!auth) return fingerprintJson(address);
  const accounts = auth.sharing === "shared" ? undefined : [auth.listing, [...auth.accounts]];
  return fingerprintJson([...address, JSON.stringify([auth.sharing, auth.method, accounts])]);
}

function launchIdentity({ command, args, cwd, env, sandbox }: StdioEndpoint, folder: string): unknown[] {
  // Clients start the gateway in each project's folder. A server that names no relative path is the same in them all.
  const usesFolder = () =>
    [command, ...args].some((word) => word && !isAbsolute(word) && existsSync(resolve(folder, word)));
  const significantFolder = cwd ?? (usesFolder() ? resolve(folder) : undefined);
  return [command, args, significantFolder, env, ...(sandbox ? [JSON.stringify(sandbox)] : [])];
}
