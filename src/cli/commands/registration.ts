import { parseDocument, readConfigText } from "../../config/document.js";
import type { InstanceDocument, LeaseDocument, ServerDocument } from "../../features/registry/servers/schemas.js";
import { stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { type GlobalOptions, report } from "../session.js";
import { table } from "../terminal/table.js";
import { counted, duration, figure, oneLine } from "../terminal/text.js";
import { pairsOf } from "./server-edit.js";

interface EntryOptions extends GlobalOptions {
  url?: string;
  header?: string[];
  file?: string;
}
type RegisterOptions = EntryOptions & Partial<Record<"type" | "description" | "ifMatch", string>>;
type InstanceOptions = EntryOptions & Partial<Record<"id" | "runs" | "tenant" | "region", string>> & { lease?: number };

/** Options go over what the file says. */
async function entryOf({ file, url, header }: EntryOptions, more: JsonObject): Promise<JsonObject> {
  const written = file ? (await parseDocument(file, await readConfigText(file))).root : {};
  const given = Object.entries({ url, headers: header && pairsOf("--header", header, ":"), ...more });
  return { ...written, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
}

const leaseLeft = ({ lease_expires_at: end }: LeaseDocument) =>
  end ? duration(Math.max(0, Date.parse(end) - Date.now())) : "";

const serverTable = (servers: ServerDocument[]) =>
  table(servers, [
    { heading: "SERVER", cell: ({ name }) => name },
    { heading: "ORIGIN", cell: ({ origin }) => origin },
    { heading: "STATE", cell: ({ state }) => state },
    { heading: "TOOLS", cell: ({ tool_count }) => figure(tool_count), align: "right" },
    {
      heading: "INSTANCES",
      cell: ({ instances }) => (instances.length ? figure(instances.length) : ""),
      align: "right",
    },
  ]);

const instanceTable = (instances: InstanceDocument[]) =>
  table(instances, [
    { heading: "INSTANCE", cell: ({ id }) => id },
    { heading: "STATE", cell: ({ state }) => state },
    { heading: "VERSION", cell: ({ version }) => version ?? "" },
    { heading: "TENANT", cell: ({ tenant }) => tenant ?? "" },
    { heading: "REGION", cell: ({ region }) => region ?? "" },
    { heading: "LEASE LEFT", cell: (instance) => leaseLeft(instance) },
    { heading: "URL", cell: ({ url }) => url ?? "", elastic: true },
  ]);

const outcome = (json: unknown, ...lines: (string | undefined)[]) => ({
  json: () => json,
  lines: () => lines.flatMap((line) => (line ? oneLine(line) : [])),
});

export function list(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const servers = await gateway.registration.list(caller);
    return {
      json: () => ({ servers }),
      lines: () => (servers.length ? serverTable(servers) : ["There are no servers."]),
    };
  });
}

export function show(options: GlobalOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const server = await gateway.registration.get(caller, name);
    const { reason, instances, entry, etag, shadowed } = server;
    return {
      json: () => server,
      lines: () => [
        ...serverTable([server]),
        ...(reason ? [oneLine(reason)] : []),
        ...(instances.length > 0 ? ["", ...instanceTable(instances)] : []),
        ...(entry ? ["", oneLine(`Entry: ${stringifyJson(entry)}`), `ETag: ${etag}`] : []),
        ...(shadowed ? ["That registration is out of use while the config has this name."] : []),
      ],
    };
  });
}

export function register(options: RegisterOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const entry = await entryOf(options, { type: options.type, description: options.description });
    const { created, document } = await gateway.registration.put(caller, name, entry, { ifMatch: options.ifMatch });
    const tools = counted(document.tool_count, "tool");
    return outcome(
      document,
      `Server "${name}" is ${created ? "registered" : "updated"}, with ${tools}.`,
      document.reason,
    );
  });
}

export function deregister(options: GlobalOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    await gateway.registration.remove(caller, name);
    return outcome({ server: name, change: "deregistered" }, `Server "${name}" is deregistered.`);
  });
}

export function addInstance(options: InstanceOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { id, runs, tenant, region, lease } = options;
    const request = await entryOf(options, { version: runs, tenant, region, lease_seconds: lease });
    const { document } = await gateway.registration.putInstance(caller, name, id, request);
    return outcome(document, `Instance "${document.id}" of "${name}" is registered.`, document.reason);
  });
}

export function removeInstance(options: GlobalOptions, name: string, id: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    await gateway.registration.removeInstance(caller, name, id);
    const done = `Instance "${id}" of "${name}" is deregistered.`;
    return outcome({ server: name, instance: id, change: "deregistered" }, done);
  });
}

export function heartbeat(options: GlobalOptions, name: string, id: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const lease = await gateway.registration.heartbeat(caller, name, id);
    return outcome(
      lease,
      lease.lease_seconds ? `The lease ends in ${leaseLeft(lease)}.` : "It has no lease, and needs none.",
    );
  });
}
