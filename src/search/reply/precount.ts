/** Counts each tool's tokens when it arrives, so that a later search finds them stored and never loads the tokenizer. */

import type { Tool } from "../../domain/tool.js";
import { createPacer } from "../../lib/async.js";
import { listChanges } from "../../lib/incremental.js";
import type { TokenCounter } from "../../models/token-counter.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import { type Segment, segmentsOf } from "../segments.js";
import { COMMON_PIECES, textsToCount } from "./entries.js";

const BATCH_CHARACTERS = 150_000;
/** The tokenizer counts one batch while this process writes the next, and stores the last. */
const BATCHES_UNDER_WAY = 3;
/** Listings come in bursts, while servers are starting and need the processor more than the tokenizer does. */
const DELAY_MS = 2_000;

async function countTools(tokens: TokenCounter, left: Tool[]): Promise<void> {
  const pace = createPacer();
  async function countBatches(): Promise<void> {
    while (left.length > 0) {
      const texts = new Set(COMMON_PIECES);
      for (let size = 0; size < BATCH_CHARACTERS && left.length > 0; await pace()) {
        for (const text of textsToCount(left.pop() as Tool)) {
          texts.add(text);
          size += text.length;
        }
      }
      await tokens.count([...texts]);
    }
  }
  await Promise.all(Array.from({ length: BATCHES_UNDER_WAY }, countBatches));
}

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
    await countTools(tokens, [...tools]);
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
