import { isDeepStrictEqual } from "node:util";
import type { CatalogSettings } from "../../config/config.js";
import { toolId } from "../../domain/ids.js";
import type { ListedTool } from "../../domain/listing.js";
import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { limitFault, type ToolDefinition } from "../../domain/tool.js";
import {
  type Finding,
  findVerdict,
  lastTrusted,
  MAX_FINDINGS,
  nextTrustedAt,
  type Objections,
  type ToolVerdict,
  type Trust,
  type Verdict,
} from "../../domain/trust.js";
import { forEachInSlices } from "../../lib/async.js";
import { classify } from "../classify/classify.js";
import { SCANNER_VERSION } from "./scan.js";

interface Docket {
  source: string;
  tools: readonly ListedTool[];
  /** By tool id. */
  known: ReadonlyMap<string, Trust>;
  settings: CatalogSettings;
  /** Definitions that have just been scanned, with no finding. */
  cleared?: WeakSet<object>;
  /** For a pool, what it listed last. */
  before?: readonly ListedTool[];
  /** By fingerprint. */
  definitions(fingerprints: string[]): Promise<Map<string, ToolDefinition>>;
}

/** One from a later scanner stands, so that two releases on one store don't take turns. */
export const isOutdated = (verdict: Verdict | undefined): boolean =>
  !verdict || (verdict.scanner < SCANNER_VERSION && verdict.releasedBy === undefined);

function stands(
  verdict: Verdict | undefined,
  trust: Trust | undefined,
  { screening }: CatalogSettings,
  listed: Record<"now" | "before", ReadonlySet<string>>,
): boolean {
  if (!verdict || isOutdated(verdict)) return false;
  const { objections, releasedBy } = verdict;
  // A definition that comes back is a change like any other, if another has been trusted since.
  // In a pool, one that is listed beside the other, or has been all along, has not come back.
  if (!objections || releasedBy !== undefined) {
    const latest = lastTrusted(trust?.verdicts)?.fingerprint ?? "";
    return verdict.trustedAt !== undefined && (listed.now.has(latest) || listed.before.has(verdict.fingerprint));
  }
  return !!objections.findings || !!objections.lowered || screening.hold === "every_change";
}

/** Both are classed now, under one setting and with no override, so that only the definitions can differ. */
function lowering(before: ToolDefinition | undefined, after: ToolDefinition, inferRead: boolean) {
  const from = before ? classify(before, undefined, inferRead) : "destructive";
  const to = classify(after, undefined, inferRead);
  return SAFETY_CLASSES.indexOf(to) < SAFETY_CLASSES.indexOf(from) ? { from, to } : undefined;
}

function decide(
  { definition, fingerprint }: ListedTool,
  trust: Trust | undefined,
  { known, settings, cleared }: Docket,
  look: { scan(definition: ToolDefinition): Finding[]; earlier: Map<string, ToolDefinition> },
): Verdict {
  const old = findVerdict(trust, fingerprint);
  if (old?.releasedBy !== undefined) return { ...old, trustedAt: nextTrustedAt(trust) };
  const verdict: Verdict = {
    fingerprint,
    scanner: Math.max(SCANNER_VERSION, old?.scanner ?? 0),
    seenAt: old?.seenAt ?? Date.now(),
    trustedAt: old?.trustedAt,
  };
  // Only its name is left, which is nothing to compare a later definition with.
  if (limitFault(definition)) return verdict;

  const baseline = lastTrusted(trust?.verdicts);
  const isBaseline = baseline?.fingerprint === fingerprint;
  const objections: Objections = {};
  const findings = isOutdated(old) && !cleared?.has(definition) ? look.scan(definition) : [];
  if (findings.length > 0) objections.findings = findings.slice(0, MAX_FINDINGS);
  const lowered =
    old?.objections?.lowered ??
    (baseline && !isBaseline && lowering(look.earlier.get(baseline.fingerprint), definition, settings.inferRead));
  if (lowered) objections.lowered = lowered;
  if (settings.screening.hold === "every_change" && known.size > 0 && verdict.trustedAt === undefined) {
    objections.unreviewed = baseline ? "changed" : "added";
  }
  if (Object.keys(objections).length > 0) return { ...verdict, objections };
  return isBaseline ? verdict : { ...verdict, trustedAt: nextTrustedAt(trust) };
}

/** The verdicts that these definitions call for, less those that stand. If all do, nothing is scanned or loaded. */
export async function reviewDefinitions(docket: Docket): Promise<ToolVerdict[]> {
  const setOf = (tools: readonly ListedTool[] = []) => new Set(tools.map(({ fingerprint }) => fingerprint));
  const fingerprints = { now: setOf(docket.tools), before: setOf(docket.before) };
  const open = docket.tools.flatMap((listed) => {
    const id = toolId(docket.source, listed.definition.name);
    const trust = docket.known.get(id);
    const old = findVerdict(trust, listed.fingerprint);
    return stands(old, trust, docket.settings, fingerprints) ? [] : { id, listed, trust, old };
  });
  if (open.length === 0) return [];

  const { scanDefinition: scan } = await import("./scan.js");
  const baselines = open.flatMap(({ listed, trust }) => {
    const fingerprint = lastTrusted(trust?.verdicts)?.fingerprint;
    return fingerprint && fingerprint !== listed.fingerprint ? fingerprint : [];
  });
  const earlier = await docket.definitions(baselines);
  const judged: ToolVerdict[] = [];
  await forEachInSlices(open, ({ id, listed, trust, old }) => {
    const verdict = decide(listed, trust, docket, { scan, earlier });
    const same = (key: keyof Verdict) => isDeepStrictEqual(old?.[key], verdict[key]);
    if (same("scanner") && same("objections") && same("trustedAt")) return;
    judged.push({ toolId: id, definition: listed.definition, verdict });
  });
  return judged;
}
