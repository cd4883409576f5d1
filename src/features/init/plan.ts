/** Turns findings into edits. It is worked out twice: to show, and again for the servers that did connect. */
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Section } from "./clients/client.js";
import type { Place } from "./discover.js";
import { type Edit, isSameValue } from "./edits.js";
import { objectAt } from "./files.js";
import { gatewayEntry, gatewayName, isStale, ownEntryName, profileIn } from "./gateway-entry.js";
import type { Membership } from "./journal.js";
import type { Setup } from "./prepare.js";
import { haveSameRights, type Member, membersOf, profileEdits, updatedProfile } from "./profiles.js";
import { isInScope } from "./survey.js";

export interface Plan {
  /** The config's come first, since clients will need it. */
  edits: Edit[];
  /** The places that have a gateway. */
  served: Place[];
  memberships: Record<string, Membership>;
}

interface Standing {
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

function standingOf(setup: Setup, place: Place, user: Standing | undefined): Standing {
  const profile = objectAt(setup.root, ["profiles"])[place.profile];
  const entries = ownEntries(setup, place);
  const recorded = isJsonObject(profile) ? (setup.memberships[place.profile]?.members ?? []) : [];
  // A gateway that was set up by hand, with no profile, offered every server.
  const sawAll = entries.some((entry) => profileIn(entry) === undefined);
  const all = [...setup.existing.keys()].map((name) => ({ name, as: name, denied: [] }));
  const earlier = sawAll ? all : entries.length > 0 ? recorded : [];
  const after = membersOf(
    place,
    setup.findings,
    earlier.filter(({ as }) => setup.existing.has(as)),
    user?.after ?? [],
  );
  return isJsonObject(profile)
    ? { base: profile, before: recorded, after }
    : { base: user?.base ?? {}, before: user?.before ?? [], after };
}

function clientEdits(setup: Setup, place: Place, name: string, { before, after }: Standing): Edit[] {
  const movedFrom = (section: Section) =>
    setup.findings.filter((finding) => finding.section === section && !finding.stays);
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
    const isCurrent = isSettled && profileIn(present) === place.profile && !isStale(present);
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
  const users = new Map<Place["client"], Standing>();

  for (const place of places) {
    const user = users.get(place.client);
    const standing = standingOf(setup, place, user);
    const { base, before, after } = standing;
    if (!place.project) users.set(place.client, standing);
    const name = gatewayName(place, places, setup);
    const hasGateway = ownEntries(setup, place).length > 0;
    const moves = findings.some((finding) => finding.place === place && !finding.stays);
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
  return { edits: [...ours, ...theirs], served, memberships };
}
