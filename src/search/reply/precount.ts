/** Counts each tool's tokens when it arrives, so that a later search finds them stored and never loads the tokenizer. */

import type { Tool } from "../../domain/tool.js";
import type { TokenCounter } from "../../models/token-counter.js";
import { textsToCount } from "./entries.js";

const TOOLS_AT_ONCE = 100;
/** Listings come in bursts, while servers are starting and need the processor more than the tokenizer does. */
const DELAY_MS = 2_000;

export function createPrecounter(tokens: TokenCounter, currentTools: () => readonly Tool[]) {
  const seen = new WeakSet<Tool>();
  let queue: Promise<void> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  function takeUnseen(): Tool[] {
    const fresh = currentTools().filter((tool) => !seen.has(tool));
    for (const tool of fresh) seen.add(tool);
    return fresh;
  }

  async function countUnseen(): Promise<void> {
    const tools = takeUnseen();
    while (tools.length > 0) await tokens.count(textsToCount(tools.splice(-TOOLS_AT_ONCE)));
  }

  function count(): Promise<void> {
    queue = queue.then(countUnseen, countUnseen);
    return queue;
  }

  return {
    /** For the tools that were loaded from the store, where their counts are too. */
    skipCurrent: () => void takeUnseen(),
    count,
    countSoon(): void {
      timer ??= setTimeout(() => {
        timer = undefined;
        count().catch(() => {});
      }, DELAY_MS).unref();
    },
    close: () => clearTimeout(timer),
  };
}
