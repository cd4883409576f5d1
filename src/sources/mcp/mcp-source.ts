import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { type Credentials, credentialTarget } from "../../access/credentials/credentials.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import type { ServerConfig } from "../../config/config.js";
import type { McpEndpoint, StdioEndpoint } from "../../config/endpoints.js";
import type { Caller } from "../../domain/caller.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { Listing } from "../../domain/listing.js";
import { noteBlock, type ToolResult, textBlock } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JsonObject } from "../../lib/json/values.js";
import { notSent } from "../failures.js";
import { callRules, stoppedError } from "../guards/call-guard.js";
import { CallQueue, type Load } from "../guards/call-queue.js";
import { type ListingHandle, listingKey, type Source, type SourceListener } from "../source.js";
import { ListingsByAccount } from "./account-listings.js";
import { type Accounts, SeparateAccounts, sharedAccount } from "./accounts.js";
import { type LostState, RECONFIGURED } from "./lost-state.js";
import type { StdioClientView } from "./stdio-client.js";

/**
 * The folder that shapes what a server offers. Clients start the gateway in each project's folder, and a server that
 * names no relative path is the same in all of them, so it isn't listed again for each.
 */
function significantFolder({ command, args, cwd }: StdioEndpoint): string | undefined {
  const isRelativePath = (word: string) => !isAbsolute(word) && existsSync(word);
  return cwd ?? ([command, ...args].some(isRelativePath) ? process.cwd() : undefined);
}

/** What a server can see, or the image that it runs in, may change what it offers. */
const sandboxOf = ({ sandbox }: StdioEndpoint) => (sandbox ? [JSON.stringify(sandbox)] : []);

export function endpointKey(endpoint: McpEndpoint): string {
  const address =
    endpoint.kind === "stdio"
      ? [endpoint.command, endpoint.args, significantFolder(endpoint), endpoint.env, ...sandboxOf(endpoint)]
      : [endpoint.url, endpoint.headers];
  const { auth } = endpoint;
  if (!auth) return fingerprintJson(address);
  const listers = auth.sharing === "shared" ? undefined : [auth.listing, [...auth.accounts]];
  return fingerprintJson([...address, JSON.stringify([auth.sharing, auth.method, listers])]);
}

/** Clients give the gateway about two seconds to exit, and stopping a stubborn server takes over half of that. */
const GRACE_MS = 500;

export interface McpSourceDeps {
  resident: StdioClientView;
  lostState: LostState;
  credentials?: Pick<Credentials, "keyring">;
  lastListing(): Listing | undefined;
}

const listOf = (items: unknown): unknown[] => (Array.isArray(items) ? items : []);

/**
 * Some clients show only `structuredContent`, and check it against the tool's own schema. Where that has no room for a
 * note, only an error reaches the model. Behind a wrapper, the client knows no such schema.
 */
function hidesNotes({ outputSchema }: Tool, options: InvokeOptions): boolean {
  if (!options.peer || "wrapper" in options || !outputSchema) return false;
  return outputSchema.type !== "object" || (outputSchema.additionalProperties ?? true) !== true;
}

/** How a note joins the result of each kind of request. A completion has no place for one. */
const WITH_NOTE: Record<string, (result: JsonObject, text: string) => JsonObject> = {
  "prompts/get": (result, text) => ({
    ...result,
    messages: [...listOf(result.messages), { role: "user", content: textBlock(text) }],
  }),
  "resources/read": (result, text) => ({
    ...result,
    contents: [...listOf(result.contents), { uri: "toolcaddy:state_lost", mimeType: "text/plain", text }],
  }),
};

/** An MCP server, under supervision. */
export class McpSource implements Source {
  readonly endpointKey: string;
  private readonly queue: CallQueue;
  private readonly keyring: Keyring | undefined;
  private readonly seats: Accounts;
  private readonly lostState: LostState;
  private closing: Promise<void> | undefined;

  constructor(
    private server: ServerConfig,
    endpoint: McpEndpoint,
    listener: SourceListener,
    { resident, lostState, credentials, lastListing }: McpSourceDeps,
  ) {
    this.lostState = lostState;
    this.endpointKey = listingKey(server, endpointKey(endpoint));
    this.queue = new CallQueue(server);
    const keyring = credentials?.keyring(credentialTarget(server, endpoint));
    const deps = {
      server,
      endpoint,
      listener,
      resident,
      keyring,
      lostState,
      offers: new ListingsByAccount(lastListing),
      queue: this.queue,
    };
    this.keyring = keyring;
    this.seats = keyring && keyring.sharing !== "shared" ? new SeparateAccounts(deps, keyring) : sharedAccount(deps);
    if (keyring) keyring.onChange = (account) => this.seats.changed(account);
  }

  get load(): Load {
    return this.queue.load;
  }

  get connected(): boolean {
    return this.seats.all.some((seat) => seat.connected);
  }

  get restartAt(): number | undefined {
    return this.seats.restartAt;
  }

  update(server: ServerConfig): void {
    this.server = server;
  }

  listingHandle(caller?: Caller): ListingHandle {
    return this.seats.listingHandle(caller);
  }

  async invoke(caller: Caller, tool: Tool, args: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const { signal } = options;
    const { connections: links, guard } = this.seats.of(caller);
    const link = links.of(caller);
    const attempt = link.attempts(
      caller,
      async (connection, timeoutMs) => {
        if (!this.server.pooled && hidesNotes(tool, options) && this.lostState.has(this.server.name, caller))
          throw notSent(
            "upstream_unavailable",
            `${tool.id} was not called.`,
            "Call it again if it needs no earlier state.",
          );
        return connection.invoke(tool, args, options, timeoutMs);
      },
      signal,
    );
    const call = guard.run(callRules(tool, this.server), signal, attempt);
    return await this.lostState.tell(this.server, caller, call, (result, note) => ({
      ...result,
      content: [...(result.content ?? []), noteBlock(note)],
    }));
  }

  async request(caller: Caller, method: string, params: JsonObject, options: InvokeOptions): Promise<JsonObject> {
    const { signal } = options;
    const { connections: links, guard } = this.seats.of(caller);
    const link = links.of(caller);
    const { callTimeoutMs, retries, pooled } = this.server;
    const terms = { subject: method, timeoutMs: callTimeoutMs, retries: pooled ? 0 : retries, repeatable: true };
    const attempt = link.attempts(caller, (connection, ms) => connection.forward(method, params, options, ms), signal);
    const reply = guard.run(terms, signal, attempt);
    const withNote = WITH_NOTE[method];
    return await (withNote ? this.lostState.tell(this.server, caller, reply, withNote) : reply);
  }

  async subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void> {
    return await this.seats.of(caller).connections.of(caller).subscribe(uri, onUpdate);
  }

  async release(caller: Caller): Promise<void> {
    this.lostState.forget(this.server.name, caller);
    await Promise.all(this.seats.all.map((seat) => seat.connections.release(caller)));
  }

  async reset(): Promise<void> {
    await Promise.all(this.seats.all.map((seat) => seat.reset()));
  }

  close(graceMs = GRACE_MS): Promise<void> {
    this.keyring?.close();
    // At once, since its successor takes calls while it drains.
    for (const link of this.seats.all.flatMap(({ connections: links }) => links.all)) link.loseState(RECONFIGURED);
    const drained = this.queue.drain(stoppedError(this.server.name), graceMs);
    this.closing ??= drained.then(() => this.seats.close(RECONFIGURED));
    return this.closing;
  }
}
