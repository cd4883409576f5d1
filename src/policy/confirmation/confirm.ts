import { type Call, holderKey, isVersionOf, type ToolToApprove, versionOf } from "../../domain/approval.js";
import { type Caller, isPerson } from "../../domain/caller.js";
import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { cancelledError } from "../../lib/async.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { InvokeOptions } from "../../sources/source.js";
import { APPROVAL_MS, type ApprovalDeps, recordDecision } from "./deps.js";
import { elicitFrom } from "./elicit.js";
import { requiresInteraction } from "./interaction.js";
import { type Answer, type Ask, questionText } from "./question.js";
import { approvalDeclined, approvalRequired } from "./refusals.js";

/** For each caller. Past the first, the oldest request is dropped; past the second, a call is not asked about. */
const MAX_PENDING = 50;
const MAX_OPEN_QUESTIONS = 16;

export interface ConfirmOptions extends Pick<InvokeOptions, "peer" | "signal"> {
  /** How to ask the user, for a surface that is no MCP client. */
  ask?: Ask;
}

export interface Confirmation {
  /** Resolves when these exact calls, in this order, may run. Else `approval_required` or `approval_declined`. */
  confirm(caller: Caller, calls: readonly Call[], options: ConfirmOptions): Promise<void>;
  /** What `confirm` would find, with nothing asked or spent: the tools that lack approval, and any denial. */
  foresee(caller: Caller, calls: readonly Call[]): Promise<{ unapproved: string[]; deniedAs?: string }>;
}

const keyOf = (caller: Caller, calls: readonly Call[]) =>
  fingerprintJson([holderKey(caller), calls.map((call) => [versionOf(call.tool), call.arguments])]);

/** Without the definition or the rest of the list, so that a change to neither gets a call past its denial. */
const denialKeyOf = (caller: Caller, call: Call) => fingerprintJson([holderKey(caller), call.tool.id, call.arguments]);

const isOnceOnly = ({ tool }: Call) => tool.raisedFrom !== undefined || requiresInteraction(tool);

/** A list is filed under its most dangerous tool, and its approver is shown every call. */
function filed(calls: readonly Call[]) {
  const danger = ({ tool }: Call) => SAFETY_CLASSES.indexOf(tool.safety);
  const worst = calls.reduce((most, call) => (danger(call) > danger(most) ? call : most));
  const list = calls.map((call) => ({ name: call.tool.id, arguments: call.arguments }));
  const { id: toolId, safety } = worst.tool;
  return { toolId, safety, arguments: calls.length === 1 ? worst.arguments : { calls: list } };
}

