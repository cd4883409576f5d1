/** Decides, launching nothing, which servers can move, and why the others stay. */
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { isGatewayEntry } from "../../config/own-entry.js";
import { EntryProblem } from "../../config/problems.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Section } from "./clients/client.js";
import type { Place } from "./discover.js";
import { realPath } from "./files.js";
import { translate } from "./translate.js";

/** One server in one client's file. */
export interface FoundServer {
  place: Place;
  section: Section;
  name: string;
  /** The client would start it, or it is switched off in a way that also hides one that it overrides. */
  counts: boolean;
  /** In a project's file that this run leaves alone. It matters only for what it overrides. */
  outOfScope: boolean;
  /** Why it stays where it is. */
  stays?: string;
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
}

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

/** Such a project can't be given a gateway of its own, and the user's would ignore its rules. */
function limitsOutOfReach(project: Place, user: Place, name: string, reach: InitScope): boolean {
  const mayServe = (section: Section) =>
    isInScope(project, section, reach) ||
    Object.entries(section.entries).some(([key, value]) => isGatewayEntry(key, value));
  const [own = 0, common = 0] = [project, user].map(({ deniedTools }) => deniedTools?.(name).length);
  return !project.sections.some(mayServe) && (own > common || project.whyOff?.(name) !== undefined);
}

function whyNot({ place, section, name }: FoundServer, places: Place[], reach: InitScope): string | undefined {
  const value = section.entries[name];
  const approval = section.approval?.(name);
  if (isJsonObject(value) && (String(value.disabled) === "true" || String(value.enabled) === "false"))
    return "it is disabled";
  if (approval === "refused") return `you told ${place.client.label} not to run it`;
  const off = place.whyOff?.(name);
  if (off) return off;
  if (approval === "undecided" && !reach.trustProject) {
    return "it came with the project, and there is no sign that you approved it; to launch it, add --trust-project";
  }
  const bearing = place.project ? [place] : places.filter(({ client }) => client === place.client);
  const bound = bearing.map(({ whyBound }) => whyBound?.(name)).find(Boolean);
  if (bound) return `${bound}, which would stop applying behind the gateway`;
  const limited = bearing.find((other) => other !== place && limitsOutOfReach(other, place, name, reach));
  if (limited) return `${limited.project} has rules for it, and that project's files are left alone`;
  if (place.sections.filter(({ entries }) => Object.hasOwn(entries, name)).length > 1)
    return "two of this client's files define it";
  return isWritable(section.file) ? undefined : "its file is read-only";
}

function examine(finding: FoundServer, places: Place[], reach: InitScope): FoundServer {
  const { place, section, name, outOfScope: outOfReach } = finding;
  const stays = outOfReach ? "it is in another project" : whyNot(finding, places, reach);
  if (stays) return { ...finding, stays };
  try {
    const { entry, denied } = translate(section.entries[name], place);
    return GATEWAY_URL.test(String(entry.url))
      ? { ...finding, stays: "it is Toolcaddy" }
      : { ...finding, entry, denied, counts: true };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    return { ...finding, stays: error.message };
  }
}

/** Moving a project's server would bring to light the user's of the same name, if that one stays. */
export function keepOverrides(findings: FoundServer[]): void {
  const staying = findings.filter(({ place, stays }) => !place.project && stays && stays !== "it is disabled");
  for (const finding of findings.filter(({ place, stays }) => place.project && !stays)) {
    const hides = staying.some(({ place, name }) => place.client === finding.place.client && name === finding.name);
    if (hides) finding.stays = "it overrides a user-wide server that stays";
  }
}

export function survey(places: Place[], reach: InitScope): FoundServer[] {
  const findings = places.flatMap((place) =>
    place.sections.flatMap((section) =>
      Object.entries(section.entries)
        // JSON has no comments, so people write them as keys.
        .filter(([name, value]) => typeof value !== "string" && !isGatewayEntry(name, value))
        .map(([name]) => {
          const counts = (section.approval?.(name) ?? "approved") === "approved";
          const outOfReach = !isInScope(place, section, reach);
          return examine(
            { place, section, name, counts, outOfScope: outOfReach, entry: {}, denied: [], as: name },
            places,
            reach,
          );
        }),
    ),
  );
  keepOverrides(findings);
  return findings;
}
