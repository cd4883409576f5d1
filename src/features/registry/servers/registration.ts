/** `gateway.registration`: servers and instances that are registered through the API. */

import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { CatalogParts } from "../../../catalog/parts.js";
import { describeIssue } from "../../../config/problems.js";
import { type Caller, requireRegistrar } from "../../../domain/caller.js";
import { settlesWithin } from "../../../lib/async.js";
import { GatewayError } from "../../../lib/errors.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { restrictionsAfter } from "../../../policy/restrictions.js";
import type { RegistrationRows } from "../../../store/registrations.js";
import { tagsThatOpen } from "../tags/access.js";
import { withoutNulls } from "../tools/document.js";
import { entityTags } from "../tools/revise.js";
import { createDirectory, type DirectoryDeps, leaseDocument, noSuchServer } from "./directory.js";
import { RegistrationDraft, registrationEtag } from "./draft.js";
import { checkEntries } from "./entry-checks.js";
import type { RegisteredServers } from "./registered-servers.js";
import * as rules from "./registrar-rules.js";
import { entrySchema, instanceIdSchema, instanceRequestSchema, patchSchema, serverNameSchema } from "./schemas.js";
import type { SealedEntries } from "./sealed-entries.js";

/** A registration waits this long for the server's tools, so that they can be found once it has answered. */
const LISTING_WAIT_MS = 5_000;

interface Conditions {
  /** As the header: the ETags of which the registration must have one, or `*`. */
  ifMatch?: string;
  /** The server must not be registered yet. */
  createOnly?: boolean;
}

interface RegistrationDeps extends DirectoryDeps, CatalogParts<"config" | "egress"> {
  registeredServers: RegisteredServers;
  sealed: SealedEntries;
}

/** Gives the value as it was written, not as parsed, since that is what is stored. */
function checked<Schema extends z.ZodType>(what: string, schema: Schema, value: unknown): z.input<Schema> {
  const { error } = schema.safeParse(value);
  if (!error) return value as z.input<Schema>;
  throw new GatewayError("request_invalid", `The ${what} is not valid: ${error.issues.map(describeIssue).join("; ")}.`);
}

const idOf = (id: string | undefined, url: string) =>
  checked("instance's id", instanceIdSchema, id ?? (URL.canParse(url) ? new URL(url).host : url.trim()));

function checkPrecondition(
  name: string,
  { entry, instances }: RegistrationRows,
  { ifMatch, createOnly }: Conditions,
): void {
  if (createOnly && entry) {
    throw new GatewayError("conflict", `Server "${name}" is already registered.`, {
      hint: "Change it with PUT or PATCH.",
    });
  }
  const matches = (tag: string) => entry && (tag === "*" || `"${tag}"` === registrationEtag(entry, instances));
  if (ifMatch === undefined || entityTags(ifMatch).some(matches)) return;
  throw new GatewayError("precondition_failed", `Server "${name}" has changed since that ETag was given.`, {
    hint: "Read it again, and make the change anew.",
  });
}

/** An admin's restrictions bind other callers' writes. An admin's own write is bound by none, and replaces them. */
async function restrictionsToKeep(
  caller: Caller,
  rows: RegistrationRows,
  change: Parameters<typeof restrictionsAfter>[2],
  instance?: string,
) {
  const kept = await rows.restrictions(instance);
  if (!caller.admin) return kept;
  const next = restrictionsAfter(instance ? "instance" : "server", kept, change);
  if (!isDeepStrictEqual(kept, next)) await rows.putRestrictions(next, instance);
  return {};
}

async function instanceEntry(caller: Caller, rows: RegistrationRows, id: string, after: JsonObject) {
  const before = rows.instances.find((instance) => instance.id === id)?.entry;
  return rules.instanceAs(caller, after, before, await restrictionsToKeep(caller, rows, { before, after }, id));
}

export type Registration = ReturnType<typeof createRegistration>;

