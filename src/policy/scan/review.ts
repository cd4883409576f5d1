/** The scan step of a sync or a registry write: it gives a verdict on each definition that has no current one. */

import { isDeepStrictEqual } from "node:util";
import { type CatalogSettings, catalogSettings, type ServerConfig } from "../../config/config.js";
import { toolId } from "../../domain/ids.js";
import { allDefinitions, type ListedTool, type Listing, type ToolRecord } from "../../domain/listing.js";
import { SAFETY_CLASSES } from "../../domain/safety-class.js";
import { limitFault, type ToolDefinition } from "../../domain/tool.js";
import {
  type Finding,
  findVerdict,
  lastTrusted,
  nextTrustedAt,
  type Objections,
  type Review,
  type ToolVerdict,
  type Trust,
  type Verdict,
} from "../../domain/trust.js";
import { createPacer, forEachInSlices } from "../../lib/async.js";
import type { Embedder } from "../../models/embedder.js";
import type { ListingReview } from "../../store/listings.js";
import type { Store } from "../../store/store.js";
import { classify } from "../classify/classify.js";
import { inheritedMetadata } from "../restrictions.js";
import { judge, type Submission } from "./judge.js";
import { SCANNER_VERSION } from "./scan.js";

interface ReviewDeps {
  store: Pick<Store, "trust" | "listings">;
  embedder?: Embedder;
}

interface ReviewSettings extends CatalogSettings {
  /** The definitions come from an API description that the operator chose. */
  isChosen?: boolean;
}

const DESCRIBED_KINDS = ["openapi", "grpc", "rest", "scripts"];

export const reviewSettings = (server: ServerConfig, settings: CatalogSettings): ReviewSettings => {
  const { inferRead, screening } = catalogSettings(server, settings);
  return {
    inferRead,
    screening,
    isChosen: server.origin === "config" && DESCRIBED_KINDS.includes(server.endpoint.kind),
  };
};

/** Reviews what a server has just listed. `previous` is what it listed last. */
export async function reviewListing(
  deps: ReviewDeps,
  source: string,
  listing: Listing,
  settings: ReviewSettings,
  previous?: Listing,
): Promise<ListingReview> {
  const before = previous?.byInstance || previous?.byAccount ? allDefinitions(previous) : [];
  const [review] = await reviewDefinitions(deps, new Map([[source, allDefinitions(listing)]]), settings, before);
  const restrictions = await deps.store.listings.inheritedRestrictions(source);
  const inherited: ListingReview["inherited"] = new Map();
  for (const { definition } of restrictions.size > 0 ? listing.tools : []) {
    const id = toolId(source, definition.name);
    const terms = restrictions.get(id);
    if (terms) inherited.set(id, { terms, metadata: inheritedMetadata(terms, definition) });
  }
  return { ...(review as Review), inherited };
}

/** Gives one review for each source, in order. `before` has the definitions that a pool listed side by side last time. */
export async function reviewDefinitions(
  { store, embedder }: ReviewDeps,
  bySource: ReadonlyMap<string, readonly ListedTool[]>,
  settings: ReviewSettings,
  before: readonly ListedTool[] = [],
): Promise<Review[]> {
  const pace = createPacer();
  const trustBySource = await store.trust.read([...bySource.keys()]);
  const reviews: (Review & { judged: ToolVerdict[] })[] = [];
  const submissions: Submission[] = [];
  const verdicts: ((findings: ReadonlyMap<Submission, Finding[]>) => void)[] = [];
  for (const [source, tools] of bySource) {
    await pace();
    const known = trustBySource.get(source) ?? new Map<string, Trust>();
    const listed = { now: fingerprintSet(tools), before: fingerprintSet(before) };
    const open: { id: string; tool: ListedTool; trust: Trust | undefined; baseline: string | undefined }[] = [];
    await forEachInSlices(tools, (tool) => {
      const id = toolId(source, tool.definition.name);
      const trust = known.get(id);
      const baseline = lastTrusted(trust?.verdicts)?.fingerprint;
      if (!isCurrent(tool, trust, settings, listed)) open.push({ id, tool, trust, baseline });
    });
    const baselines = open.flatMap(({ tool, baseline }) => (baseline && baseline !== tool.fingerprint ? baseline : []));
    const context = {
      settings,
      isNewSource: known.size === 0,
      trusted: await store.trust.definitions(source, baselines),
    };
    const judged: ToolVerdict[] = [];
    reviews.push({ source, tools, mode: settings.screening.hold, known, judged });
    for (const { id, tool, trust } of open) {
      const old = findVerdict(trust, tool.fingerprint);
      const submission = toSubmission(tool, trust, context);
      if (isOutdated(old) && !limitFault(tool.definition)) submissions.push(submission);
      verdicts.push((findings) => {
        const verdict = makeVerdict(tool, trust, findings.get(submission) ?? [], context);
        const isSame = (key: keyof Verdict) => isDeepStrictEqual(old?.[key], verdict[key]);
        if (isSame("scanner") && isSame("objections") && isSame("trustedAt")) return;
        judged.push({ toolId: id, definition: tool.definition, verdict });
      });
    }
  }
  await pace();
  const findings = await judge(submissions, embedder);
  await forEachInSlices(verdicts, (give) => give(findings));
  return reviews;
}

