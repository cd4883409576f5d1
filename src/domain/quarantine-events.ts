/** The audit events that record a tool's going into and out of quarantine. */
import type { JsonObject } from "../lib/json/values.js";
import type { Caller } from "./caller.js";
import { newEventId, type UsageEvent } from "./event.js";
import { toolId } from "./ids.js";
import type { ListedTool } from "./listing.js";
import { findVerdict, type HoldMode, objectionsTo, type ToolVerdict, type Trust } from "./trust.js";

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
