/**
 * Gives each server its entry in the config: one for all that are the same, and a name of its own for each that isn't.
 */
import { existsSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { readServerOptions } from "../../config/server.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { findProgram } from "../../lib/paths.js";
import { slug } from "./discover.js";
import { listAt } from "./files.js";
import { lastingPath } from "./programs.js";
import type { FoundServer } from "./survey.js";

/** Keys that don't change what a client gets from a server, and so are ignored when entries are compared. */
const INCIDENTAL = /^(type|description|domain|category|hint|tags|enabled|(startup|call|idle)_timeout_(ms|sec))$/;

function entryIdentity(entry: JsonObject): string {
  const { command } = entry;
  const whole =
    typeof command === "string" ? { ...entry, command: findProgram(command, lastingPath()) ?? command } : entry;
  const matters = ([key, value]: [string, unknown]) =>
    (!INCIDENTAL.test(key) || value === false) &&
    !(/^(args|env|headers)$/.test(key) && Object.keys(value ?? {}).length === 0);
  return fingerprintJson(Object.fromEntries(Object.entries(whole).filter(matters)));
}

/** The same server without a folder of its own comes first: it then runs wherever the client does. */
function candidateEntries({ entry, place: { project } }: FoundServer): JsonObject[] {
  if (!project || !entry.command || entry.cwd) return [entry];
  const isRelative = (arg: string) => !isAbsolute(arg) && existsSync(resolve(project, arg));
  return [...(listAt(entry, ["args"]).some(isRelative) ? [] : [entry]), { ...entry, cwd: project }];
}

function freeName({ name, place }: FoundServer, taken: Map<string, unknown>): string {
  const apart = `${name}-${slug(basename(place.project ?? "")) || place.client.id}`;
  let free = taken.has(name) ? apart : name;
  for (let count = 2; taken.has(free); count++) free = `${apart}-${count}`;
  return free;
}

const callTimeout = ({ call_timeout_ms }: JsonObject) =>
  Number(call_timeout_ms ?? readServerOptions("", {}).callTimeoutMs);

/** Sets each finding's `as`, and returns the entries that the config lacks. Those that it has are never changed. */
export function merge(findings: FoundServer[], existing: Map<string, unknown>): Map<string, JsonObject> {
  const all = new Map(existing);
  const added = new Map<string, JsonObject>();
  for (const finding of findings.filter(({ stays }) => !stays)) {
    const forms = candidateEntries(finding);
    const identities = forms.map(entryIdentity);
    // Two names in one client are two servers to its user, and may have different rules.
    const inUse = findings
      .filter((other) => other.place === finding.place && other !== finding && !other.stays)
      .map(({ as }) => as);
    const fits = ([name, entry]: [string, unknown]) =>
      isJsonObject(entry) &&
      !inUse.includes(name) &&
      identities.includes(entryIdentity(entry)) &&
      (added.has(name) ||
        finding.entry.call_timeout_ms === undefined ||
        callTimeout(entry) >= callTimeout(finding.entry));
    const twins = [...all].filter(fits).map(([name]) => name);
    const twin = twins.includes(finding.name) ? finding.name : twins[0];
    finding.as = twin ?? freeName(finding, all);
    const shared = added.get(finding.as);
    if (shared && callTimeout(finding.entry) > callTimeout(shared)) shared.call_timeout_ms = callTimeout(finding.entry);
    if (twin !== undefined) continue;
    const entry = { ...(forms.at(-1) as JsonObject) };
    if (finding.as !== finding.name) entry.domain ??= finding.name;
    all.set(finding.as, entry);
    added.set(finding.as, entry);
  }
  return added;
}
