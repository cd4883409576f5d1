/** From counts to the figures that are reported. */

import {
  type Counts,
  familyCounts,
  latencyPercentile,
  settledCalls,
  sortKeyCounts,
  sumCounts,
} from "../../domain/analytics/counts.js";
import type { ToolMetadata } from "../../domain/metadata.js";
import type { CallPerformance, CallUsage, Latency, Performance, SloStanding, Usage } from "./documents.js";

const ratio = (part: number, whole: number) => (whole > 0 ? part / whole : null);

const numbered = (counts: Counts, family: string) =>
  familyCounts(counts, family)
    .map(([member, count]) => [Number(member), count] as const)
    .sort(([a], [b]) => a - b);

export function callUsageOf(counts: Counts): CallUsage {
  const { calls, errors, refusals } = sortKeyCounts(counts);
  return { calls, errors, refusals, error_rate: ratio(errors, settledCalls(counts)) };
}

export function usageOf(counts: Counts): Usage {
  const tokens = (name: string) => sumCounts(counts, `tokens:${name}`);
  const [flat, lists, replies] = [tokens("flat"), tokens("lists"), tokens("replies")];
  return {
    ...callUsageOf(counts),
    searches: sumCounts(counts, "find:ok", "find:no_match"),
    empty_searches: sumCounts(counts, "find:no_match"),
    tokens: { flat, lists, replies, saved: flat - lists - replies },
  };
}

export function outcomesOf(counts: Counts) {
  const of = (kind: string) => Object.fromEntries(familyCounts(counts, kind).sort(([, a], [, b]) => b - a));
  return { calls: of("call"), refusals: of("refusal"), approvals: of("approval") };
}

function latencyOf(counts: Counts, family: "c" | "s"): Latency {
  const buckets = numbered(counts, family);
  const count = buckets.reduce((sum, [, times]) => sum + times, 0);
  const at = (percent: number) => latencyPercentile(buckets, count, percent);
  const mean = count > 0 ? Math.round(sumCounts(counts, `micros:${family}`) / count) / 1000 : null;
  return { count, mean_ms: mean, p50_ms: at(50), p95_ms: at(95), p99_ms: at(99) };
}

function rankOf(counts: Counts): CallPerformance["rank"] {
  const listed = numbered(counts, "rank");
  const sum = (worth: (rank: number) => number) => listed.reduce((all, [rank, times]) => all + times * worth(rank), 0);
  const unlisted = sumCounts(counts, "unlisted");
  const picks = sum(() => 1) + unlisted;
  const average = (worth: (rank: number) => number, among = picks) => ratio(sum(worth), among);
  return {
    picks,
    unlisted,
    mean: average((rank) => rank, picks - unlisted),
    mrr: average((rank) => 1 / rank),
    top_1: average((rank) => Number(rank === 1)),
    top_5: average((rank) => Number(rank <= 5)),
    counts: listed.map(([rank, times]) => ({ rank, picks: times })),
  };
}

export function callPerformanceOf(counts: Counts): CallPerformance {
  const { calls, errors, slo_breaches } = sortKeyCounts(counts);
  return {
    calls,
    errors,
    latency: latencyOf(counts, "c"),
    slo_calls: sumCounts(counts, "slo:calls"),
    slo_breaches,
    availability: ratio(sumCounts(counts, "call:ok", "call:tool_error", "call:result_blocked"), settledCalls(counts)),
    validation_rate: ratio(calls, calls + sumCounts(counts, "refusal:arguments_invalid")),
    success_rate: ratio(sumCounts(counts, "call:ok"), settledCalls(counts)),
    rank: rankOf(counts),
  };
}

export function performanceOf(counts: Counts): Performance {
  const exposed = (name: string) => sumCounts(counts, `exposure:${name}`);
  const [hits, stale, unsafe] = [exposed("hits"), exposed("stale"), exposed("unsafe")];
  const [completed, failed] = [sumCounts(counts, "feedback:completed"), sumCounts(counts, "feedback:failed")];
  return {
    ...callPerformanceOf(counts),
    search_latency: latencyOf(counts, "s"),
    exposure: { hits, stale, unsafe, stale_rate: ratio(stale, hits), unsafe_rate: ratio(unsafe, hits) },
    tasks: { completed, failed, completion_rate: ratio(completed, completed + failed) },
  };
}

/** From exact counts, and not from the histogram: a 95th percentile holds if at most one call in 20 is slower. */
export function sloStanding(figures: CallPerformance, slo: ToolMetadata["slo"]): SloStanding | null {
  if (!slo) return null;
  const { latency_p95_ms = null, availability = null } = slo;
  const { slo_calls: calls, slo_breaches: breaches, availability: measured } = figures;
  return {
    latency_p95_ms,
    latency_met: latency_p95_ms === null || calls === 0 ? null : 20 * breaches <= calls,
    availability,
    availability_met: availability === null || measured === null ? null : measured >= availability,
  };
}
