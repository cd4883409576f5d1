/** What each place's profile must hold, and the edits that keep whatever the user has since changed in it. */

import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Section } from "./clients/client.js";
import type { Place } from "./discover.js";
import { type Edit, isSameValue } from "./edits.js";
import { listAt, objectAt } from "./files.js";
import { entryProfile, gatewayEntry, gatewayName, isStale, ownEntryName } from "./gateway-entry.js";
import type { Membership } from "./journal.js";
import { namedEdits } from "./named.js";
import type { Setup } from "./prepare.js";
import { type FoundServer, goesBehindSearch, isInScope } from "./survey.js";

/** A server that a client has through the gateway. */
export interface Member {
  /** What the client called it, and so what its rules and its projects' overrides name. */
  name: string;
  as: string;
  denied: string[];
  inherited?: boolean;
}

const unique = (items: string[]) => [...new Set(items)];
const serverNames = (members: Member[]) => unique(members.map(({ as }) => as));
const deniedToolIds = (members: Member[]) =>
  unique(members.flatMap(({ as, denied }) => denied.map((tool) => `${as}__${tool}`)));

const haveSameRights = (a: Member[], b: Member[]) =>
  [serverNames, deniedToolIds].every((listOf) => isDeepStrictEqual(listOf(a).sort(), listOf(b).sort()));

/** `user` is what a project inherits. */
function profileMembers(place: Place, findings: FoundServer[], earlier: Member[], user: Member[]): Member[] {
  const here = findings.filter((finding) => finding.place === place);
  const moved = here.filter(goesBehindSearch).map(({ name, as, denied }) => ({ name, as, denied }));
  const own = [
    ...earlier.filter(({ name, inherited }) => !inherited && !moved.some((one) => one.name === name)),
    ...moved,
  ];
  const overridden = [...own, ...here.filter(({ counts }) => counts)].map(({ name }) => name);
  const inherited = user.filter(({ name }) => !overridden.includes(name) && !place.whyOff?.(name));
  return [...inherited.map((member) => ({ ...member, inherited: true })), ...own].map((member) => ({
    ...member,
    denied: unique([...member.denied, ...(place.deniedTools?.(member.name) ?? [])]),
  }));
}

/** `base` is the profile as it stands, which was written for `before`. */
function updatedProfile(base: JsonObject, before: Member[], after: Member[]): JsonObject {
  const updated = (path: string[], listOf: (members: Member[]) => string[]) => {
    const [was, is] = [listOf(before), listOf(after)];
    const kept = listAt(base, path).filter((item) => is.includes(item) || !was.includes(item));
    return unique([...kept, ...is.filter((item) => !was.includes(item))]);
  };
  const tools = updated(["deny", "tools"], deniedToolIds);
  const deny = objectAt(base, ["deny"]);
  return {
    ...base,
    allow: { ...objectAt(base, ["allow"]), servers: updated(["allow", "servers"], serverNames) },
    ...((tools.length > 0 || "tools" in deny) && { deny: { ...deny, tools } }),
  };
}

function profileEdits(file: string, name: string, present: JsonObject | undefined, wanted: JsonObject): Edit[] {
  if (!present) return [{ file, path: ["profiles", name], after: wanted }];
  return (
    [
      ["allow", "servers"],
      ["deny", "tools"],
    ] as const
  ).flatMap(([list, key]) => {
    const [before, after] = [present, wanted].map((profile) => objectAt(profile, [list])[key]);
    // A profile that the user has opened to every server stays open.
    const isOpen = list === "allow" && !("allow" in present);
    return isOpen || isDeepStrictEqual(before, after)
      ? []
      : { file, path: ["profiles", name, list, key], before, after };
  });
}

/**
 * Turns the servers that were found into edits. The plan is made twice: to show, and again for the servers that
 * connected.
 */

export interface Plan {
  /** The edits to Toolcaddy's config come first, since the clients' entries depend on it. */
  edits: Edit[];
  /** The places that have a gateway. */
  served: Place[];
  memberships: Record<string, Membership>;
}

interface ProfileChange {
  before: Member[];
  after: Member[];
  /** The profile that was written for `before`. */
  base: JsonObject;
}

function ownEntries(setup: Setup, place: Place): JsonObject[] {
  return place.sections.flatMap((section) => {
    const name = ownEntryName(place, section, setup);
    return name === undefined ? [] : [objectAt(section.entries, [name])];
  });
}

