import type { Deprecation } from "../catalog/deprecation.js";
import type { Caller } from "../domain/caller.js";
import type { UsageEvent } from "../domain/event.js";
import { type SafetyClass, WRAPPER_CLASSES, type Wrapper, wrapperFor } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";
import { unlessCancelled } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { createValidator, type FieldProblem } from "../lib/json-schema/validate.js";
import { escalatedTools } from "../policy/classify/code-arguments.js";
import { type InteractionDeps, mustAskForClient } from "../policy/confirmation/confirm.js";
import type { Denial } from "../policy/policy.js";
import type { CallOptions, CallTarget } from "./api.js";
import { coerceArguments, declaredKeys, isDryRunKey, isYes, withoutClientKeys } from "./arguments/coerce.js";
import { type BindDeps, type Bound, chooseDefinition } from "./choose-definition.js";
import { awaitTool, type LookUpDeps, lookUp, lookUpAll, unknownTool } from "./look-up.js";

export type CheckDeps = LookUpDeps & BindDeps & InteractionDeps & { requireCurrent(): void };

/** A call that may run, once it is confirmed if it needs to be. */
export interface CheckedCall {
  /** With the class of this call, which a statement may have raised. */
  tool: Tool;
  arguments: JsonObject;
  unknownKeys: readonly string[];
  needsApproval: boolean;
  /** In a pool, the one that would take it now. */
  instance?: string;
}

const carries = (wrapper: Wrapper, safety: SafetyClass) =>
  WRAPPER_CLASSES[wrapper].some((carried) => carried === safety);

export function argumentsError(tool: Tool, problems: FieldProblem[], details: JsonObject = {}): GatewayError {
  const list = problems.map(({ field, problem }) => `${field || "the arguments"} ${problem}`).join("; ");
  return new GatewayError("arguments_invalid", `The arguments don't fit ${tool.id}: ${list}.`, {
    hint: "Correct them to match its schema, and call again.",
    details: { problems, input_schema: tool.inputSchema, ...details },
  });
}

function noteClass(event: UsageEvent, tool: Tool | undefined): void {
  if (tool?.raisedFrom) event.detail = { ...event.detail, safety: tool.safety };
}

const DRY_RUN_HINTS: Partial<Record<Caller["surface"], string>> = {
  cli: "To see what would be sent, give --dry-run.",
  http: 'To see what would be sent, put "dry_run": true beside "arguments" in a wrapper, or beside "parameters" in execute.',
  stdio: 'To see what would be sent, put "dry_run": true beside "arguments", in a wrapper such as call_tool.',
};

/** A server ignores a key that it doesn't know, and would do for real what was meant as a rehearsal. */
function requireNoStrayDryRun({ surface, delegation }: Caller, tool: Tool, args: JsonObject): void {
  const declared = declaredKeys(tool.inputSchema);
  const field = Object.keys(args).find((key) => isDryRunKey(key) && isYes(args[key]) && !declared?.has(key));
  if (field === undefined) return;
  const own = [...(declared ?? [])].find(isDryRunKey);
  const preview = own ? `Its own key is "${own}".` : !delegation && DRY_RUN_HINTS[surface];
  const problem = "is not one of its arguments, so the call would have run for real";
  throw new GatewayError("arguments_invalid", `${tool.id} was not called: ${field} ${problem}.`, {
    hint: [preview, `To run it for real, leave out "${field}".`].filter(Boolean).join(" "),
    details: { problems: [{ field, problem }] },
  });
}

function refusal({ id, status, safety, raisedFrom }: Tool, { by, reason }: Denial): GatewayError {
  if (raisedFrom) {
    return new GatewayError("tool_denied", `This statement makes the call to ${id} ${safety}. ${reason}`, {
      hint: "Don't try it another way: tell the user that it is not allowed.",
    });
  }
  if (by === "status" && status === "quarantined") {
    return new GatewayError("tool_quarantined", `${id} is quarantined. ${reason}`, {
      hint: 'Use another tool, or ask the user to review this one with "toolcaddy quarantine".',
    });
  }
  const code = by === "status" && status === "invalid" ? "tool_unavailable" : "tool_denied";
  return new GatewayError(code, `${id} can't be called. ${reason}`, { hint: "Search for another tool." });
}

function withdrawn(deprecation: Deprecation): GatewayError {
  const { message, successor } = deprecation;
  const hint = successor ? `Look up ${successor} first: its arguments may differ.` : "Search for another tool.";
  return new GatewayError("tool_sunset", message, { hint, details: { deprecation } });
}

