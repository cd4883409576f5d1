/** Delegation: admits a task, chooses its tools, lets a sub-agent call them, and records how it ended. */

import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { requireDelegateModel } from "../../config/models.js";
import { type Caller, callerRightsKey } from "../../domain/caller.js";
import { newEventId } from "../../domain/event.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import { inSpan, traceIdOf } from "../../lib/tracing.js";
import { systemMessage, userMessage } from "../../models/chat/conversation.js";
import { pauseMs } from "../../policy/confirmation/confirm.js";
import type { OpenHandoverStore } from "../../store/postgres/handovers.js";
import { runAgent, supervise } from "./agent.js";
import type { AgentDeps, Delegate, DelegationRequest, DelegationState, Run } from "./api.js";
import { requireTools } from "./readiness.js";
import { briefing, chooseTools } from "./toolbox.js";

const TERMS = { kind: "delegation", maxCount: 1_000, maxBytes: 64_000_000 } as const;

/** Delegations that wait for an approval. Each is in one place and is taken once, so that no call is made twice. */
function createPaused(handovers: OpenHandoverStore | undefined, lifeMs: number) {
  const here = new LRUCache<string, DelegationState>({
    max: TERMS.maxCount,
    maxSize: TERMS.maxBytes,
    sizeCalculation: (state) => JSON.stringify(state).length,
    ttl: lifeMs,
    ttlAutopurge: true,
  });
  const shared = handovers?.<DelegationState>({ ...TERMS, lifeMs });
  const keyOf = (caller: Caller, domain: string, handle: string) =>
    JSON.stringify([callerRightsKey(caller), domain, handle]);

  return {
    async put(caller: Caller, domain: string, handle: string, state: DelegationState): Promise<void> {
      const key = keyOf(caller, domain, handle);
      if (shared) await shared.put(key, state);
      else here.set(key, state);
    },

    async take(caller: Caller, domain: string, handle: string): Promise<DelegationState> {
      const key = keyOf(caller, domain, handle);
      const state = shared ? await shared.take(key) : here.get(key);
      here.delete(key);
      if (state) return state;
      throw new GatewayError("not_found", "No delegation of yours in this domain is waiting under this handle.", {
        hint: "It has expired, or was resumed already. Delegate what is left as a new task, and say what was done.",
      });
    },
  };
}

function newState(): DelegationState {
  const tokens = { input: 0, output: 0 };
  return { id: newEventId(), answer: "", calls: [], steps: 0, tokens, messages: [], offered: [], pending: [] };
}

async function brief(run: Run, name: string, task: string): Promise<void> {
  await chooseTools(run, task);
  const view = run.gateway.view(run.caller);
  const tools = run.state.offered.flatMap(({ id }) => view.get(id) ?? []);
  const domain = view.domains.find((one) => one.name === name) ?? { name, description: undefined };
  run.state.messages.push(systemMessage(briefing(view, domain, tools)), userMessage(task));
}

function whyStopped(cause: unknown, { aborted, reason }: AbortSignal): GatewayError {
  if (!aborted) return asGatewayError(cause);
  return reason instanceof GatewayError ? reason : new GatewayError("cancelled", "The delegation was cancelled.");
}

export function createDelegations(deps: AgentDeps): { delegate: Delegate; close(): Promise<void> } {
  const paused = createPaused(deps.store.handovers, pauseMs(deps.config));
  const running = new Map<Promise<unknown>, { principal: string; stop: AbortController }>();

  async function pause(owner: Caller, domain: string, handle: string, state: DelegationState, error: GatewayError) {
    // The call will be made again, and must not count twice.
    await paused.put(owner, domain, handle, { ...state, calls: state.calls.slice(0, -1) });
    const goOn = `call this tool again with "resume": "${handle}". It goes on from that call, and repeats nothing.`;
    const hint = error.hint?.replace("repeat the identical call.", goOn);
    return new GatewayError(error.code, error.message, { hint, details: { ...error.details, resume: handle } });
  }

  async function work(owner: Caller, request: DelegationRequest, given: InvokeOptions, closing: AbortSignal) {
    const { domain } = request;
    const [at, chat, limits] = [Date.now(), requireDelegateModel(deps.config), deps.config.delegate];
    const confined = (id: string): Caller => ({ ...owner, delegation: { id, domain } });
    const cancelled = AbortSignal.any([closing, given.signal ?? []].flat());
    const wrapper = await requireTools(deps, confined(""), domain, cancelled);
    const handle = "resume" in request ? request.resume : randomBytes(12).toString("hex");
    const state = "resume" in request ? await paused.take(owner, domain, handle) : newState();
    const before = { ...state.tokens, steps: state.steps, calls: state.calls.length };

    const caller = confined(state.id);
    const { options, reportProgress, end } = supervise(given, limits, cancelled);
    const run: Run = {
      gateway: deps,
      state,
      caller,
      chat,
      limits,
      reportProgress,
      options: { ...options, wrapper, reader: "model" },
      warnings: new Map(),
      attachments: [],
    };
    let error: GatewayError | undefined;
    try {
      if ("task" in request) await brief(run, domain, request.task);
      await runAgent(run);
    } catch (cause) {
      error = whyStopped(cause, options.signal);
    } finally {
      end();
    }
    if (error?.code === "approval_required")
      error = await pause(owner, domain, handle, state, error).catch(() => error);

    const { id, answer, calls, steps, tokens } = state;
    if (given.span) given.span.name = `invoke_agent ${domain}`;
    given.span?.set({ "gen_ai.agent.name": domain, "error.type": error?.code });
    deps.recorder.record({
      id: "resume" in request ? newEventId() : id,
      at,
      kind: "delegation",
      caller,
      outcome: error?.code ?? "ok",
      durationMs: Date.now() - at,
      // The counts are of this request alone, so that events can be summed.
      detail: {
        domain,
        trace_id: traceIdOf(given),
        model: chat.model,
        steps: steps - before.steps,
        calls: calls.length - before.calls,
        input_tokens: tokens.input - before.input,
        output_tokens: tokens.output - before.output,
        limit: error?.code === "limit_reached" ? error.details.limit : undefined,
      },
    });
    return { id, answer, error, calls, steps, tokens, blocks: [...run.warnings.values(), ...run.attachments] };
  }

  return {
    async delegate(caller, request, options) {
      deps.assertStoreFresh();
      const principal = JSON.stringify([caller.tenant, caller.principal]);
      const most = deps.config.delegate.max_concurrent;
      if ([...running.values()].filter((one) => one.principal === principal).length >= most) {
        const message = `You are running as many delegations as "delegate.max_concurrent" allows: ${most}.`;
        throw new GatewayError("busy", message, { hint: "Try again when one has ended." });
      }
      const stop = new AbortController();
      const agent = deps.tracer?.start("invoke_agent", options, "internal", {
        "gen_ai.operation.name": "invoke_agent",
      });
      const done = inSpan(agent, (span) => work(caller, request, { ...options, span }, stop.signal));
      running.set(done, { principal, stop });
      return done.finally(() => running.delete(done));
    },

    async close() {
      for (const { stop } of running.values()) stop.abort();
      await Promise.allSettled(running.keys());
    },
  };
}
