/** Reads a connected server's lists, page by page, and subscribes to its notifications of changes. */
import { type Client, type McpSubscription, METHOD_NOT_FOUND } from "@modelcontextprotocol/client";
import type { RawListing } from "../../domain/listing.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

type ListRequest = (method: string, params: JsonObject, timeoutMs: number) => Promise<JsonObject>;

const MAX_PAGES = 10_000;
/** A first call waits for the listing, and some servers page through a whole drive to list their resources. */
const OPTIONAL_LIST_MS = 5_000;

interface Pages {
  items: unknown[];
  ttlMs?: number;
  warning?: string;
  /** The server doesn't have the method. */
  isLacking?: boolean;
}

function isUnknownMethod(error: unknown): boolean {
  const refusal = error instanceof GatewayError && error.details.upstream_error;
  return isJsonObject(refusal) && refusal.code === METHOD_NOT_FOUND;
}

/** Adds to `pages` as it goes, so that a failure leaves what was read. */
async function readPages(
  pages: Pages,
  method: string,
  key: string,
  request: (params: JsonObject) => Promise<JsonObject>,
): Promise<void> {
  const cursors = new Set<unknown>();
  for (let cursor: unknown; ; ) {
    const page = await request(cursor === undefined ? {} : { cursor });
    const items = page[key] ?? [];
    if (!Array.isArray(items))
      throw new GatewayError("upstream_failed", `The answer to ${method} has no list of ${key}.`);
    for (const item of items) pages.items.push(item);
    if (typeof page.ttlMs === "number" && page.ttlMs > 0) pages.ttlMs = Math.min(page.ttlMs, pages.ttlMs ?? Infinity);

    cursor = page.nextCursor;
    if (cursor === undefined || cursor === null) return;
    if (cursors.has(cursor) || cursors.size === MAX_PAGES) {
      // An empty cursor is legal, but most servers that send one mean the end, and then start again from the top.
      if (cursor !== "") pages.warning = `Its ${method} cursor never ends, so the listing was stopped.`;
      return;
    }
    cursors.add(cursor);
  }
}

/** Reads prompts, resources or templates, without duplicates. A failure is only a warning, so the tools still work. */
async function readOptionalList(request: ListRequest, declared: unknown, method: string, key: string, nameKey: string) {
  const pages: Pages = { items: [], isLacking: !declared };
  const stopAt = performance.now() + OPTIONAL_LIST_MS;
  if (declared) {
    await readPages(pages, method, key, (params) =>
      request(method, params, Math.max(1, Math.round(stopAt - performance.now()))),
    ).catch((error: unknown) => {
      const timedOut = error instanceof GatewayError && error.code === "upstream_timeout";
      const cause = timedOut ? `it took over ${OPTIONAL_LIST_MS / 1000} s.` : messageOf(error);
      if (isUnknownMethod(error)) pages.isLacking = true;
      else pages.warning = `Its answer to ${method} is incomplete: ${cause}`;
    });
  }
  const named = pages.items.filter(isJsonObject).filter((item) => typeof item[nameKey] === "string");
  return { ...pages, items: [...new Map(named.map((item) => [item[nameKey], item])).values()] };
}

/** Reads all that a connected server offers. */
export async function readListing(client: Client, request: ListRequest, timeoutMs: number): Promise<RawListing> {
  const declared = client.getServerCapabilities() ?? {};
  const tools: Pages = { items: [] };
  // Asked even of a server that declares no tools capability: some forget to.
  await readPages(tools, "tools/list", "tools", (params) => request("tools/list", params, timeoutMs)).catch(
    (error: unknown) => {
      const refused = error instanceof GatewayError && error.details.upstream_error;
      if (!isUnknownMethod(error) && !(refused && !declared.tools)) throw error;
      tools.isLacking = true;
    },
  );
  const [prompts, resources, templates] = await Promise.all([
    readOptionalList(request, declared.prompts, "prompts/list", "prompts", "name"),
    readOptionalList(request, declared.resources, "resources/list", "resources", "uri"),
    readOptionalList(request, declared.resources, "resources/templates/list", "resourceTemplates", "uriTemplate"),
  ]);
  const byMethod = {
    "tools/list": tools,
    "prompts/list": prompts,
    "resources/list": resources,
    "resources/templates/list": templates,
  };
  const lacks = Object.entries(byMethod).flatMap(([method, { isLacking }]) => (isLacking ? method : []));
  return {
    handshake: { serverInfo: client.getServerVersion(), capabilities: declared, lacks },
    tools: tools.items,
    prompts: prompts.items,
    resources: resources.items,
    templates: templates.items,
    servesResources: declared.resources !== undefined,
    instructions: client.getInstructions(),
    era: client.getProtocolEra() ?? "legacy",
    ttlMs: tools.ttlMs,
    warnings: [tools, prompts, resources, templates].flatMap(({ warning }) => warning ?? []),
  };
}

const LISTEN_ACK_MS = 2_000;

interface ChangeSubscriptionsDeps {
  client: Client;
  request(method: string, params: JsonObject): Promise<unknown>;
  /** The server ended the listen stream, so changes would now be missed. */
  onStreamEnd(): void;
}

/** Subscribes to changes: on one listen stream if the server is modern, and resource by resource if it is legacy. */
export function createChangeSubscriptions(deps: ChangeSubscriptionsDeps) {
  const watched = new Set<string>();
  let stream: McpSubscription | undefined;
  let lastChange: Promise<unknown> = Promise.resolve();

  async function subscribe(uris: readonly string[]): Promise<void> {
    for (const uri of watched) {
      if (uris.includes(uri)) continue;
      watched.delete(uri);
      await deps.request("resources/unsubscribe", { uri }).catch(() => {});
    }
    for (const uri of uris.filter((wanted) => !watched.has(wanted))) {
      await deps.request("resources/subscribe", { uri });
      watched.add(uri);
    }
  }

  async function listen(uris: readonly string[]): Promise<void> {
    const { client, onStreamEnd } = deps;
    const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
      resourceSubscriptions: uris.length > 0 ? [...uris] : undefined,
    };
    const old = stream;
    // The new stream opens before the old one closes, so that no notification is missed.
    stream = Object.values(filter).some(Boolean) ? await client.listen(filter, { timeout: LISTEN_ACK_MS }) : undefined;
    void stream?.closed.then((cause) => cause === "remote" && onStreamEnd());
    await old?.close();
  }

  return {
    /** Subscribes to exactly these resources, and to changes of the lists. */
    watch(uris: readonly string[]): Promise<void> {
      const change = lastChange.then(() =>
        deps.client.getProtocolEra() === "modern" ? listen(uris) : subscribe(uris),
      );
      lastChange = change.catch(() => {});
      return change;
    },
  };
}

export type ChangeSubscriptions = ReturnType<typeof createChangeSubscriptions>;