export function createRegistration(deps: RegistrationDeps) {
  const { store, servers, registeredServers, sync, sealed } = deps;
  const directory = createDirectory(deps);

  function refuseIfTaken(name: string): void {
    const origin = servers.get(name)?.origin ?? "api";
    if (origin === "api") return;
    throw new GatewayError("conflict", `The name "${name}" belongs to a server in the ${origin}.`, {
      hint: `Choose another name, or change that server in the ${origin}.`,
    });
  }

  function requireMayWrite(caller: Caller, name: string): void {
    requireRegistrar(caller, name);
    refuseIfTaken(name);
    if (!servers.get(name)) checked("server's name", serverNameSchema, name);
  }

  /** Runs in one transaction. The change is in force in this process when this resolves. */
  async function edit<T>(name: string, change: (rows: RegistrationRows) => Promise<T>): Promise<T> {
    const outcome = await store.registrations.edit(name, change);
    await registeredServers.load([name]);
    return outcome;
  }

  async function listTools(name: string): Promise<void> {
    const server = sync.forServer(name);
    if (server && (!server.listed || server.source.wantsListing)) await settlesWithin(server.sync(), LISTING_WAIT_MS);
  }

  /** Which tags give access. It is read before the transaction, and only if it can matter. */
  const readOpeningTags = (caller: Caller, { tags }: JsonObject = {}) =>
    tags && !caller.admin ? tagsThatOpen(deps.config, store) : undefined;

  /**
   * `entryFrom` gives the whole of the new entry, less its instances unless they are to be replaced. `named` has the
   * keys of a patch.
   */
  async function write(
    caller: Caller,
    name: string,
    { instances, ...given }: z.input<typeof entrySchema>,
    conditions: Conditions,
    entryFrom: (stored: JsonObject | undefined) => Promise<JsonObject>,
    named?: string[],
  ) {
    await checkEntries(deps, [given, ...(instances ?? [])]);
    const fixed = new Map(instances?.map(({ id, ...instance }) => [idOf(id, instance.url), instance]));
    if (fixed.size < (instances?.length ?? 0)) {
      throw new GatewayError("request_invalid", 'Two instances have the same "id", or the same host and no "id".');
    }
    const opens = await readOpeningTags(caller, given);
    const created = await edit(name, async (rows) => {
      const draft = new RegistrationDraft(name, rows, deps);
      const after = await entryFrom(rows.entry);
      const terms = await restrictionsToKeep(caller, rows, { before: rows.entry, after, named });
      const entry = rules.serverAs(caller, after, rows.entry, { terms, opens, named });
      checkPrecondition(name, rows, conditions);
      for (const { id, lease } of instances ? rows.instances : []) {
        if (!lease && !fixed.has(id)) draft.removeInstance(id);
      }
      for (const [id, instance] of fixed) await draft.setInstance(id, await instanceEntry(caller, rows, id, instance));
      await draft.setServer(instances ? { ...entry, instances } : entry);
      await draft.commit(caller);
      return !rows.entry;
    });
    await listTools(name);
    return { created, document: await directory.get(caller, name) };
  }

  return {
    /** Every server that the caller may use or register, whatever its origin. */
    list: directory.list,
    get: directory.get,

    async put(caller: Caller, name: string, entry: JsonObject, conditions: Conditions = {}) {
      requireMayWrite(caller, name);
      return write(caller, name, checked("entry", entrySchema, entry), conditions, async () => entry);
    },

    async patch(caller: Caller, name: string, keys: JsonObject, conditions: Conditions = {}) {
      requireMayWrite(caller, name);
      checked("change", patchSchema, keys);
      const patched = async (stored: JsonObject | undefined) => {
        if (!stored) throw noSuchServer(name);
        return withoutNulls({ ...(await sealed.open(name, stored)), ...keys });
      };
      return (await write(caller, name, withoutNulls(keys), conditions, patched, Object.keys(keys))).document;
    },

    async remove(caller: Caller, name: string, conditions: Conditions = {}) {
      requireRegistrar(caller, name);
      const listing = servers.get(name)?.origin === "api" ? sync.forServer(name)?.source.endpointKey : undefined;
      await edit(name, async (rows) => {
        // A registration that the config shadows can still be removed.
        if (!rows.entry) refuseIfTaken(name);
        if (!rows.entry) throw noSuchServer(name);
        rules.requireOwnServer(caller, rows.entry);
        checkPrecondition(name, rows, conditions);
        await rows.removeServer(listing);
        await rows.changed(caller, "server_deregistered");
      });
    },

    /** Registers the server too, if need be. Without an id, it is the URL's host and port. */
    async putInstance(caller: Caller, name: string, givenId: string | undefined, request: JsonObject) {
      requireMayWrite(caller, name);
      const { server, lease_seconds: seconds, ...given } = checked("instance", instanceRequestSchema, request);
      await checkEntries(deps, [given, server ?? {}]);
      const id = idOf(givenId, given.url);
      const opens = await readOpeningTags(caller, server);
      const written = await edit(name, async (rows) => {
        const draft = new RegistrationDraft(name, rows, deps);
        const { entry: stored, instances } = rows;
        const before = instances.find((instance) => instance.id === id);
        const leaseMs = seconds === undefined ? undefined : Math.round(seconds * 1000);
        const instance = await draft.setInstance(id, await instanceEntry(caller, rows, id, given), leaseMs);
        const entry = stored && (await sealed.open(name, stored));
        if (entry && !rules.ownsServer(caller, entry)) {
          rules.requireMayJoin(caller, entry);
        } else {
          const after = { ...entry, ...server };
          const named = Object.keys(server ?? {});
          const terms = await restrictionsToKeep(caller, rows, { before: entry, after, named });
          await draft.setServer(rules.serverAs(caller, after, entry, { terms, opens }));
        }
        await draft.commit(caller);
        return { created: !before, instance };
      });
      await listTools(name);
      return { created: written.created, document: await directory.instance(name, written.instance) };
    },

    async removeInstance(caller: Caller, name: string, id: string) {
      requireRegistrar(caller, name);
      await edit(name, async (rows) => {
        if (!rows.entry) refuseIfTaken(name);
        const instance = rows.instances.find((stored) => stored.id === id);
        if (!instance) throw new GatewayError("not_found", `Server "${name}" has no instance ${JSON.stringify(id)}.`);
        rules.requireOwnInstance(caller, instance.entry);
        await rows.removeInstance(id);
        await rows.changed(caller, "instance_deregistered", { instance: id });
      });
    },

    /** Rejects with `lease_expired` if the instance has to register again. */
    async heartbeat(caller: Caller, name: string, id: string) {
      requireRegistrar(caller, name);
      const renewal = await store.registrations.renew(name, id, ({ entry }) => rules.requireOwnInstance(caller, entry));
      if (!renewal) {
        throw new GatewayError("lease_expired", `Instance ${JSON.stringify(id)} of "${name}" has no lease to renew.`, {
          hint: "Its lease has ended, or it was deregistered. Register it again.",
        });
      }
      if (renewal.late) await registeredServers.load([name]);
      return leaseDocument(renewal.instance.lease);
    },
  };
}
