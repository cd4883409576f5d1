/** Counts each tool's tokens when it arrives, so that a later search finds them stored and never loads the tokenizer. */

import { setImmediate } from "node:timers/promises";
import type { Tool } from "../../domain/tool.js";
import { listChanges } from "../../lib/incremental.js";
import type { TokenCounter } from "../../models/token-counter.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import { type Segment, segmentsOf } from "../segments.js";
import { textsToCount } from "./entries.js";

const TOOLS_AT_ONCE = 80;
/** The tokenizer counts one batch while this process writes the next, and stores the last. */
const BATCHES_UNDER_WAY = 3;
/** Listings come in bursts, while servers are starting and need the processor more than the tokenizer does. */
const DELAY_MS = 2_000;

export function createPrecounter(tokens: TokenCounter, store: DerivedPartStore, currentTools: () => readonly Tool[]) {
  let seen: readonly Tool[] = [];
  let queue: Promise<void> = Promise.resolve();
  let isFirstPass = true;
  let timer: NodeJS.Timeout | undefined;

  function takeUnseen(): Tool[] {
    const earlier = seen;
    seen = currentTools();
    return listChanges(earlier, seen).added;
  }

  async function countUnseen(): Promise<void> {
    // Writing a tool's texts takes longer than looking up their counts, so a whole catalog's segments are marked as counted.
    const segments = isFirstPass ? segmentsOf(currentTools(), "counted") : [];
    isFirstPass = false;
    const tools = new Set(takeUnseen());
    const unmarked: Segment[] = [];
    for await (const [segment, isCounted] of store.read<Segment, true>(segments)) {
      if (isCounted) for (const tool of segment.tools) tools.delete(tool);
      else unmarked.push(segment);
    }
    const left = [...tools];
    async function countLeft(): Promise<void> {
      while (left.length > 0) {
        await tokens.count(textsToCount(left.splice(-TOOLS_AT_ONCE)));
        await setImmediate();
      }
    }
    await Promise.all(Array.from({ length: BATCHES_UNDER_WAY }, countLeft));
    await store.write(unmarked, () => true);
  }

  function count(): Promise<void> {
    queue = queue.then(countUnseen, countUnseen);
    return queue;
  }

  return {
    /** For the tools that were loaded from the store, where their counts are too. */
    skipCurrent(): void {
      isFirstPass = false;
      seen = currentTools();
    },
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
