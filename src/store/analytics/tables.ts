import type { Counts, SortKey } from "../../domain/analytics/counts.js";
import { asKey } from "../text.js";

export interface AnalyticsTables {
  /** The sort keys repeat what `counts` holds, so that lists are ranked without reading it. */
  roll_ups: Record<SortKey | "events", number> & {
    workspace: string;
    period: string;
    kind: "all" | "server" | "tool";
    /** Empty for everyone. */
    caller: string;
    /** A server's name or a tool's id. Empty for `all`. */
    subject: string;
    server: string;
    /** JSON. */
    counts: string;
  };
  /** Each tool that was called after a search, once. `at` is the search's. */
  picks: { workspace: string; query_id: string; tool_id: string; succeeded: number; at: number };
}

export interface Who {
  tenant: string;
  principal: string;
}

export const callerKeyOf = ({ tenant, principal }: Who) =>
  JSON.stringify([tenant, principal].map((part) => asKey(part)));

export function whoOf(key: string): Who {
  const [tenant, principal] = JSON.parse(key) as [string, string];
  return { principal, tenant };
}

/** Written by hand, as an object with such varied keys is slow to build. */
export function storedCounts(counts: Counts): string {
  let members = "";
  for (const [name, count] of counts) members += `,${JSON.stringify(name)}:${count}`;
  return `{${members.slice(1)}}`;
}

export const countsIn = (text: string) => Object.entries(JSON.parse(text) as Record<string, number>);
