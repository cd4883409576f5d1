import { isDeepStrictEqual } from "node:util";
import type { Egress } from "../../../access/network/egress.js";
import type { Catalog } from "../../../catalog/catalog.js";
import type { SyncScheduler } from "../../../catalog/scheduler.js";
import type { Config } from "../../../config/config.js";
import type { Caller } from "../../../domain/caller.js";
import { forEachInSlices } from "../../../lib/async.js";
import { GatewayError } from "../../../lib/errors.js";
import { fingerprintJson } from "../../../lib/json/fingerprint.js";
import type { JsonObject } from "../../../lib/json/values.js";
import {
  applyToolRestrictions,
  type OpensAccess,
  refuseLifting,
  restrictionsAfter,
} from "../../../policy/restrictions.js";
import { reviewDefinitions } from "../../../policy/scan/review.js";
import { addToGroup } from "../../../lib/collections.js";
import type { ListedTool } from "../../../domain/listing.js";
import type { StoredTool, ToolContent } from "../../../store/registry/read.js";
import type { RegistryWrite, SourceChange, ToolChange } from "../../../store/registry/write.js";
import type { Restriction } from "../../../store/restrictions.js";
import type { Store } from "../../../store/store.js";
import type { RegisteredServers } from "../servers/registered-servers.js";
import { tagsThatOpen } from "../tags/access.js";
import type { WrittenTool } from "./api.js";
import { checkChange, newAddresses } from "./write-checks.js";

/** Each round that is lost was won by another write. */
const MAX_ROUNDS = 100;

export interface Edit {
  id: string;
  server: string;
  registered: boolean;
  /** Throws to refuse the whole write. */
  next(stored: StoredTool | undefined): ToolContent;
  /** The metadata keys that it names. Absent when it gives the whole tool. */
  named?: readonly string[];
  /** Makes a refusal say which of several tools it is about. */
  blame?(error: GatewayError): GatewayError;
}

export interface CommitDeps {
  config: Config;
  store: Pick<Store, "registry" | "trust" | "apiTokens">;
  catalog: Pick<Catalog, "announce" | "snapshot">;
  sync: Pick<SyncScheduler, "loadRecords" | "waitForListings">;
  registeredServers: Pick<RegisteredServers, "load">;
  egress: Pick<Egress, "check">;
}

interface Extras extends Pick<RegistryWrite, "alongside"> {
  /** The servers to make or change along with the tools. */
  sourcesFor?(): Promise<SourceChange[]>;
}

const blamed = ({ blame }: Edit, error: unknown) => (blame && error instanceof GatewayError ? blame(error) : error);

const isSame = (before: StoredTool, after: ToolChange["after"]) =>
  before.fingerprint === after.fingerprint &&
  before.externalId === after.externalId &&
  isDeepStrictEqual(before.metadata, after.metadata);

/** The fields that can restrict. To edit a registered tool's input schema narrows it, as an override does a synced one's. */
const fieldsOf = ({ registered, named }: Edit, { definition, metadata }: ToolContent): JsonObject =>
  registered && named ? { ...metadata, inputSchema: definition.inputSchema } : metadata;

/** What someone who is no admin asks for, under an admin's terms for the tool and for its server. */
function underTerms(
  edit: Edit,
  before: StoredTool | undefined,
  content: ToolContent,
  terms: { tool: JsonObject; server: JsonObject; opens?: OpensAccess },
): ToolContent {
  const { tool, server, opens } = terms;
  const metadata = applyToolRestrictions(tool, content, opens);
  // A tool's own labels would replace or add to its server's.
  if (server.sensitivity && !tool.sensitivity && metadata.sensitivity !== server.sensitivity)
    delete metadata.sensitivity;
  if (server.tags && !tool.tags && metadata.tags) {
    const known = [server.tags, before?.metadata.tags].flat();
    metadata.tags = metadata.tags.filter((tag) => known.includes(tag) || !opens?.(tag));
  }
  const { inputSchema, ...rest } = metadata;
  const joined =
    edit.registered && inputSchema
      ? { ...content, definition: { ...content.definition, inputSchema }, metadata: rest }
      : { ...content, metadata };
  if (edit.named && before) {
    const [was, asked] = [fieldsOf(edit, before), fieldsOf(edit, content)];
    const changed = Object.keys({ ...was, ...asked }).filter((key) => !isDeepStrictEqual(was[key], asked[key]));
    refuseLifting(changed, asked, fieldsOf(edit, joined));
  }
  return joined;
}

