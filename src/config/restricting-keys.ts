/** A slip in another key draws a warning. One in a key that restricts would leave open what is thought closed. */

import { asArray, asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { type ConfigDocument, invalidConfig, type KeyPath } from "./document.js";
import { SECTIONS, valueAt } from "./entries.js";
import type { ConfigLocation } from "./location.js";
import { describePath, EntryProblem, nearMiss, normalizeKey } from "./problems.js";
import { policySchema } from "./sections.js";
import { isToolListKey, TOOL_LIST_KEYS } from "./tool-filter.js";

const list = (keys: string) => keys.trim().split(/\s+/);

const ACCESS = list("policy infer_read profiles approvals screening oidc rate_limit quota");
const TOP = [
  ...ACCESS,
  ...list(`audit registry http delegate excludeTools query_retention_days max_outage_seconds
    max_tools_per_request max_tool_tokens max_result_tokens`),
];
const HTTP = list("auth allowed_hosts allowed_origins");
const SERVER_ACCESS = list("tenants required_scopes sensitivity sandbox tool_overrides client_features");
const SERVER = [
  ...SERVER_ACCESS,
  ...list("disabled enabled connection credentials accounts max_connections max_concurrent_calls max_queued_calls"),
];
const OVERRIDE = list("safety scopes sensitivity active rate_limit quota inputSchema sunset_on");

/** Where each key is read, for one that is found elsewhere. */
const HOMES: [keys: string[], advice: string][] = [
  [list("rate_limit quota"), 'Set it at the top of the file, in a profile, or for a tool in "tool_overrides"'],
  [ACCESS, 'It belongs at the top of the file, where a rule for one server goes under "policy.servers"'],
  [[...SERVER_ACCESS, ...TOOL_LIST_KEYS], "It belongs in a server's entry"],
  [list("allowed_hosts allowed_origins"), 'It belongs under "http"'],
  [list("read write privileged destructive"), 'A rule for a class belongs under "policy"'],
  [list("safety active"), 'It belongs to a tool, in a server\'s "tool_overrides"'],
  [list("scopes"), 'Those that callers need go in a server\'s "required_scopes", and those for a login in its "auth"'],
  [
    list("allow deny allowlist denylist blocklist whitelist blacklist tools_allow tools_deny"),
    'Use "allow_tools" or "deny_tools" in a server\'s entry, or "allow" or "deny" in a profile',
  ],
];

/** Top-level keys by which a client's file is known when it has been copied out of its folder. */
const CLIENT_KEYS = list(`mcp_servers inputs projects numStartups model theme security general ui telemetry hooks
  selectedAuthType globalShortcut preferences`);
const ADDRESS_KEYS = list("command url httpUrl serverUrl type spec proto instances http_tools");

interface Place {
  path: KeyPath;
  /** The restricting keys that are read here, and the other keys that resemble one. */
  restricting: string[];
  others?: string[];
}

function placesIn(root: JsonObject): Place[] {
  const below = (...path: PropertyKey[]) => Object.keys(asObject(valueAt(root, path))).map((key) => [...path, key]);
  const servers = SECTIONS.flatMap((section) => below(...section)).filter((path) => {
    const { disabled, enabled } = asObject(valueAt(root, path));
    return disabled !== true && enabled !== false;
  });
  const open = (path: KeyPath): Place => ({ path, restricting: [] });
  return [
    { path: [], restricting: TOP, others: ["tools", "allow_tools", "deny_tools"] },
    { path: ["http"], restricting: HTTP },
    { path: ["mcp"], restricting: ["allowed", "excluded"] },
    { path: ["tools"], restricting: ["exclude"] },
    ...[["embeddings"], ...below("domains")].map(open),
    ...servers.flatMap((path): Place[] => [
      { path, restricting: [...SERVER, ...TOOL_LIST_KEYS] },
      { path: [...path, "sandbox"], restricting: list("writable readable network") },
      ...below(...path, "tool_overrides").map((tool) => ({ path: tool, restricting: OVERRIDE })),
      ...asArray(valueAt(root, [...path, "instances"])).map((_, at) => ({
        path: [...path, "instances", at],
        restricting: list("tenant disabled enabled"),
        others: ["sandbox"],
      })),
    ]),
  ];
}

/** A short word is one letter away from too many others, so only its case and its plural may differ. */
function resembles(key: string, known: string): boolean {
  const singular = (word: string) => normalizeKey(word).replace(/s$/, "");
  return singular(key) === singular(known) || (known.length > 5 && nearMiss(key, [known]) !== undefined);
}

const homeOf = (key: string) => HOMES.find(([keys]) => keys.some((known) => resembles(key, known)))?.[1];

const isPolicy = (value: unknown) =>
  policySchema.safeParse(value).success && /"(strict|deny|confirm)"/.test(JSON.stringify(value));

/** What to do about a key, if it was meant to restrict and is not read. */
function adviceOn(key: string, value: unknown, { path, restricting, others }: Place): string | undefined {
  if (path.length === 0 && key !== "policy" && isPolicy({ [key]: value })) return 'It belongs under "policy"';
  if (restricting.includes(key) || others?.includes(key)) return undefined;
  if (isToolListKey(key) && restricting.includes("deny_tools")) return undefined;
  const meant = nearMiss(key, restricting);
  if (meant) return `Did you mean "${meant}"? Rename it`;
  const [head = "", tail] = key.split(".");
  if (tail && (head === "http" ? HTTP.includes(tail) : restricting.includes(head))) {
    return `Write it as an object under "${head}"`;
  }
  return homeOf(key) ?? (isJsonObject(value) && isPolicy(value) ? homeOf("policy") : undefined);
}

/**
 * Stops the load. A client's file has keys of its own, such as Codex's `profile`, so there a key counts only if it
 * resembles one of our settings and its value fits that setting. Other slips in it break their server.
 */
export function requireRestrictionsRead(
  { root, locate, repeats }: ConfigDocument,
  origin: ConfigLocation,
  fits: (setting: string, value: unknown) => boolean,
): void {
  const refuse = (path: KeyPath, fault: string, advice: string) =>
    invalidConfig(locate(path), `${describePath(path)} ${fault}, so what it restricts would be left open. ${advice}`);
  const isClients = origin.clientFile || CLIENT_KEYS.some((key) => key in root);

  // A brace in the wrong place makes a server of a setting.
  for (const section of SECTIONS) {
    for (const [name, value] of Object.entries(asObject(valueAt(root, section)))) {
      const isServer = [...ADDRESS_KEYS, "disabled", "enabled"].some((key) => key in asObject(value));
      const advice = !isServer && value !== null && !/^[_$#/]/.test(name) && homeOf(name);
      if (advice) throw refuse([...section, name], "is no server", advice);
    }
  }
  for (const place of placesIn(root)) {
    // `valueAt` doesn't enter lists.
    const holder = place.path.reduce<unknown>((value, key) => Reflect.get(Object(value), key), root);
    for (const [key, value] of Object.entries(asObject(holder))) {
      // JSON has no comments, so people write them as keys, or put a mark before a key to switch it off.
      if ((value ?? null) === null || /^(\/\/|[_$#])/.test(key)) continue;
      const isOurs = () =>
        isPolicy(value) ||
        nearMiss(key, ["tool_overrides", "disabled"]) ||
        (place.path.length === 0 ? TOP : ACCESS).some((known) => resembles(key, known) && fits(known, value));
      const advice = adviceOn(key, value, place);
      if (advice && (!isClients || isOurs())) throw refuse([...place.path, key], "is not read", advice);
    }
  }
  const repeated = repeats.find((path) => {
    const section = SECTIONS.find((keys) => keys.every((key, at) => path[at] === key));
    const key = String(section ? path[section.length + 1] : path[0]);
    return String(path[0]) in root && (section ? SERVER.includes(key) || isToolListKey(key) : TOP.includes(key));
  });
  if (repeated) throw refuse(repeated, "is written twice", "Merge the two");
}

/** In a client's file, which must still load, a slip in one of these breaks the server that it would leave open. */

const ACCESS_KEYS = ["tenants", "required_scopes", "sensitivity"];
const PER_TOOL_OR_CALLER =
  'Set it for a tool in "tool_overrides", or for callers in a profile or at the top of the file.';
/** Ours, but read elsewhere. They are not faults, since another client may have a key of the same name. */
const MISPLACED = {
  scopes: 'Those that its callers need go in "required_scopes", and those for a login in "auth".',
  policy: 'Give its rule under "policy.servers", at the top of the file.',
  rate_limit: PER_TOOL_OR_CALLER,
  quota: PER_TOOL_OR_CALLER,
};

export function checkAccessKeys(raw: JsonObject, warn: (message: string) => void): void {
  for (const key of Object.keys(raw)) {
    const meant = nearMiss(key, ACCESS_KEYS);
    if (meant) {
      throw new EntryProblem(
        `${JSON.stringify(key)} is not read, and would leave the server open to every caller. Did you mean "${meant}"?`,
      );
    }
  }
  for (const [key, advice] of Object.entries(MISPLACED)) if (key in raw) warn(`"${key}" is ignored here. ${advice}`);
}
