import type { Tool } from "../../domain/tool.js";
import type { TokenCounter } from "../../models/token-counter.js";
import { textsToCount } from "./entries.js";

const TOOLS_AT_ONCE = 100;
/** Listings come in bursts, while servers are starting and need the processor more than the tokenizer does. */
const DELAY_MS = 2_000;

/** Counts each tool's texts as it arrives, so that a later search finds them stored and never loads the tokenizer. */
export function createPrecounter(tokens: TokenCounter) {
  const seen = new WeakSet<Tool>();
  let queue: Promise<void> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  function unseen(tools: readonly Tool[]): Tool[] {
    const fresh = tools.filter((tool) => !seen.has(tool));
    for (const tool of fresh) seen.add(tool);
    return fresh;
  }

  async function countAll(tools: Tool[]): Promise<void> {
    while (tools.length > 0) await tokens.count(textsToCount(tools.splice(-TOOLS_AT_ONCE)));
  }

  function count(tools: readonly Tool[]): Promise<void> {
    const work = () => countAll(unseen(tools));
    queue = queue.then(work, work);
    return queue;
  }

  return {
    /** For tools that came from the store, where their counts are too. */
    skip: (tools: readonly Tool[]): void => void unseen(tools),
    count,
    countSoon(tools: () => readonly Tool[]): void {
      timer ??= setTimeout(() => {
        timer = undefined;
        count(tools()).catch(() => {});
      }, DELAY_MS).unref();
    },
    /** Call this once the catalog can change no more. */
    close: () => clearTimeout(timer),
  };
}
