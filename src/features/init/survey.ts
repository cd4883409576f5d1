/** Decides, launching nothing, which servers can move, and why the others stay. */
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { isGatewayEntry } from "../../config/entries.js";
import { EntryProblem } from "../../config/problems.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Section } from "./clients/client.js";
import type { Place } from "./discover.js";
import { realPath } from "./files.js";
import { isRelayEntry } from "./gateway-entry.js";
import { namedEntry } from "./named.js";
import { translate } from "./translate.js";

/** One server in one client's file. */
export interface FoundServer {
  place: Place;
  section: Section;
  name: string;
  /** It overrides a user-wide server of the same name, whether the client would start it or it is switched off. */
  counts: boolean;
  /** In a project's file that this run leaves alone. It matters only for what it overrides. */
  outOfScope: boolean;
  /** Why it stays where it is. */
  stays?: string;
  /** It keeps its name and its entry in the client, and does not go behind search. */
  named?: boolean;
  /** Its entry already launches `serve --server`, so it stays. */
  isRelayed?: boolean;
  /** It waits for a login, for which the config needs its entry. */
  needsLogin?: boolean;
  entry: JsonObject;
  denied: string[];
  /** Its name in Toolcaddy's config. */
  as: string;
}

export interface InitScope {
  /** The project whose own files may be changed. */
  folder?: string;
  trustProject?: boolean;
  /** Absent lets `isBetterNamed` choose for each server. */
  mode?: "named" | "search";
}

export const goesBehindSearch = ({ stays, named }: FoundServer) => !stays && !named;

const GATEWAY_URL = /^http:\/\/(localhost|127\.0\.0\.1):7411\/mcp/;

export const isInScope = ({ project }: Place, { inProject }: Section, { folder }: InitScope) =>
  !inProject || project === folder;

function isWritable(file: string): boolean {
  try {
    for (const path of [file, dirname(realPath(file))]) accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Whether a project that init may not edit has rules for a server. The user-wide gateway would ignore those rules. */
function hasRulesOutOfScope(project: Place, user: Place, name: string, scope: InitScope): boolean {
  const mayServe = (section: Section) =>
    isInScope(project, section, scope) ||
    Object.entries(section.entries).some(([key, value]) => isGatewayEntry(key, value) && !isRelayEntry(value));
  const [own = 0, common = 0] = [project, user].map(({ deniedTools }) => deniedTools?.(name).length);
  return !project.sections.some(mayServe) && (own > common || project.whyOff?.(name) !== undefined);
}

/** The places whose settings apply to a server. */
const bearingOn = ({ place }: FoundServer, places: Place[]) =>
  place.project ? [place] : places.filter(({ client }) => client === place.client);

/** The rule that would stop applying if a server lost its name. */
function whyNotBehindSearch(finding: FoundServer, places: Place[], scope: InitScope): string | undefined {
  const { place, name } = finding;
  const bearing = bearingOn(finding, places);
  const bound = bearing.map(({ whyBound }) => whyBound?.(name)).find(Boolean);
  if (bound) return `${bound}, which would stop applying behind search; --mode named keeps it`;
  const limited = bearing.find((other) => other !== place && hasRulesOutOfScope(other, place, name, scope));
  return limited && `${limited.project} has rules for it, and that project's files are left alone`;
}

/** A server goes behind search only where that saves context and loses no rule. */
const isBetterNamed = (finding: FoundServer, places: Place[], scope: InitScope) =>
  Boolean(finding.place.client.defersTools || whyNotBehindSearch(finding, places, scope));

function reasonToStay(finding: FoundServer, places: Place[], scope: InitScope): string | undefined {
  const { place, section, name, named } = finding;
  const value = section.entries[name];
  const approval = section.approval?.(name);
  if (isJsonObject(value) && (String(value.disabled) === "true" || String(value.enabled) === "false"))
    return "it is disabled";
  if (approval === "refused") return `you told ${place.client.label} not to run it`;
  const off = place.whyOff?.(name);
  if (off) return off;
  if (approval === "undecided" && !scope.trustProject) {
    return "it came with the project, and there is no sign that you approved it; to launch it, add --trust-project";
  }
  const fixed = bearingOn(finding, places)
    .map(({ whyFixed }) => whyFixed?.(name))
    .find(Boolean);
  if (fixed) return `${fixed}, so its command is left alone`;
  const bound = !named && whyNotBehindSearch(finding, places, scope);
  if (bound) return bound;
  if (place.sections.filter(({ entries }) => Object.hasOwn(entries, name)).length > 1)
    return "two of this client's files define it";
  return isWritable(section.file) ? undefined : "its file is read-only";
}

function examine(finding: FoundServer, places: Place[], scope: InitScope): FoundServer {
  const { place, section, name, outOfScope, named } = finding;
  const value = section.entries[name];
  if (isRelayEntry(value)) return { ...finding, isRelayed: true, stays: "it is served under its own name already" };
  const stays = outOfScope ? "it is in another project" : reasonToStay(finding, places, scope);
  if (stays) return { ...finding, stays };
  try {
    const { entry, denied } = named ? { entry: namedEntry(value, place), denied: [] } : translate(value, place);
    return GATEWAY_URL.test(String(entry.url))
      ? { ...finding, stays: "it is Toolcaddy" }
      : { ...finding, entry, denied, counts: true };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    return { ...finding, stays: error.message };
  }
}

/** Keeps a project's server in place if moving it would uncover a user-wide server of the same name. */
export function keepOverrides(findings: FoundServer[]): void {
  const staying = findings.filter(
    (one) => !one.place.project && !goesBehindSearch(one) && one.stays !== "it is disabled",
  );
  for (const finding of findings.filter((one) => one.place.project && goesBehindSearch(one))) {
    const hides = staying.some(({ place, name }) => place.client === finding.place.client && name === finding.name);
    if (hides) finding.stays = "it overrides a user-wide server that stays";
  }
}

export function survey(places: Place[], scope: InitScope): FoundServer[] {
  const findings = places.flatMap((place) =>
    place.sections.flatMap((section) =>
      Object.entries(section.entries)
        // JSON has no comments, so people write them as keys.
        .filter(([name, value]) => typeof value !== "string" && (!isGatewayEntry(name, value) || isRelayEntry(value)))
        .map(([name]) => {
          const counts = (section.approval?.(name) ?? "approved") === "approved";
          const outOfScope = !isInScope(place, section, scope);
          const finding = { place, section, name, counts, outOfScope, entry: {}, denied: [], as: name };
          const named = scope.mode ? scope.mode === "named" : isBetterNamed(finding, places, scope);
          return examine({ ...finding, named }, places, scope);
        }),
    ),
  );
  keepOverrides(findings);
  return findings;
}
