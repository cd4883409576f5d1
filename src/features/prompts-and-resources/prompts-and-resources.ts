/** Passes on the servers' prompts, resources and completions, each to the server that it belongs to. */

import { LRUCache } from "lru-cache";
import type { Catalog } from "../../catalog/catalog.js";
import type { ScannedListings } from "../../catalog/scanned-listings.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { CatalogView } from "../../catalog/view.js";
import type { ServerConfig, ServerList } from "../../config/config.js";
import { type Caller, callerKey, ownerCaller } from "../../domain/caller.js";
import { newEventId, type UsageEvent } from "../../domain/event.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { Snapshot } from "../../domain/snapshot.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Policy } from "../../policy/policy.js";
import type { Source } from "../../sources/source.js";
import type { Recorder } from "../../store/recorder.js";
import { type Address, buildDirectory, type Directory, qualify } from "./directory.js";
import { subscribeByName } from "./subscription.js";

const MAX_RECORDED_NAME = 300;

/** A URI's user and query are left out, as the values of a call's arguments are. */
const withoutValues = (uri: string) => uri.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");

interface Use {
  kind: "prompt" | "resource";
  caller: Caller;
  /** A prompt's name or a resource's URI. */
  name: string;
  /** For a failure: the server that has it and why the caller may not use it, if that is so. */
  denial(): { server: string; reason: string } | undefined;
}

/** Records the getting of a prompt or the reading of a resource, however it ends. The work names the event's source. */
export async function recorded<T>(
  recorder: Pick<Recorder, "record">,
  { kind, caller, name, denial }: Use,
  work: (event: UsageEvent) => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const shown = name.slice(0, MAX_RECORDED_NAME);
  const detail = kind === "prompt" ? { name: shown } : { uri: withoutValues(shown) };
  const event: UsageEvent = { id: newEventId(), at: Date.now(), kind, caller, outcome: "ok", detail };
  try {
    return await work(event);
  } catch (error) {
    event.outcome = asGatewayError(error).code;
    const denied = denial();
    if (denied) Object.assign(event, { source: denied.server, detail: { ...detail, denied: denied.reason } });
    throw error;
  } finally {
    event.durationMs = performance.now() - started;
    recorder.record(event);
  }
}

const REMEMBERED_LINKS = 10_000;

type Lists = Pick<Directory, "prompts" | "resources" | "templates">;

/** Listing launches no server. */
export interface PromptsAndResources {
  /** Waits a few seconds for any server that has never been listed. */
  list(caller: Caller): Promise<Lists>;
  /** The lists as they stand: the same object until the catalog changes. */
  current(caller: Caller): Lists;
  /** What each server says of itself, by its name. */
  instructions(caller: Caller): [string, string][];
  getPrompt(caller: Caller, params: JsonObject & { name: string }, options: InvokeOptions): Promise<JsonObject>;
  readResource(caller: Caller, uri: string, options: InvokeOptions): Promise<JsonObject>;
  complete(caller: Caller, params: JsonObject & { ref: JsonObject }, options: InvokeOptions): Promise<JsonObject>;
  /** Resolves to the function that ends the subscription. */
  subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void>;
  /** Remembers which server gave a caller a link, since results are passed on with their URIs as they are. */
  noteLink(caller: Caller, server: string, uri: string): void;
}

interface PromptsAndResourcesDeps {
  servers: ServerList;
  catalog: Pick<Catalog, "snapshot" | "onChange">;
  sync: Pick<SyncScheduler, "waitForListings" | "forServer">;
  policy: Policy;
  vetting: Pick<ScannedListings, "listing">;
  recorder: Pick<Recorder, "record">;
  view(caller: Caller): CatalogView;
  requireCurrent(): void;
}

