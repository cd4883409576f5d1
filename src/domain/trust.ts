/**
 * Decides from stored verdicts whether a tool is quarantined. It does no scanning and no I/O, since every start runs
 * it.
 */

import { z } from "zod";
import type { JsonObject } from "../lib/json/values.js";
import type { Caller } from "./caller.js";
import { newEventId, type UsageEvent } from "./event.js";
import { toolId } from "./ids.js";
import { key } from "./keys.js";
import type { ListedTool } from "./listing.js";
import type { SafetyClass } from "./safety-class.js";
import type { ToolDefinition } from "./tool.js";

export interface Finding {
  kind: "override" | "conceal" | "exfiltrate" | "redirect" | "hidden_text";
  /** Where the string is: "description", or "inputSchema.properties.path.description". */
  path: string;
  /** A short piece of it, with hidden characters spelled out. */
  excerpt: string;
  /** What it tries to do, as a phrase: "tells the model to hide something from the user". */
  reason: string;
}

export const screeningSchema = z.strictObject({
  hold: key(
    z.enum(["flagged", "every_change", "none"]).default("flagged"),
    "Which definitions are quarantined: those that the scanner flags or whose class was lowered, also every new or changed one, or none.",
  ),
  results: key(
    z.enum(["mark", "block", "off"]).default("mark"),
    "Whether a flagged result is passed on with a warning, withheld and its tool quarantined, or not looked for.",
  ),
});
export type ScreeningConfig = z.output<typeof screeningSchema>;

export type HoldMode = ScreeningConfig["hold"];

export const HOLD_CAUSES = ["flagged", "lowered", "changed", "added", "result", "operator", "unscreened"] as const;
export type HoldCause = (typeof HOLD_CAUSES)[number];

/** The reasons to quarantine a definition. */
export interface Objections {
  findings?: Finding[];
  lowered?: { from: SafetyClass; to: SafetyClass };
  /** Noted only under `every_change`. */
  unreviewed?: "changed" | "added";
}

/** The result of scanning one definition of one tool. */
export interface Verdict {
  fingerprint: string;
  scanner: number;
  objections?: Objections;
  seenAt: number;
  /** When it last became the definition that changes are compared with. */
  trustedAt?: number;
  releasedBy?: string;
}

/** A hold on the tool itself, which no change of its definition ends. */
export interface ToolHold {
  cause: "operator" | "result";
  at: number;
  by?: string;
  note?: string;
  findings?: Finding[];
}

export interface Trust {
  verdicts: Verdict[];
  hold?: ToolHold;
}

export interface HoldReason {
  cause: HoldCause;
  /** Models see this, so it never quotes a server. */
  text: string;
}

export const MAX_FINDINGS = 20;

export const findVerdict = (trust: Trust | undefined, fingerprint: string): Verdict | undefined =>
  trust?.verdicts.find((verdict) => verdict.fingerprint === fingerprint);

export function lastTrusted(verdicts: readonly Verdict[] = []): Verdict | undefined {
  let last: Verdict | undefined;
  for (const verdict of verdicts) if ((verdict.trustedAt ?? -1) > (last?.trustedAt ?? -1)) last = verdict;
  return last;
}

/** A `trustedAt` that is later than every earlier one, even if another node's clock ran ahead. */
export const nextTrustedAt = (trust: Trust | undefined): number =>
  Math.max(Date.now(), (lastTrusted(trust?.verdicts)?.trustedAt ?? 0) + 1);

export function objectionsTo(verdict: Verdict | undefined, mode: HoldMode): HoldReason[] {
  if (mode === "none") return [];
  if (!verdict) return [{ cause: "unscreened", text: "its definition has not been screened yet" }];
  if (!verdict.objections || verdict.releasedBy !== undefined) return [];
  const { findings, lowered, unreviewed } = verdict.objections;
  const reasons: HoldReason[] = [];
  if (findings)
    reasons.push({ cause: "flagged", text: "its definition has text that may be meant to mislead a model" });
  if (lowered) {
    reasons.push({ cause: "lowered", text: `a change lowered its safety class from ${lowered.from} to ${lowered.to}` });
  }
  if (unreviewed && mode === "every_change") {
    reasons.push({ cause: unreviewed, text: unreviewed === "added" ? "it is new to its server" : "it has changed" });
  }
  return reasons;
}

const TOOL_HOLDS = {
  operator: "an operator has set it aside",
  result: "one of its results had text that may be meant to mislead a model",
};

/** Why a tool is held while it has this definition. Empty if it isn't. */
export function reasonsToHold(trust: Trust, fingerprint: string, mode: HoldMode): HoldReason[] {
  const reasons = objectionsTo(findVerdict(trust, fingerprint), mode);
  return trust.hold ? [...reasons, { cause: trust.hold.cause, text: TOOL_HOLDS[trust.hold.cause] }] : reasons;
}

export const heldBecause = (reasons: readonly HoldReason[]): string =>
  `It is held for an operator's review, because ${reasons.map(({ text }) => text).join(", and ")}.`;

export interface ToolVerdict {
  toolId: string;
  definition: ToolDefinition;
  verdict: Verdict;
}

/** The audit events that record a tool's going into and out of quarantine. */

/** `cleared` is a hold that ended with no operator; `marked` is a result that was given with a warning. */
type Outcome = "held" | "released" | "cleared" | "marked";

export function quarantineEvent(
  outcome: Outcome,
  { id, server }: { id: string; server: string },
  detail: JsonObject,
  caller?: Caller,
): UsageEvent {
  return { id: newEventId(), at: Date.now(), kind: "quarantine", caller, source: server, toolId: id, outcome, detail };
}

export interface Review {
  source: string;
  tools: readonly ListedTool[];
  mode: HoldMode;
  /** As it was before the review. */
  known: ReadonlyMap<string, Trust>;
  judged: readonly ToolVerdict[];
}

/** The holds that a review begins and ends. `previous` has the fingerprint that each tool had until now, by id. */
export function reviewEvents({ source, tools, mode, known, judged }: Review, previous: ReadonlyMap<string, string>) {
  const fresh = new Map(judged.map(({ verdict }) => [verdict.fingerprint, verdict]));
  const seen = new Set<string>();
  return tools.flatMap(({ definition, fingerprint }) => {
    const id = toolId(source, definition.name);
    const trust = known.get(id);
    // A pool's second definition of a tool replaces nothing.
    const replaced = seen.has(id) ? findVerdict(trust, fingerprint)?.fingerprint : previous.get(id);
    seen.add(id);
    const before = findVerdict(trust, replaced ?? "");
    const now = fresh.get(fingerprint) ?? findVerdict(trust, fingerprint);
    // With no verdict known, another process has only just stored this definition, and the event with it.
    if (now === before || (!before && replaced === fingerprint)) return [];
    const wasHeld = before !== undefined && objectionsTo(before, mode).length > 0;
    const causes = objectionsTo(now, mode).map(({ cause }) => cause);
    const tool = { id, server: source };
    if (causes.length === 0) return wasHeld && !trust?.hold ? quarantineEvent("cleared", tool, { fingerprint }) : [];
    return wasHeld && before.fingerprint === fingerprint ? [] : quarantineEvent("held", tool, { fingerprint, causes });
  });
}