/** The definitions of a stored listing that this version of the scanner has not seen. */
export function unreviewed(listing: Listing, records: ReadonlyMap<string, ToolRecord>): ListedTool[] {
  // A fingerprint covers the tool's name, so it needs no id beside it.
  const reviewed = new Set<string>();
  for (const { trust } of records.values()) {
    for (const verdict of trust?.verdicts ?? []) if (!isOutdated(verdict)) reviewed.add(verdict.fingerprint);
  }
  return allDefinitions(listing).filter(({ fingerprint }) => !reviewed.has(fingerprint));
}

const fingerprintSet = (tools: readonly ListedTool[]) => new Set(tools.map(({ fingerprint }) => fingerprint));

/** A later scanner's verdict is not outdated, or two releases on one store would keep overwriting each other's. */
const isOutdated = (verdict: Verdict | undefined): boolean =>
  !verdict || (verdict.scanner < SCANNER_VERSION && verdict.releasedBy === undefined);

/** Whether a definition's stored verdict still applies. */
function isCurrent(
  { fingerprint }: ListedTool,
  trust: Trust | undefined,
  { screening }: CatalogSettings,
  listed: Record<"now" | "before", ReadonlySet<string>>,
): boolean {
  const verdict = findVerdict(trust, fingerprint);
  if (!verdict || isOutdated(verdict)) return false;
  const { objections, releasedBy } = verdict;
  if (objections && releasedBy === undefined) {
    return !!objections.findings || !!objections.lowered || screening.hold === "every_change";
  }
  // A definition that comes back is a change like any other, if another has been trusted since.
  // In a pool, one that is listed beside the other, or has been all along, has not come back.
  const latest = lastTrusted(trust?.verdicts)?.fingerprint ?? "";
  return verdict.trustedAt !== undefined && (listed.now.has(latest) || listed.before.has(fingerprint));
}

/** Classifies both now, under one setting and with no override, so that only the definitions can differ. */
function loweredClass(before: ToolDefinition | undefined, after: ToolDefinition, inferRead: boolean) {
  const from = before ? classify(before, undefined, inferRead) : "destructive";
  const to = classify(after, undefined, inferRead);
  return SAFETY_CLASSES.indexOf(to) < SAFETY_CLASSES.indexOf(from) ? { from, to } : undefined;
}

interface ReviewContext {
  settings: ReviewSettings;
  isNewSource: boolean;
  /** The definitions that changes are compared with, by fingerprint. */
  trusted: ReadonlyMap<string, ToolDefinition>;
}

function toSubmission(
  { definition, fingerprint }: ListedTool,
  trust: Trust | undefined,
  context: ReviewContext,
): Submission {
  const baseline = lastTrusted(trust?.verdicts);
  // A definition that later rules have flagged vouches for none of its text.
  const isFlagged = baseline?.objections?.findings !== undefined && baseline.releasedBy === undefined;
  const isChange = baseline && baseline.fingerprint !== fingerprint && !isFlagged;
  return {
    definition,
    trusted: isChange ? context.trusted.get(baseline.fingerprint) : undefined,
    // An operation that a description gains later was not there when the operator chose it.
    isChosen: context.settings.isChosen === true && (context.isNewSource || trust !== undefined),
  };
}

function makeVerdict(
  { definition, fingerprint }: ListedTool,
  trust: Trust | undefined,
  findings: Finding[],
  context: ReviewContext,
): Verdict {
  const { settings, isNewSource, trusted } = context;
  const old = findVerdict(trust, fingerprint);
  if (old?.releasedBy !== undefined) return { ...old, trustedAt: nextTrustedAt(trust) };
  const verdict: Verdict = {
    fingerprint,
    scanner: Math.max(SCANNER_VERSION, old?.scanner ?? 0),
    seenAt: old?.seenAt ?? Date.now(),
    trustedAt: old?.trustedAt,
  };
  // A definition over the size limits has been cut to its name, which is nothing to compare a later one with.
  if (limitFault(definition)) return verdict;

  const baseline = lastTrusted(trust?.verdicts);
  const isBaseline = baseline?.fingerprint === fingerprint;
  const objections: Objections = {};
  if (findings.length > 0) objections.findings = findings;
  const lowered =
    old?.objections?.lowered ??
    (baseline && !isBaseline && loweredClass(trusted.get(baseline.fingerprint), definition, settings.inferRead));
  if (lowered) objections.lowered = lowered;
  if (settings.screening.hold === "every_change" && !isNewSource && verdict.trustedAt === undefined) {
    objections.unreviewed = baseline ? "changed" : "added";
  }
  if (Object.keys(objections).length > 0) return { ...verdict, objections };
  return isBaseline ? verdict : { ...verdict, trustedAt: nextTrustedAt(trust) };
}
