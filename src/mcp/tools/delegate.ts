/** The built-in tools of `delegate` mode: one for each domain, or one for all when there are many domains. */

import { z } from "zod";
import { type BuiltInTool, defineTool, invalidArgument } from "../../calls/built-in-tool.js";
import { errorMeta, errorText } from "../../calls/render.js";
import type { Domain } from "../../catalog/domains.js";
import { isLegalId } from "../../domain/ids.js";
import { exposureModeOf } from "../../domain/memberships.js";
import { type ToolResult, textBlock } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import type { Delegation } from "../../features/delegation/api.js";
import { narrowestWrapper } from "../../features/delegation/readiness.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { listNames, shorten, takeWithinBytes } from "../../lib/text.js";
import { DELEGATE_PREFIX } from "../../policy/rules.js";
import { ANNOTATIONS, domainNames, type ToolContext } from "./context.js";

const SHARED_NAME = `${DELEGATE_PREFIX}agent`;
const DESCRIPTION_LENGTH = 200;
const TOPICS_BYTES = 140;
/** What an id's length leaves, after the prefix and a hash. */
const STEM_LENGTH = 17;
const MAX_TASK = 200_000;
const QUERY_LENGTH = 1_000;
const HITS = 25;
const MAX_SUGGESTED = 5;
const SUGGESTED_NAMES_BYTES = 500;
const HINT = 'For example: {"task": "Close issue 12 in acme/site."}.';

const text = z.string().trim().optional();
const TASK_ARGUMENTS = z.looseObject({
  task: text.describe("The goal and every detail: the agent sees nothing else."),
  resume: text.describe("Only when told to."),
});
const SHARED_ARGUMENTS = z.looseObject({ domain: text, ...TASK_ARGUMENTS.shape });

/** The delegate tools that are listed for this caller. */
export function delegateTools(context: ToolContext): BuiltInTool<ToolContext>[] {
  if (!isDelegateMode(context)) return [];
  return sharesOneTool(context) ? [sharedTool(context)] : domainsOf(context).map((one) => domainTool(context, one));
}

/** Both forms can be called, whichever is listed now, since a client may have an older list. */
export function findDelegateTool(context: ToolContext, name: string): BuiltInTool<ToolContext> | undefined {
  if (!isDelegateMode(context) || !name.startsWith(DELEGATE_PREFIX)) return undefined;
  const domain = domainsOf(context).find((one) => delegateName(one.name) === name);
  if (name === SHARED_NAME && (!domain || sharesOneTool(context))) return sharedTool(context);
  return domain && domainTool(context, domain);
}

const isDelegateMode = ({ gateway, caller }: ToolContext) => exposureModeOf(gateway.config, caller) === "delegate";
const domainsOf = ({ gateway, caller }: ToolContext) => gateway.catalog.view(caller).domains;
const sharesOneTool = (context: ToolContext) =>
  domainsOf(context).length > context.gateway.config.delegate.max_listed_domains;

function sharedTool({ gateway, caller }: ToolContext): BuiltInTool<ToolContext> {
  const view = gateway.catalog.view(caller);
  return defineTool({
    name: SHARED_NAME,
    description: (context) =>
      `Have an agent do a task with one domain's tools. Domains: ${domainNames(context)}. Leave out domain to learn which fit the task.`,
    arguments: SHARED_ARGUMENTS,
    hint: HINT,
    annotations: ANNOTATIONS[narrowestWrapper(view.tools, view.servers(gateway.servers.list()))],
    async run({ domain: asked, ...args }, context) {
      const work = readWork(args);
      const domain = asked ? domainNamed(domainsOf(context), asked) : undefined;
      if (domain) return delegate(context, domain, work);
      if ("resume" in work) throw invalidArgument("resume", 'needs the same "domain" as its task', "Add it.");
      const suggestion = await suggestDomains(context, work.task);
      if (!asked) return { content: [textBlock(`Nothing was done. ${suggestion}`)] };
      throw invalidArgument(
        "domain",
        `is unknown: there is no domain ${JSON.stringify(shorten(asked, 100))}`,
        suggestion,
      );
    },
  });
}

function domainTool({ gateway, caller }: ToolContext, domain: Domain): BuiltInTool<ToolContext> {
  const view = gateway.catalog.view(caller);
  const isInDomain = (one: { domain: string }) => one.domain === domain.name;
  const tools = view.tools.filter(isInDomain);
  return defineTool({
    name: delegateName(domain.name),
    description: `Have an agent do a task in ${domain.name}. ${aboutDomain(domain, tools)}`.trim(),
    arguments: TASK_ARGUMENTS,
    hint: HINT,
    annotations: ANNOTATIONS[narrowestWrapper(tools, view.servers(gateway.servers.list()).filter(isInDomain))],
    run({ domain: asked, ...args }, context) {
      if (asked && domainNamed(view.domains, String(asked).trim()) !== domain) {
        throw invalidArgument("domain", `can only be "${domain.name}" for this tool`, "Leave it out.");
      }
      return delegate(context, domain, readWork(args));
    },
  });
}

type Work = { task: string } | { resume: string };

function readWork({ task, resume, ...others }: z.output<typeof TASK_ARGUMENTS>): Work {
  if (resume) return { resume };
  if (!task) throw invalidArgument("task", "is missing", HINT);
  // Models put details under keys of their own, which the sub-agent would otherwise never see.
  const whole = Object.keys(others).length > 0 ? `${task}\n\n${stringifyJson(others)}` : task;
  if (whole.length > MAX_TASK)
    throw invalidArgument("task", `is over ${MAX_TASK} characters`, "Shorten it, or split it.");
  return { task: whole };
}

async function delegate({ gateway, caller, options }: ToolContext, { name }: Domain, work: Work): Promise<ToolResult> {
  return toResult(await gateway.delegation.run(caller, { ...work, domain: name }, options));
}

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

function aboutDomain({ description }: Domain, tools: readonly Tool[]): string {
  const own = description?.trim() && shorten(description, DESCRIPTION_LENGTH).replace(/(?<![.!?…])$/, ".");
  return [own, tools.length > 0 && `Covers: ${topicsOf(tools).join(", ")}.`].filter(Boolean).join(" ");
}

function domainNamed(domains: readonly Domain[], asked: string): Domain | undefined {
  const alike = domains.filter(({ name }) => name.toLowerCase() === asked.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === asked);
}

/** Only the caller may choose where a task that writes is done, so the search's choice is never acted on. */
async function suggestDomains(
  { gateway, caller, options: { signal, span, meta } }: ToolContext,
  task: string,
): Promise<string> {
  const { hits } = await gateway.find(caller, { query: shorten(task, QUERY_LENGTH), limit: HITS, signal, span, meta });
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

function toResult({ id, answer, error, calls, steps, tokens, blocks }: Delegation): ToolResult {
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