function profileChange(setup: Setup, place: Place, user: ProfileChange | undefined): ProfileChange {
  const profile = objectAt(setup.root, ["profiles"])[place.profile];
  const entries = ownEntries(setup, place);
  const recorded = isJsonObject(profile) ? (setup.memberships[place.profile]?.members ?? []) : [];
  // A gateway that was set up by hand, with no profile, offered every server.
  const sawAll = entries.some((entry) => entryProfile(entry) === undefined);
  const all = [...setup.existing.keys()].map((name) => ({ name, as: name, denied: [] }));
  const earlier = sawAll ? all : entries.length > 0 ? recorded : [];
  const after = profileMembers(
    place,
    setup.findings,
    earlier.filter(({ as }) => setup.existing.has(as)),
    user?.after ?? [],
  );
  return isJsonObject(profile)
    ? { base: profile, before: recorded, after }
    : { base: user?.base ?? {}, before: user?.before ?? [], after };
}

function clientEdits(setup: Setup, place: Place, name: string, { before, after }: ProfileChange): Edit[] {
  const movedFrom = (section: Section) =>
    setup.findings.filter((finding) => finding.section === section && goesBehindSearch(finding));
  const holders = place.sections.filter(
    (section) => movedFrom(section).length > 0 || ownEntryName(place, section, setup),
  );
  // In a project, the section that overrides the others decides which gateway runs.
  const last = place.sections.findLast((section) => isInScope(place, section, setup.scope));
  const targets = new Set(last && place.project ? [...holders, last] : holders);
  const entryOf = ({ as }: Member) => setup.added.get(as) ?? setup.existing.get(as);
  const { database_url, embeddings, chat } = setup.root;
  const needs = [...after.map(entryOf).filter(isJsonObject), { database_url, embeddings, chat }];

  return [...targets].flatMap((section) => {
    const { file, path, entries } = section;
    const key = ownEntryName(place, section, setup) ?? name;
    const present = objectAt(entries, [key]);
    const isSettled = movedFrom(section).length === 0 && haveSameRights(before, after);
    const isCurrent = isSettled && entryProfile(present) === place.profile && !isStale(present);
    const entry = isCurrent ? present : gatewayEntry(place, setup, needs, present);
    return [
      ...(isSameValue(entry, present) ? [] : [{ file, path: [...path, key], before: entries[key], after: entry }]),
      ...movedFrom(section).map((moved) => ({ file, path: [...path, moved.name], before: entries[moved.name] })),
    ];
  });
}

function allowListEdits(setup: Setup, { allowList, project }: Place, name: string): Edit[] {
  if (!allowList || allowList.names.includes(name) || (project && project !== setup.scope.folder)) return [];
  const { file, path, names } = allowList;
  return [{ file, path, before: names, after: [...names, name] }];
}

export function planFor(setup: Setup): Plan {
  const { configFile: file, findings, places } = setup;
  const wanted = [...setup.added].filter(([name]) =>
    findings.some(({ as, stays, needsLogin }) => as === name && (!stays || needsLogin)),
  );
  const ours: Edit[] = wanted.map(([name, after]) => ({ file, path: [...setup.section, name], after }));
  const theirs: Edit[] = [];
  const served: Place[] = [];
  const memberships = { ...setup.memberships };
  const users = new Map<Place["client"], ProfileChange>();

  for (const place of places) {
    const user = users.get(place.client);
    const standing = profileChange(setup, place, user);
    const { base, before, after } = standing;
    if (!place.project) users.set(place.client, standing);
    const name = gatewayName(place, places, setup);
    const hasGateway = ownEntries(setup, place).length > 0;
    const moves = findings.some((finding) => finding.place === place && goesBehindSearch(finding));
    if (after.length > 0) theirs.push(...allowListEdits(setup, place, name));
    if (!hasGateway && !moves && (!user || haveSameRights(user.after, after))) continue;
    const edits = clientEdits(setup, place, name, standing);
    if (!hasGateway && edits.length === 0) continue;

    const present = objectAt(setup.root, ["profiles"])[place.profile];
    ours.push(
      ...profileEdits(
        file,
        place.profile,
        isJsonObject(present) ? present : undefined,
        updatedProfile(base, before, after),
      ),
    );
    theirs.push(...edits);
    served.push(place);
    memberships[place.profile] = { project: place.project, members: after };
  }
  return { edits: [...ours, ...theirs, ...namedEdits(setup)], served, memberships };
}