export function createConfirmation(deps: ApprovalDeps): Confirmation {
  const store = deps.store.approvals;
  const openQuestions = new Map<string, number>();

  /** Read afresh for each call, so that a revocation in any process holds at once. */
  async function standingOf(caller: Caller, calls: readonly Call[]) {
    const guarded = calls.filter((call) => call.needsApproval);
    const onceOnly = new Set(guarded.filter(isOnceOnly).map(({ tool }) => tool.id));
    const uncovered: ToolToApprove[] = [];
    const lapsed: string[] = [];
    for (const [id, tool] of new Map(guarded.map(({ tool }) => [tool.id, tool]))) {
      const standing = await store.standing.find(caller, id);
      const holds = standing && isVersionOf(standing, tool);
      if (standing && !holds) lapsed.push(standing.id);
      if (onceOnly.has(id)) uncovered.push({ ...versionOf(tool), onceOnly: true });
      else if (!holds) uncovered.push(versionOf(tool));
    }
    return { uncovered, lapsed };
  }

  /** What admins have decided on any of these calls. `approval` is for exactly this list. */
  async function decisionsOn(caller: Caller, calls: readonly Call[]) {
    const required = calls.some((call) => call.needsApproval);
    // A call that needs no approval still yields to a denial, but it must not fail with the store.
    const decided = await store.decided(caller).catch((error: unknown) => (required ? Promise.reject(error) : []));
    if (decided.length === 0) return { unspent: [] };
    const key = keyOf(caller, calls);
    const denialKeys = new Set(calls.map((call) => denialKeyOf(caller, call)));
    const related = decided.filter((one) => one.key === key || one.denialKeys.some((each) => denialKeys.has(each)));
    return {
      denial: related.find(({ state }) => state === "denied")?.id,
      approval: related.find((one) => one.state === "approved" && one.key === key)?.id,
      unspent: related.map(({ id }) => id),
    };
  }

  async function unlessDenied(caller: Caller, calls: readonly Call[]) {
    const decisions = await decisionsOn(caller, calls);
    if (decisions.denial) throw approvalDeclined(calls, decisions.denial);
    return decisions;
  }

  async function fileRequest(caller: Caller, calls: readonly Call[], tools: ToolToApprove[]): Promise<never> {
    const { principal, tenant, profile } = caller;
    const denialKeys = calls.filter((call) => call.needsApproval).map((call) => denialKeyOf(caller, call));
    const terms = { principal, tenant, profile, tools, denialKeys, expiresAt: Date.now() + APPROVAL_MS };
    const id = await store.request(keyOf(caller, calls), { ...filed(calls), ...terms }, MAX_PENDING);
    throw approvalRequired(caller, calls, id);
  }

  async function askUser(
    caller: Caller,
    calls: readonly Call[],
    tools: ToolToApprove[],
    { peer, signal, ask = elicitFrom(peer) }: ConfirmOptions,
  ): Promise<Answer> {
    const { ask: whom } = deps.config.approvals;
    const key = holderKey(caller);
    const open = openQuestions.get(key) ?? 0;
    const mayAnswer = { anyone: true, people: isPerson(caller), admins: caller.admin, nobody: false }[whom];
    if (!ask || !mayAnswer || open >= MAX_OPEN_QUESTIONS) return "unanswered";

    // "Always" lifts the operator's rule for good, on every surface, which is not for a mere holder of a token to do.
    const mayGrant = caller.admin || caller.surface !== "http";
    const always = mayGrant && !tools.some((tool) => tool.onceOnly) ? tools.map((tool) => tool.toolId) : undefined;
    openQuestions.set(key, open + 1);
    const answer = await ask({ key: keyOf(caller, calls), text: questionText(calls), always }, signal).finally(() => {
      const left = (openQuestions.get(key) ?? 1) - 1;
      if (left > 0) openQuestions.set(key, left);
      else openQuestions.delete(key);
    });
    if (signal?.aborted) throw cancelledError();
    return answer === "always" && !always ? "once" : answer;
  }

  return {
    async confirm(caller, calls, options) {
      const declined = options.peer?.hasDeclined;
      const required = declined || calls.some((call) => call.needsApproval);
      if (!required && calls.every(({ tool }) => tool.safety === "read")) return;
      const { uncovered: tools, lapsed } = await standingOf(caller, calls);
      for (const id of lapsed) await store.standing.revoke(id).catch(() => {});

      let decisions = await unlessDenied(caller, calls);
      let answer: Answer | undefined = declined ? "declined" : undefined;
      if (!answer && tools.length > 0) {
        if (decisions.approval && (await store.spend(decisions.approval))) return;
        answer = await askUser(caller, calls, tools, options);
        // An admin may have decided while the question was open.
        decisions = await unlessDenied(caller, calls);
        if (answer === "unanswered") return fileRequest(caller, calls, tools);
      }

      // The call is settled without its request, which must not let it run again later. A store that can't be written
      // stops neither a standing approval nor an answer.
      const waiting = required && (await store.find(keyOf(caller, calls)));
      const settled = [...decisions.unspent, ...(waiting ? [waiting] : [])];
      if (settled.length > 0) await store.withdraw(settled).catch(() => {});
      if (!answer) return;

      const granted = answer === "always" && store.standing.grant(caller, tools).then(() => true);
      const always = granted && (await granted.catch(() => false));
      const outcome = answer === "declined" ? "denied" : "self_confirmed";
      recordDecision(deps, { outcome, by: caller, holder: caller, toolIds: tools.map((tool) => tool.toolId), always });
      if (answer === "declined") throw approvalDeclined(calls);
    },

    async foresee(caller, calls) {
      const { uncovered } = await standingOf(caller, calls);
      const { approval, denial } = await decisionsOn(caller, calls);
      return { unapproved: approval ? [] : uncovered.map(({ toolId }) => toolId), deniedAs: denial };
    },
  };
}
