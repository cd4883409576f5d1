/** The gateway's own tools in `delegate` mode. */

import { errorMeta, errorText } from "../../calls/render.js";
import type { Domain } from "../../catalog/view.js";
import type { Caller } from "../../domain/caller.js";
import { isLegalId } from "../../domain/ids.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import { type ToolResult, textBlock } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import type { Delegation } from "../../features/delegation/api.js";
import { narrowestWrapper } from "../../features/delegation/readiness.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { JsonObject } from "../../lib/json/values.js";
import { listNames, shorten, takeWithinBytes } from "../../lib/text.js";
import { DELEGATE_PREFIX } from "../../policy/rules.js";
import { ANNOTATIONS, DOMAIN_NAMES_BYTES } from "../own-entries.js";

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
  if (takeWithinBytes(names, TOPICS_BYTES).length === names.length) return names;
  const counts = new Map<string, number>();
  for (const { name, capabilities } of tools) {
    const topic = capabilities[0]?.split(":")[1] ?? name;
    counts.set(topic, (counts.get(topic) ?? 0) + 1);
  }
  const topics = [...counts].sort(([, a], [, b]) => b - a).map(([topic]) => topic);
  const shown = takeWithinBytes(topics, TOPICS_BYTES);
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
    const names = listNames(
      view.domains.map(({ name }) => name),
      DOMAIN_NAMES_BYTES,
    );
    return [
      {
        name: ANY_DOMAIN,
        description: `Have an agent do a task with one domain's tools. Domains: ${names}. Leave out domain to learn which fit the task.`,
        inputSchema: { type: "object", properties: { domain: { type: "string" }, ...PROPERTIES } },
        annotations: ANNOTATIONS[narrowestWrapper(view.tools, servers)],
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
      annotations: ANNOTATIONS[narrowestWrapper(tools, servers.filter(isOwn))],
    };
  });
}

const MAX_TASK = 200_000;
const QUERY_LENGTH = 1_000;
const HITS = 25;
const MAX_SUGGESTED = 5;
const SUGGESTED_NAMES_BYTES = 500;

const invalid = (message: string, hint = 'For example: {"task": "Close issue 12 in acme/site."}.') =>
  new GatewayError("request_invalid", message, { hint });

/** Strict model stacks send null or "" for a key that they don't mean. */
function textAt(args: JsonObject, key: string): string | undefined {
  const value = args[key] ?? "";
  if (typeof value !== "string") throw invalid(`"${key}" must be text.`);
  return value.trim() || undefined;
}

function readWork(args: JsonObject): { task: string } | { resume: string } {
  const resume = textAt(args, "resume");
  if (resume) return { resume };
  const task = textAt(args, "task");
  if (!task) throw invalid('"task" is missing.');
  // Models put details under keys of their own, which the sub-agent would otherwise never see.
  const { task: _task, resume: _resume, domain: _domain, ...rest } = args;
  const whole = Object.keys(rest).length > 0 ? `${task}\n\n${stringifyJson(rest)}` : task;
  if (whole.length > MAX_TASK) throw invalid(`The task is over ${MAX_TASK} characters.`, "Shorten it, or split it.");
  return { task: whole };
}

function domainNamed(domains: readonly Domain[], asked: string): Domain | undefined {
  const alike = domains.filter(({ name }) => name.toLowerCase() === asked.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === asked);
}

/** Only the caller may choose where a task that writes is done, so the search's choice is never acted on. */
async function suggestDomains(gateway: Gateway, caller: Caller, task: string, signal?: AbortSignal): Promise<string> {
  const { hits } = await gateway.find(caller, { query: shorten(task, QUERY_LENGTH), limit: HITS, signal });
  const { domains } = gateway.catalog.view(caller);
  const best = [...new Set(hits.map(({ tool }) => tool.domain))].slice(0, MAX_SUGGESTED);
  const lines = best.flatMap((name) => {
    const domain = domainNamed(domains, name);
    const tools = hits.flatMap(({ tool }) => (tool.domain === name ? tool : []));
    return domain ? `- ${name}: ${aboutDomain(domain, tools.slice(0, MAX_SUGGESTED))}` : [];
  });
  if (lines.length > 0) return ['Call again with "domain". These fit the task best:', ...lines].join("\n");
  const names = domains.map(({ name }) => name);
  return `No domain seems to fit the task. Reword it, or give "domain": ${listNames(names, SUGGESTED_NAMES_BYTES)}.`;
}

function resultOf({ id, answer, error, calls, steps, tokens, blocks }: Delegation): ToolResult {
  const report = {
    delegation_id: id,
    stopped: error?.code ?? "finished",
    // With no full answer to go by, the caller needs what the calls gave.
    calls: calls.map(({ callId, excerpt, ...call }) => ({
      ...call,
      call_id: callId,
      ...(error && { result: excerpt }),
    })),
    steps,
    tokens,
  };
  const words = error ? [errorText(error), answer && `The sub-agent's last words: ${answer}`] : [answer];
  return {
    content: [...words.filter(Boolean).map(textBlock), ...blocks, textBlock(stringifyJson(report))],
    ...(error && { isError: true }),
    _meta: { "toolcaddy/delegation": report, ...(error && errorMeta(error)) },
  };
}

/** Answers a delegate tool. Gives nothing for any other name. Both forms work, whichever is listed now. */
export async function callDelegate(
  gateway: Gateway,
  caller: Caller,
  name: string,
  args: JsonObject,
  options: InvokeOptions,
): Promise<ToolResult | undefined> {
  if (!name.startsWith(DELEGATE_PREFIX)) return undefined;
  const { domains } = gateway.catalog.view(caller);
  const isShared = name === ANY_DOMAIN && sharesOneTool(gateway, domains);
  const own = isShared ? undefined : domains.find((domain) => delegateName(domain.name) === name);
  if (!own && name !== ANY_DOMAIN) return undefined;

  const work = readWork(args);
  const asked = textAt(args, "domain");
  const domain = asked === undefined ? own : domainNamed(domains, asked);
  if (own && domain !== own) throw invalid(`This tool is for the domain "${own.name}" alone.`, 'Leave out "domain".');
  if (domain) return resultOf(await gateway.delegation.run(caller, { ...work, domain: domain.name }, options));
  if ("resume" in work) throw invalid('"resume" needs the same "domain" as its task.', "Add it.");
  const suggestion = await suggestDomains(gateway, caller, work.task, options.signal);
  if (asked === undefined) return { content: [textBlock(`Nothing was done. ${suggestion}`)] };
  throw invalid(`There is no domain ${JSON.stringify(shorten(asked, 100))}.`, suggestion);
}