/** The steps of the call flow that send nothing: look up, authorise, check freshness, bind, validate. */
export function createChecks(deps: CheckDeps) {
  const { sync } = deps;
  const problemsOf = createValidator();

  function authorise(caller: Caller, tool: Tool, wrapper: Wrapper | undefined): "allow" | "confirm" {
    const decision = deps.policy(caller, tool);
    if (decision.action === "deny") {
      const sunset = tool.pastSunset && deps.view(caller).sunsetOf(tool.id);
      throw sunset ? withdrawn(sunset) : refusal(tool, decision);
    }
    if (wrapper && !carries(wrapper, tool.safety)) {
      const right = wrapperFor(tool.safety);
      const what = tool.raisedFrom
        ? `This statement makes the call to ${tool.id} ${tool.safety}`
        : `${tool.id} is a ${tool.safety} tool`;
      throw new GatewayError("wrong_wrapper", `${what}, which ${wrapper} does not carry.`, {
        hint: `Call it with ${right}.`,
        details: { call_with: right },
      });
    }
    return decision.action;
  }

  /** The call must pass as its tool's class, and as each higher one that its statements reach. */
  function authoriseCall(caller: Caller, tool: Tool, args: JsonObject, wrapper: Wrapper | undefined) {
    const all = [tool, ...escalatedTools(tool, args)];
    // The wrapper comes last, so that nobody is sent to another one for a call that is denied.
    const actions = all.map((each) => authorise(caller, each, each === all.at(-1) ? wrapper : undefined));
    return actions.includes("confirm") ? "confirm" : "allow";
  }

  async function check(
    caller: Caller,
    target: CallTarget,
    options: CallOptions,
    event: UsageEvent,
  ): Promise<Bound<CheckedCall>> {
    const { wrapper, signal } = options;
    deps.requireCurrent();
    const known = lookUp(deps, caller, target.name) ?? (await awaitTool(deps, caller, target.name, event, signal));
    event.toolId = known.id;
    event.source = known.server;
    noteClass(event, escalatedTools(known, target.arguments).at(-1));
    authoriseCall(caller, known, target.arguments, wrapper);

    const relisting = sync.member(known.server)?.ensureFresh(caller);
    if (relisting) await unlessCancelled(relisting, signal);
    // The new listing may have dropped the tool, or changed its schema or its class.
    const [best, ...others] = lookUpAll(deps, caller, known.id, event);
    if (!best) throw unknownTool(deps, caller, target.name);
    const asked = { arguments: target.arguments, wishes: options.routing };
    const { alternatives, ...call } = await chooseDefinition(deps, caller, [best, ...others], asked, (tool) =>
      checkAgainst(tool, caller, target, options),
    );
    const raise = <Call extends CheckedCall>(one: Call) => ({
      ...one,
      tool: escalatedTools(one.tool, one.arguments).at(-1) ?? one.tool,
    });
    const checked = { ...raise(call), alternatives: alternatives?.map(raise) };
    noteClass(event, checked.tool);
    return checked;
  }

  /** The instances of a pool may each have their own definition, with its own class, trust and schema. */
  async function checkAgainst(
    tool: Tool,
    caller: Caller,
    target: CallTarget,
    options: CallOptions,
  ): Promise<CheckedCall> {
    const { wrapper } = options;
    authorise(caller, tool, wrapper);
    sync.member(tool.server)?.unscreened.requireUnchanged(tool);

    const given = withoutClientKeys(target.arguments, declaredKeys(tool.inputSchema));
    const { args, problems, unknownKeys } = wrapper
      ? await coerceArguments({ ...target, arguments: given }, tool.inputSchema, (candidate) =>
          problemsOf(tool, candidate),
        )
      : { args: given, problems: await problemsOf(tool, given), unknownKeys: [] };
    requireNoStrayDryRun(caller, tool, args);
    if (problems.length > 0) throw argumentsError(tool, problems);
    const needsApproval =
      authoriseCall(caller, tool, args, wrapper) === "confirm" || mustAskForClient(deps, caller, tool, options);
    return { tool, arguments: args, unknownKeys, needsApproval };
  }

  /** Where a checked call runs. Earlier calls in its list may have taken long enough for the check to lapse. */
  function bind(caller: Caller, { tool, arguments: args, needsApproval }: CheckedCall, { wrapper }: CallOptions) {
    deps.requireCurrent();
    const definitions = lookUpAll(deps, caller, tool.id);
    const current = definitions.find(({ fingerprint }) => fingerprint === tool.fingerprint) ?? definitions[0];
    const member = sync.member(tool.server);
    if (!current || !member) throw unknownTool(deps, caller, tool.id);
    const unconfirmed = authoriseCall(caller, current, args, wrapper) === "confirm" && !needsApproval;
    if (unconfirmed || current.fingerprint !== tool.fingerprint) {
      throw new GatewayError("tool_unavailable", `${tool.id} changed after the call was checked, so it was not sent.`, {
        hint: "Call it again.",
      });
    }
    return member.source;
  }

  return { check, bind };
}
