/** The gateway's own tools in `delegate` mode. */

import type { Domain } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import { isLegalId } from "../domain/ids.js";
import type { Tool } from "../domain/tool.js";
import { reachOf } from "../features/delegation/reach.js";
import type { Gateway } from "../gateway.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import { DELEGATE_PREFIX } from "../policy/caller-rules.js";
import { leadingWithin, nameSome, shorten } from "../search/reply/shorten.js";
import { ANNOTATIONS, DOMAIN_NAMES_BYTES } from "./own-entries.js";

export const ANY_DOMAIN = `${DELEGATE_PREFIX}agent`;
const DESCRIPTION_LENGTH = 200;
const TOPICS_BYTES = 140;
/** What an id's length leaves, after the prefix and a hash. */
const STEM_LENGTH = 17;

const PROPERTIES = {
  task: { type: "string", description: "The goal and every detail: the agent sees nothing else." },
  resume: { type: "string", description: "Only when told to." },
};

/** A pure function of the domain, so that a permission never moves to another. With no `__`, it is no tool's id. */
export function delegateName(domain: string): string {
  const plain = DELEGATE_PREFIX + domain;
  if (isLegalId(plain) && !/__|-[0-9a-f]{8}$/.test(plain)) return plain;
  const stem = domain
    .replace(/[^A-Za-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .slice(0, STEM_LENGTH);
  return `${DELEGATE_PREFIX}${stem || "x"}-${fingerprintJson(domain).slice(0, 8)}`;
}

export const sharesOneTool = ({ config }: Pick<Gateway, "config">, domains: readonly Domain[]): boolean =>
  domains.length > config.delegate.max_listed_domains;

/** The names of a few tools. Of many, what they act on, the commonest first. */
function topicsOf(tools: readonly Tool[]): string[] {
  const names = tools.map(({ name }) => name);
  if (leadingWithin(names, TOPICS_BYTES).length === names.length) return names;
  const counts = new Map<string, number>();
  for (const { name, capabilities } of tools) {
    const topic = capabilities[0]?.split(":")[1] ?? name;
    counts.set(topic, (counts.get(topic) ?? 0) + 1);
  }
  const topics = [...counts].sort(([, a], [, b]) => b - a).map(([topic]) => topic);
  const shown = leadingWithin(topics, TOPICS_BYTES);
  return shown.length < topics.length ? [...shown, "more"] : shown;
}

export function aboutDomain({ description }: Domain, tools: readonly Tool[]): string {
  const own = description?.trim() && shorten(description, DESCRIPTION_LENGTH).replace(/(?<![.!?…])$/, ".");
  return [own, tools.length > 0 && `Covers: ${topicsOf(tools).join(", ")}.`].filter(Boolean).join(" ");
}

export function delegateEntries(gateway: Gateway, caller: Caller): JsonObject[] {
  const view = gateway.catalog.view(caller);
  const servers = view.servers(gateway.servers.list());
  if (sharesOneTool(gateway, view.domains)) {
    const names = nameSome(
      view.domains.map(({ name }) => name),
      DOMAIN_NAMES_BYTES,
    );
    return [
      {
        name: ANY_DOMAIN,
        description: `Have an agent do a task with one domain's tools. Domains: ${names}. Leave out domain to learn which fit the task.`,
        inputSchema: { type: "object", properties: { domain: { type: "string" }, ...PROPERTIES } },
        annotations: ANNOTATIONS[reachOf(view.tools, servers)],
      },
    ];
  }
  return view.domains.map((domain) => {
    const isOwn = (one: { domain: string }) => one.domain === domain.name;
    const tools = view.tools.filter(isOwn);
    return {
      name: delegateName(domain.name),
      description: `Have an agent do a task in ${domain.name}. ${aboutDomain(domain, tools)}`.trim(),
      inputSchema: { type: "object", properties: PROPERTIES },
      annotations: ANNOTATIONS[reachOf(tools, servers.filter(isOwn))],
    };
  });
}