function registeredByServer(changes: readonly ToolChange[]): Map<string, ListedTool[]> {
  const byServer = new Map<string, ListedTool[]>();
  for (const { server, after, registered } of changes) if (registered) addToGroup(byServer, server, after);
  return byServer;
}

/** The one way in which the registry writes: plan, check, scan, store, then offer. */
export function createCommit({ config, store, catalog, sync, registeredServers, egress }: CommitDeps) {
  async function plan(caller: Caller, edits: readonly Edit[]) {
    const stored = await store.registry.read(edits.map(({ id }) => id));
    const changes: ToolChange[] = [];
    const outcomes: Omit<WrittenTool, "tool">[] = [];
    const addresses = new Map<string, { url: string; edit: Edit }>();
    const places = [
      ...edits.map(({ id, server }) => ({ kind: "tool" as const, source: server, id })),
      ...[...new Set(edits.map(({ server }) => server))].map((source) => ({ kind: "server" as const, source, id: "" })),
    ];
    const terms = await store.registry.restrictions(places);
    const read = places.map((place, at) => ({ ...place, terms: terms[at] ?? {} }));
    const ofServers = new Map(read.slice(edits.length).map(({ source, terms }) => [source, terms]));
    const opens = !caller.admin && terms.some(({ tags }) => tags) ? await tagsThatOpen(config, store) : undefined;
    const written: Restriction[] = [];
    await forEachInSlices(edits, (edit, at) => {
      const { id, server, registered } = edit;
      const row = stored.get(id);
      try {
        if (row && row.server !== server) throw new GatewayError("conflict", `The id ${id} is taken.`);
        const before = row?.listed && row.registered === registered ? row : undefined;
        const held = terms[at] ?? {};
        let content = edit.next(row);
        if (caller.admin) {
          const next = restrictionsAfter("tool", held, {
            before: before && fieldsOf(edit, before),
            after: fieldsOf(edit, content),
            named: edit.named,
          });
          if (!isDeepStrictEqual(held, next)) written.push({ kind: "tool", source: server, id, terms: next });
        } else {
          content = underTerms(edit, before, content, { tool: held, server: ofServers.get(server) ?? {}, opens });
        }
        const after = { ...content, fingerprint: fingerprintJson(content.definition) };
        if (before && isSame(before, after))
          return void outcomes.push({ version: before.version, outcome: "unchanged" });
        checkChange(caller, before, after, config);
        for (const url of newAddresses(before?.metadata, after.metadata)) {
          const { protocol, username, password, host } = new URL(url);
          const key = [protocol, username, password, host].join(" ");
          if (!addresses.has(key)) addresses.set(key, { url, edit });
        }
        changes.push({ id, server, before: row, after, registered });
        outcomes.push({ version: (row?.version ?? 0) + 1, outcome: before ? "updated" : "created" });
      } catch (error) {
        throw blamed(edit, error);
      }
    });
    for (const { url, edit } of addresses.values()) {
      await egress.check(url).catch((error: unknown) => Promise.reject(blamed(edit, error)));
    }
    return { changes, outcomes, restrictions: { read, written } };
  }

  return async function commit(
    caller: Caller,
    edits: readonly Edit[],
    { sourcesFor, ...extras }: Extras = {},
  ): Promise<WrittenTool[]> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const sources = (await sourcesFor?.()) ?? [];
      const { outcomes, ...planned } = await plan(caller, edits);
      const reviews = await reviewDefinitions(store, registeredByServer(planned.changes), config);
      const made = await store.registry.write({ caller, ...planned, sources, reviews, ...extras });
      if (!made) continue;

      // Also for what is unchanged: another node may have just written the same.
      const serversOf = (some: readonly Edit[]) => [...new Set(some.map(({ server }) => server))];
      const registered = serversOf(edits.filter((edit) => edit.registered));
      if (registered.length > 0) await registeredServers.load(registered, made);
      for (const server of serversOf(edits.filter((edit) => !edit.registered))) await sync.loadRecords(server);
      catalog.announce();
      const { byName } = catalog.snapshot();
      return outcomes.flatMap((outcome, at) => {
        const tool = byName.get(edits[at]?.id ?? "");
        if (tool) return { ...outcome, tool };
        throw new GatewayError("conflict", `${edits[at]?.id} was written, but its server has since been removed.`);
      });
    }
    throw new GatewayError("busy", "Other writes to the same tools kept coming first.", { hint: "Try again." });
  };
}
