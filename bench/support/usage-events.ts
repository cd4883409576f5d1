/** A team's use of a large catalog, made up but repeatable. */

import type { Caller } from "../../src/domain/caller.js";
import { newEventId, type UsageEvent } from "../../src/domain/event.js";

export const SPREAD = { tools: 3_000, servers: 100, callers: 200, days: 90 };
const HITS = 8;

export const toolAt = (place: number) => ({ server: `s${place % SPREAD.servers}`, name: `t${place}` });
const idAt = (place: number) => `${toolAt(place).server}__t${place}`;

/** In order of time, ending now. Tools and callers follow Zipf's law, independently, so that pairs seldom repeat. */
export function* usageEvents(count: number): Generator<UsageEvent> {
  let seed = 1;
  function random(): number {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  }
  const zipf = (size: number) => Math.floor((size + 1) ** random()) - 1;
  const [end, step] = [Date.now(), (SPREAD.days * 86_400_000) / count];
  const searches = new Map<string, { id: string; tools: number[] }>();

  for (let left = count; left > 0; left--) {
    const caller: Caller = { principal: `p${zipf(SPREAD.callers)}`, tenant: "default", surface: "http", admin: false };
    const base = { id: newEventId(), at: Math.round(end - left * step), caller };
    const [which, luck] = [random(), random()];
    if (which < 0.2) {
      const tools = Array.from({ length: HITS }, () => zipf(SPREAD.tools));
      searches.set(caller.principal, { id: base.id, tools });
      yield {
        ...base,
        kind: "find",
        outcome: luck < 0.05 ? "no_match" : "ok",
        durationMs: 2 + 5 * random(),
        detail: { mode: "hybrid", hits: tools.map(idAt) },
        asked: { query: `need number ${tools[0]}`, steps: [] },
        measures: { exposure: { hits: HITS, stale: Number(luck < 0.1), unsafe: 1 } },
      };
      continue;
    }
    const search = searches.get(caller.principal);
    searches.delete(caller.principal);
    const place = search?.tools[zipf(HITS)] ?? zipf(SPREAD.tools);
    const ms = (5 + (place % 50) * 10) * Math.exp(2 * (random() + random() + random() - 1.5));
    yield {
      ...base,
      kind: luck < 0.03 ? "refusal" : "call",
      outcome: luck < 0.03 ? "arguments_invalid" : luck < 0.07 ? "tool_error" : luck < 0.08 ? "upstream_timeout" : "ok",
      source: toolAt(place).server,
      toolId: idAt(place),
      durationMs: ms,
      queryId: which < 0.6 ? search?.id : undefined,
      measures: { sloMs: 500 },
    };
  }
}
