import type { Config } from "../../config/config.js";
import { holderKey } from "../../domain/approval.js";
import type { Caller } from "../../domain/caller.js";
import type { Quota, RateLimit } from "../../domain/rights.js";
import type { Tool } from "../../domain/tool.js";

export type LimitsConfig = Pick<Config, "rateLimit" | "quota" | "profiles">;

interface Terms {
  rate_limit: RateLimit;
  quota: Quota;
}

/** One limit, and the calls of a list that count against it. */
export interface Limit<Own> {
  key: string;
  /** Whose limit it is, to begin a sentence. */
  subject: string;
  terms: Own;
  positions: number[];
}

/** The caller's own limit is their token's, else their profile's, else the config's. A tool's is shared by all. */
export function limitsOn<Kind extends keyof Terms>(
  kind: Kind,
  config: LimitsConfig,
  caller: Caller,
  calls: readonly { tool: Tool }[],
): Limit<Terms[Kind]>[] {
  const termsIn = (source: Partial<Terms> | undefined) => source?.[kind];
  const own =
    termsIn(caller.rights) ??
    termsIn(caller.profile === undefined ? undefined : config.profiles[caller.profile]) ??
    termsIn({ rate_limit: config.rateLimit, quota: config.quota });
  const limits: Limit<Terms[Kind]>[] = [];
  if (own) limits.push({ key: holderKey(caller), subject: "This caller", terms: own, positions: [...calls.keys()] });
  for (const [position, { tool }] of calls.entries()) {
    const terms = termsIn(tool.metadata);
    if (!terms) continue;
    const known = limits.find(({ key }) => key === tool.id);
    if (known) known.positions.push(position);
    else limits.push({ key: tool.id, subject: tool.id, terms, positions: [position] });
  }
  return limits;
}

export const countFrom = ({ positions }: Limit<unknown>, first: number) =>
  positions.filter((position) => position >= first).length;

export const someCalls = (count: number) => `${count} ${count === 1 ? "call" : "calls"}`;

export const tooLongHint = ({ positions, terms }: Limit<{ calls: number }>) =>
  positions.length > terms.calls
    ? `This list has ${positions.length}: send at most ${terms.calls} at a time.`
    : undefined;
