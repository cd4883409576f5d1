/** Collects the changes to one server's registration, validates them together, and writes them. */
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../../config/config.js";
import { MAX_INSTANCES } from "../../../config/instances.js";
import { EntryProblem } from "../../../config/problems.js";
import type { Caller } from "../../../domain/caller.js";
import { GatewayError } from "../../../lib/errors.js";
import { fingerprintJson } from "../../../lib/json/fingerprint.js";
import type { JsonObject } from "../../../lib/json/values.js";
import type { RegistrationRows, StoredInstance } from "../../../store/registrations.js";
import { checkSecretGrants } from "./entry-checks.js";
import type { SealedEntries } from "./sealed-entries.js";
import { readStoredServer } from "./stored-servers.js";

type InstanceRow = Omit<StoredInstance, "server">;

/** Leased instances are left out: they come and go of their own accord, and no edit of the server touches them. */
export function registrationEtag(entry: JsonObject, instances: readonly InstanceRow[]): string {
  const fixed = instances.flatMap(({ id, entry, lease }) => (lease ? [] : [[id, entry]]));
  return `"${fingerprintJson([entry, Object.fromEntries(fixed)])}"`;
}

/** Changes to one server, within a transaction. Nothing is written until the result has been validated as a whole. */
export class RegistrationDraft {
  #entry: JsonObject | undefined;
  readonly #instances: Map<string, InstanceRow>;

  constructor(
    private readonly name: string,
    private readonly rows: RegistrationRows,
    private readonly deps: { config: Pick<Config, "secrets">; sealed: SealedEntries },
  ) {
    this.#entry = rows.entry;
    this.#instances = new Map(rows.instances.map((instance) => [instance.id, instance]));
  }

  async setServer(given: JsonObject): Promise<void> {
    const { instances: _, ...entry } = given;
    if (entry.url !== undefined && this.#instances.size > 0) {
      throw new GatewayError("conflict", `Server "${this.name}" can't have both a "url" of its own and instances.`, {
        hint: 'Give each address as an instance, and the server "instances": [] in place of its "url".',
      });
    }
    const pooled = entry.url === undefined && (given.instances || this.#entry?.instances || this.#instances.size > 0);
    this.#entry = await this.#seal(pooled ? { ...entry, instances: [] } : entry, this.#entry);
  }

  async setInstance(id: string, given: JsonObject, leaseMs?: number): Promise<InstanceRow> {
    const entry = await this.#seal(given, this.#instances.get(id)?.entry);
    const lease = leaseMs === undefined ? undefined : { ms: leaseMs, expiresAt: Date.now() + leaseMs };
    const instance = { id, entry, lease };
    if (this.#instances.set(id, instance).size <= MAX_INSTANCES) return instance;
    throw new GatewayError("conflict", `Server "${this.name}" has ${MAX_INSTANCES} instances, which is the most.`, {
      hint: "Deregister those that have gone, and give the others a lease.",
    });
  }

  removeInstance(id: string): void {
    this.#instances.delete(id);
  }

  /** Writes only what has changed, and records an event for each such change. */
  async commit(caller: Caller): Promise<void> {
    const { name, rows } = this;
    const [entry, instances] = [this.#entry ?? {}, this.#instances];
    const server = await readStoredServer(this.deps.sealed, name, entry, [...instances.values()]).catch(
      (error: unknown) => {
        if (!(error instanceof EntryProblem)) throw error;
        throw new GatewayError("request_invalid", `Server "${name}" can't be registered: ${error.message}.`);
      },
    );
    const before = new Map(rows.instances.map((instance) => [instance.id, instance]));
    const written = [...instances.values()].filter((instance) => instance !== before.get(instance.id));
    checkSecretGrants(this.deps.config, server, entry === rows.entry ? written.map(({ id }) => id) : undefined);

    if (entry !== rows.entry) {
      await rows.putServer(server, entry);
      await rows.changed(caller, rows.entry ? "server_updated" : "server_registered", hostDetail(entry));
    }
    for (const id of before.keys()) {
      if (instances.has(id)) continue;
      await rows.removeInstance(id);
      await rows.changed(caller, "instance_deregistered", { instance: id });
    }
    for (const instance of written) {
      const old = before.get(instance.id);
      await rows.putInstance(instance);
      if (old?.entry === instance.entry && old.lease?.ms === instance.lease?.ms) continue;
      const detail = { instance: instance.id, ...hostDetail(instance.entry) };
      await rows.changed(caller, old ? "instance_updated" : "instance_registered", detail);
    }
  }

  /** Encrypts an entry. An unchanged one stays `before`, since encrypting twice never gives the same text. */
  async #seal(entry: JsonObject, before: JsonObject | undefined): Promise<JsonObject> {
    const { sealed } = this.deps;
    const was = before && (await sealed.open(this.name, before).catch(() => undefined));
    return before && isDeepStrictEqual(was, entry) ? before : sealed.seal(this.name, entry);
  }
}

/** Only the host is recorded, since the rest of a URL may hold a key. */
function hostDetail({ url }: JsonObject): JsonObject {
  return typeof url === "string" && URL.canParse(url) ? { host: new URL(url).host } : {};
}