export function createPromptsAndResources(deps: PromptsAndResourcesDeps): PromptsAndResources {
  const { servers, catalog, sync, policy, vetting, recorder, view } = deps;
  const built = new WeakMap<CatalogView | Snapshot, Directory>();
  const links = new LRUCache<string, string>({
    max: REMEMBERED_LINKS,
    maxSize: REMEMBERED_LINKS * 300,
    sizeCalculation: (_, key) => key.length,
  });

  function cachedDirectory(
    key: CatalogView | Snapshot,
    caller: Caller,
    admits: (server: ServerConfig) => boolean,
  ): Directory {
    const listed = () =>
      servers
        .all()
        .filter(admits)
        .flatMap((server) => {
          const listing = vetting.listing(server.name, caller);
          return listing ? { server, listing } : [];
        });
    const current = built.get(key) ?? buildDirectory(listed());
    built.set(key, current);
    return current;
  }

  const isOpenTo = (caller: Caller, server: ServerConfig) =>
    policy.for(caller).decidePromptsAndResources(server).action === "allow";

  /** A directory is built from the caller's servers alone, so that no name, clash or guess at a URI's holder leads to another. */
  const directoryFor = (caller: Caller) => cachedDirectory(view(caller), caller, (server) => isOpenTo(caller, server));
  const wholeDirectory = () => cachedDirectory(catalog.snapshot(), ownerCaller("cli"), () => true);

  function findDenial(caller: Caller, address: Address | undefined) {
    const server = address && servers.get(address.server);
    const decision = server && policy.for(caller).decidePromptsAndResources(server);
    return server && decision?.action === "deny" ? { server: server.name, reason: decision.reason } : undefined;
  }

  /** Waits for the first listing of each server that may have the item, or else another server could answer in its place. */
  async function whenListed(caller: Caller, mayHave: (server: ServerConfig) => boolean): Promise<Directory> {
    deps.requireCurrent();
    const isAwaited = (server: ServerConfig) =>
      sync.forServer(server.name)?.listed === false && isOpenTo(caller, server) && mayHave(server);
    await sync.waitForListings("all", () => !servers.all().some(isAwaited));
    return directoryFor(caller);
  }

  async function locatePrompt(caller: Caller, name: string): Promise<Address[]> {
    const mayHave = (server: ServerConfig) => {
      const known = directoryFor(caller).promptAt(name);
      if (!known) return true;
      // A name with no prefix belongs to a server only while no other has it.
      return known.own === name && (!server.prefix || name.startsWith(`${server.name}__`));
    };
    const address = (await whenListed(caller, mayHave)).promptAt(name);
    if (!address) throw new GatewayError("not_found", `There is no prompt "${name}".`, { details: { name } });
    return [address];
  }

  async function locateResource(caller: Caller, uri: string): Promise<Address[]> {
    const linkedBy = links.get(callerKey(caller) + uri);
    const mayHave = (server: ServerConfig) =>
      linkedBy ? server.name === linkedBy : !directoryFor(caller).hasOwner(uri);
    const addresses = (await whenListed(caller, mayHave)).resourceAt(uri, linkedBy);
    if (addresses.length > 0) return addresses;
    throw new GatewayError("not_found", `No server has the resource ${uri}.`, { details: { uri } });
  }

  /** Tries the next address only when a server answers with an error of its own, which may mean "not mine". */
  async function tryInOrder<T>(
    addresses: Address[],
    work: (source: Source, address: Address) => Promise<T>,
  ): Promise<T> {
    let refusal: unknown;
    for (const address of addresses) {
      const member = sync.forServer(address.server);
      try {
        if (member) return await work(member.source, address);
      } catch (error) {
        if (!(error instanceof GatewayError && error.details.upstream_error)) throw error;
        refusal ??= error;
      }
    }
    throw refusal ?? new GatewayError("upstream_unavailable", "Its server has been removed.");
  }

  /** A URI that the server gave, in the form that the caller asked in. */
  const asAsked = (asked: string, { server, own }: Address, uri: string) =>
    asked === own ? uri : qualify({ server, own: uri });

  return {
    list: (caller) => sync.waitForListings("list").then(() => directoryFor(caller)),
    current: directoryFor,

    instructions(caller) {
      const visible = view(caller);
      return servers.all().flatMap(({ name }) => {
        const text = visible.instructionsOf(name);
        return text ? [[name, text]] : [];
      });
    },

    getPrompt(caller, params, options) {
      const { name } = params;
      const denial = () => findDenial(caller, wholeDirectory().promptAt(name));
      return recorded(recorder, { kind: "prompt", caller, name, denial }, async (event) =>
        tryInOrder(await locatePrompt(caller, name), (source, { server, own }) => {
          event.source = server;
          return source.request(caller, "prompts/get", { ...params, name: own }, options);
        }),
      );
    },

    readResource(caller, uri, options) {
      const denial = () => findDenial(caller, wholeDirectory().resourceAt(uri, undefined)[0]);
      return recorded(recorder, { kind: "resource", caller, name: uri, denial }, async (event) =>
        tryInOrder(await locateResource(caller, uri), async (source, address) => {
          event.source = address.server;
          const result = await source.request(caller, "resources/read", { uri: address.own }, options);
          const readdress = (item: unknown) =>
            isJsonObject(item) && typeof item.uri === "string"
              ? { ...item, uri: asAsked(uri, address, item.uri) }
              : item;
          return Array.isArray(result.contents) ? { ...result, contents: result.contents.map(readdress) } : result;
        }),
      );
    },

    async complete(caller, params, options) {
      const key = params.ref.type === "ref/prompt" ? "name" : "uri";
      const named = String(params.ref[key]);
      const addresses = await (key === "name" ? locatePrompt(caller, named) : locateResource(caller, named));
      return tryInOrder(addresses, (source, { own }) =>
        source.request(caller, "completion/complete", { ...params, ref: { ...params.ref, [key]: own } }, options),
      );
    },

    subscribe: async (caller, uri, onUpdate) =>
      tryInOrder(await locateResource(caller, uri), (source, address) => {
        const isAllowed = () => !findDenial(caller, address);
        return subscribeByName({ catalog, sync, isAllowed }, address.server, source, (current) =>
          current.subscribe(caller, address.own, (updated) => {
            if (isAllowed()) onUpdate(asAsked(uri, address, updated));
          }),
        );
      }),

    noteLink: (caller, server, uri) => void links.set(callerKey(caller) + uri, server),
  };
}
