/**
 * Provisioning: whole tool definitions for a model, chosen by id, by a search or by past use, within a token budget.
 */

import { fullDescription } from "../catalog/description.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import { adaptTools, geminiName, type ShapedTool, type ToolShape } from "../domain/tool-shapes.js";
import { stringifyJson } from "../lib/json/exact.js";
import { portableSchema } from "../lib/json-schema/adapt/portable.js";
import { DAY_MS } from "../lib/time.js";
import type { Traced } from "../lib/tracing.js";
import type { TokenCounter } from "../models/token-counter.js";
import type { Recorder } from "../store/recorder.js";
import type { Store } from "../store/store.js";
import type { Criteria, Provisioned, ProvisionRequest } from "./criteria.js";
import type { Find } from "./find.js";

export type Provision = (caller: Caller, request: ProvisionRequest & Traced) => Promise<Provisioned>;

const DEFAULT_MAX_TOOLS = 10;
const USAGE_WINDOW_MS = 30 * DAY_MS;

/** How many candidates there are beyond `maxTools`, to take the place of any that are too large. */
const extraHitsFor = (maxTools: number) => Math.min(maxTools, 10);

function overLimit(toolId: string, maxTools: number): Provisioned["omitted"][number] {
  return { toolId, reason: "max_tools", message: `The limit on tools, ${maxTools}, was reached.` };
}

export interface ProvisionDeps {
  config: Config;
  tokens: TokenCounter;
  view(caller: Caller): CatalogView;
  find: Find;
  sync: Pick<SyncScheduler, "waitForListings">;
  assertStoreFresh(): void;
  store: Pick<Store, "events">;
  recorder: Pick<Recorder, "flush">;
  meter: { provisioned(caller: Caller, tokens: number): void };
}

interface Candidates extends Pick<Provisioned, "omitted" | "queryId" | "confident" | "rewrite"> {
  tools: Tool[];
}

function asksForSomething({
  query,
  context: _,
  minScore: _minScore,
  rewrite: _rewrite,
  ...filters
}: Criteria): boolean {
  return [query?.trim(), ...Object.values(filters)].some((given) => given?.length);
}

/**
 * Takes a tool of each server in turn. Read-only tools come first, since nothing yet says that the caller wants to
 * write.
 */
function spreadAcrossServers(tools: readonly Tool[], limit: number): Tool[] {
  const taken = new Map<string, number>();
  const rounds: Tool[][] = [];
  for (const reads of [true, false]) {
    for (const tool of tools) {
      if ((tool.safety === "read") !== reads) continue;
      const round = taken.get(tool.server) ?? 0;
      taken.set(tool.server, round + 1);
      rounds[round] ??= [];
      if (rounds[round].push(tool) === limit && round === 0) return rounds[round];
    }
  }
  return rounds.flat().slice(0, limit);
}

function unknown(view: CatalogView, toolId: string): Provisioned["omitted"][number] {
  const sunset = view.sunsetOf(toolId);
  if (sunset) return { toolId, reason: "sunset", message: sunset.message };
  const [nearest] = view.nearest(toolId);
  return { toolId, reason: "unknown", message: `No such tool is available.${nearest ? ` Nearest: ${nearest}.` : ""}` };
}

/** In Gemini's format, `1a__b` is named `_1a__b`, and a call to that name would reach a tool that has it as its own. */
function nameClash(view: CatalogView, { id }: Tool): Provisioned["omitted"] {
  const name = geminiName(id);
  if (name === id || !view.get(name)) return [];
  const message = `Gemini needs it to be named ${name}, which is another tool. Rename one of their servers.`;
  return [{ toolId: id, reason: "name_clash", message }];
}

