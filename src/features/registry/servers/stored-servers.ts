import type { ServerConfig } from "../../../config/config.js";
import { asGatewayError } from "../../../lib/errors.js";
import type { JsonObject } from "../../../lib/json/values.js";
import type { StoredInstance } from "../../../store/registrations.js";
import type { Store } from "../../../store/store.js";
import { readRegisteredEntry, serverWith } from "../registered-entry.js";
import type { SealedEntries } from "./sealed-entries.js";

type Instances = readonly Pick<StoredInstance, "id" | "entry">[];

/** A stored entry has an empty `instances` if it takes any. They are rows of their own, which this puts back. */
export async function readStored(
  sealed: SealedEntries,
  name: string,
  stored: JsonObject,
  rows: Instances,
): Promise<ServerConfig> {
  const entry = await sealed.open(name, stored);
  if (!entry.instances) return readRegisteredEntry(name, entry);
  const instances = await Promise.all(
    rows.map(async (row) => ({ id: row.id, ...(await sealed.open(name, row.entry)) })),
  );
  return readRegisteredEntry(name, { ...entry, instances });
}

export function byServer(instances: readonly StoredInstance[]): Map<string, StoredInstance[]> {
  const groups = new Map<string, StoredInstance[]>();
  for (const instance of instances) {
    const group = groups.get(instance.server) ?? [];
    group.push(instance);
    groups.set(instance.server, group);
  }
  return groups;
}

/** The registered servers named, or all. One that can't be read is broken, and harms no other. */
export async function loadStored(
  store: Pick<Store, "sources" | "registrations">,
  sealed: SealedEntries,
  names?: readonly string[],
): Promise<ServerConfig[]> {
  const sources = await store.sources.registered(names);
  const instances = byServer(sources.length > 0 ? await store.registrations.instances(names) : []);
  return Promise.all(
    sources.map(({ name, entry }) =>
      readStored(sealed, name, entry, instances.get(name) ?? []).catch((error: unknown) => {
        const { message, hint } = asGatewayError(error);
        return serverWith(name, "api", { kind: "broken", reason: hint ? `${message} ${hint}` : message });
      }),
    ),
  );
}
