import { errorText } from "../calls/error-text.js";
import type { Domain } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import type { ToolResult } from "../domain/result.js";
import { textBlock } from "../domain/result.js";
import type { Delegation } from "../features/delegation/api.js";
import type { Gateway } from "../gateway.js";
import { GatewayError } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import { DELEGATE_PREFIX } from "../policy/caller-rules.js";
import { nameSome, shorten } from "../search/reply/shorten.js";
import type { InvokeOptions } from "../sources/source.js";
import { ANY_DOMAIN, aboutDomain, delegateName, sharesOneTool } from "./delegate-tools.js";
import { errorMeta } from "./error-result.js";

const MAX_TASK = 200_000;
const QUERY_LENGTH = 1_000;
const HITS = 25;
const MAX_SUGGESTED = 5;
const NAMES_BYTES = 500;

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
  return `No domain seems to fit the task. Reword it, or give "domain": ${nameSome(names, NAMES_BYTES)}.`;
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
