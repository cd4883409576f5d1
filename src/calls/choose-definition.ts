import { isDeepStrictEqual } from "node:util";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { Caller } from "../domain/caller.js";
import type { RoutingConstraints } from "../domain/routing.js";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Policy } from "../policy/policy.js";
import { type HealthChecks, serverHealthCheck } from "../sources/health/health-checks.js";
import { withLowest } from "../sources/pool/balance.js";
import { matchingInstances, noInstanceError, validateRoutingConstraints } from "../sources/pool/constraints.js";
import { Pool } from "../sources/pool/pool.js";
import { declaredKeys } from "./arguments/coerce.js";

export interface BindDeps {
  sync: Pick<SyncScheduler, "member">;
  checks: Pick<HealthChecks, "problem">;
  policy: Policy;
}

/** A call that has passed the checks of one definition. */
interface Accepted {
  tool: Tool;
  arguments: JsonObject;
  needsApproval: boolean;
}

/** In a pool: with the instance that would take it now, and the same call under each other definition that may serve it. */
export type Bound<Call> = Call & { instance?: string; alternatives?: Call[] };

/** A schema seldom forbids a key that it lacks, so an older version would accept `dry_run` and ignore it. */
function ignoredKeys({ inputSchema }: Tool, args: JsonObject): string[] {
  const declared = declaredKeys(inputSchema);
  return declared ? Object.keys(args).filter((key) => !declared.has(key)) : [];
}

/** Whether the other definition would do the same work, with no approval beyond the one that the call gets. */
function canStandIn(call: Accepted, other: Accepted): boolean {
  const danger = ({ tool }: Accepted) => SAFETY_CLASSES.indexOf(tool.safety);
  const isCovered = !other.needsApproval || (call.needsApproval && danger(other) <= danger(call));
  const ignored = ({ tool }: Accepted) => ignoredKeys(tool, call.arguments);
  return (
    isCovered && isDeepStrictEqual(other.arguments, call.arguments) && isDeepStrictEqual(ignored(other), ignored(call))
  );
}

/** Of the definitions that read the most of the arguments, those that accept the call. Else it throws the first refusal. */
async function accepting<Call extends Accepted>(
  tools: Tool[],
  given: JsonObject,
  check: (tool: Tool) => Promise<Call>,
) {
  const verdicts = await Promise.all(
    tools.map((tool) =>
      check(tool).then(
        (call) => ({ tool, call, error: undefined }),
        (error: unknown) => ({ tool, call: undefined, error }),
      ),
    ),
  );
  const closest = withLowest(verdicts, ({ tool, call }) => ignoredKeys(tool, call?.arguments ?? given).length);
  const calls = closest.flatMap(({ call }) => (call ? [call] : []));
  if (calls.length === 0) throw closest[0]?.error;
  return calls;
}

/** The tool's pool, if it has one. Throws if its server is down, or has one address that doesn't suit the call. */
function poolFor({ sync, checks }: BindDeps, tool: Tool, wishes: RoutingConstraints | undefined): Pool | undefined {
  const member = sync.member(tool.server);
  if (wishes) validateRoutingConstraints(wishes);
  if (!member) return undefined;
  const { server, source } = member;
  const problem =
    checks.problem(server, tool.metadata.health_check) ?? checks.problem(server, serverHealthCheck(server));
  if (problem !== undefined) {
    throw noInstanceError(
      "health",
      `${tool.id} is down. ${problem}`,
      "The call was not sent. Try again when the check passes.",
    );
  }
  if (source instanceof Pool) return source;
  if (wishes) matchingInstances([{}], tool, wishes);
  return undefined;
}

/** Checks a call against a tool's definitions, which come best first. Throws if no instance can take it. */
export async function chooseDefinition<Call extends Accepted>(
  deps: BindDeps,
  caller: Caller,
  definitions: readonly [Tool, ...Tool[]],
  { arguments: given, wishes }: { arguments: JsonObject; wishes: RoutingConstraints | undefined },
  check: (tool: Tool) => Promise<Call>,
): Promise<Bound<Call>> {
  const [tool] = definitions;
  const source = poolFor(deps, tool, wishes);
  if (!source) return check(tool);

  const offered = source.offered(caller, definitions, wishes);
  const usable = withLowest([...offered.keys()], (one) => Number(deps.policy(caller, one).action === "deny"));
  const calls = await accepting(usable, given, check);
  const up = withLowest(calls, (one) => Number(!offered.get(one.tool)?.isUp));
  const call = withLowest(up, (one) => Number(!isDeepStrictEqual(one.arguments, given)))[0] as Call;
  const alternatives = calls.filter((other) => other !== call && canStandIn(call, other));
  const tools = [call, ...alternatives].map((one) => one.tool);
  return { ...call, alternatives, instance: source.nextInstance(caller, tools, wishes) };
}
