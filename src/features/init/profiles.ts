/** What each place's profile must hold, and the edits that keep whatever the user has since changed in it. */
import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../lib/json/values.js";
import type { Place } from "./discover.js";
import type { Edit } from "./edits.js";
import { listAt, objectAt } from "./files.js";
import type { FoundServer } from "./survey.js";

/** A server that a client has through the gateway. */
export interface Member {
  /** What the client called it, and so what its rules and its projects' overrides name. */
  name: string;
  as: string;
  denied: string[];
  inherited?: boolean;
}

const unique = (items: string[]) => [...new Set(items)];
const serversOf = (members: Member[]) => unique(members.map(({ as }) => as));
const denialsOf = (members: Member[]) =>
  unique(members.flatMap(({ as, denied }) => denied.map((tool) => `${as}__${tool}`)));

export const haveSameRights = (a: Member[], b: Member[]) =>
  [serversOf, denialsOf].every((listOf) => isDeepStrictEqual(listOf(a).sort(), listOf(b).sort()));

/** `user` is what a project inherits. */
export function membersOf(place: Place, findings: FoundServer[], earlier: Member[], user: Member[]): Member[] {
  const here = findings.filter((finding) => finding.place === place);
  const moved = here.filter(({ stays }) => !stays).map(({ name, as, denied }) => ({ name, as, denied }));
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
export function updatedProfile(base: JsonObject, before: Member[], after: Member[]): JsonObject {
  const updated = (path: string[], listOf: (members: Member[]) => string[]) => {
    const [was, is] = [listOf(before), listOf(after)];
    const kept = listAt(base, path).filter((item) => is.includes(item) || !was.includes(item));
    return unique([...kept, ...is.filter((item) => !was.includes(item))]);
  };
  const tools = updated(["deny", "tools"], denialsOf);
  const deny = objectAt(base, ["deny"]);
  return {
    ...base,
    allow: { ...objectAt(base, ["allow"]), servers: updated(["allow", "servers"], serversOf) },
    ...((tools.length > 0 || "tools" in deny) && { deny: { ...deny, tools } }),
  };
}

export function profileEdits(file: string, name: string, present: JsonObject | undefined, wanted: JsonObject): Edit[] {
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