export function createProvision(deps: ProvisionDeps): Provision {
  const { config, tokens } = deps;

  async function named(caller: Caller, ids: readonly string[]): Promise<Candidates> {
    await deps.sync.waitForListings("search", () => ids.every((id) => deps.view(caller).get(id)));
    const view = deps.view(caller);
    return {
      tools: [...new Set(ids.flatMap((id) => view.get(id) ?? []))],
      omitted: [...new Set(ids)].filter((id) => !view.get(id)).map((id) => unknown(view, id)),
    };
  }

  async function searched(caller: Caller, criteria: Criteria, limit: number): Promise<Candidates> {
    const { hits, omitted, queryId, confident, rewrite } = await deps.find(caller, {
      ...criteria,
      limit,
      extraHits: extraHitsFor(limit),
    });
    const tools = hits.map(({ tool }) => tool);
    return { tools, omitted: omitted.map((id) => overLimit(id, limit)), queryId, confident, rewrite };
  }

  async function popular(caller: Caller, limit: number): Promise<Candidates> {
    const mostUsed = deps.store.events.mostUsed(caller.tenant, Date.now() - USAGE_WINDOW_MS, deps.recorder.flush());
    const [ids] = await Promise.all([mostUsed, deps.sync.waitForListings("search")]);
    const view = deps.view(caller);
    const used = ids.flatMap((id) => view.get(id) ?? []);
    const filling = used.length < limit ? spreadAcrossServers(view.tools, limit) : [];
    return { tools: [...new Set([...used, ...filling])].slice(0, limit), omitted: [] };
  }

  function candidates(caller: Caller, request: ProvisionRequest, limit: number): Promise<Candidates> {
    const {
      toolIds,
      maxTools: _maxTools,
      contextTokens: _contextTokens,
      format: _format,
      strict: _strict,
      ...criteria
    } = request;
    if (toolIds?.length) return named(caller, toolIds);
    // With no query, the conversation is all that says what is needed.
    if (!criteria.query?.trim() && criteria.context?.trim()) {
      return searched(caller, { ...criteria, query: criteria.context, context: undefined }, limit);
    }
    return asksForSomething(criteria)
      ? searched(caller, criteria, limit)
      : popular(caller, limit + extraHitsFor(limit));
  }

  return async (caller, request) => {
    deps.assertStoreFresh();
    const wanted = request.maxTools ?? (request.toolIds?.length || DEFAULT_MAX_TOOLS);
    const maxTools = Math.min(wanted, config.maxToolsPerRequest);
    const budget = Math.min(request.contextTokens ?? config.maxToolTokens, config.maxToolTokens);
    const { tools: found, omitted, ...ofSearch } = await candidates(caller, request, maxTools);
    const view = deps.view(caller);
    const { format = "mcp", strict } = request;
    const clashes = format === "gemini" ? found.flatMap((tool) => nameClash(view, tool)) : [];
    omitted.push(...clashes);
    const tools = found
      .filter(({ id }) => !clashes.some(({ toolId }) => toolId === id))
      .map((tool) => {
        const description = fullDescription(tool, view.deprecationOf(tool)?.message);
        return { name: tool.id, description, inputSchema: tool.inputSchema };
      });
    const shaped = adaptTools(tools, { format, strict });
    const counts = await tokens.count(shaped.map((definition) => stringifyJson(definition)));

    const given: Provisioned["tools"] = [];
    const definitions: Provisioned["definitions"] = [];
    let totalTokens = 0;
    for (const [index, tool] of tools.entries()) {
      const id = tool.name;
      const tokenCount = counts[index] as number;
      if (given.length >= maxTools) {
        omitted.push(overLimit(id, maxTools));
      } else if (totalTokens + tokenCount > budget) {
        const message = `It needs ${tokenCount} tokens, and ${budget - totalTokens} of ${budget} were left.`;
        omitted.push({ toolId: id, reason: "token_budget", message });
      } else {
        given.push({ ...tool, inputSchema: portableSchema(tool.inputSchema), tokenCount });
        definitions.push(shaped[index] as ShapedTool[ToolShape]);
        totalTokens += tokenCount;
      }
    }
    // What a sub-agent is shown never reaches its caller's context.
    if (!caller.delegation) deps.meter.provisioned(caller, totalTokens);
    return { tools: given, definitions, totalTokens, gatingApplied: given.length < tools.length, omitted, ...ofSearch };
  };
}
