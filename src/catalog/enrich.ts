import pLimit from "p-limit";
import { requireChat } from "../config/chat.js";
import type { Config } from "../config/config.js";
import type { Tool } from "../domain/tool.js";
import type { ProgressListener } from "../lib/log.js";
import { createChat } from "../models/chat/chat.js";
import type { QuestionStore } from "../store/questions.js";
import { describeForModel, INSTRUCTIONS, readQuestions } from "./questions.js";

export interface EnrichOutcome {
  /** Tool ids. */
  written: string[];
  unanswered: string[];
  alreadyDone: number;
}

const REQUESTS_AT_ONCE = 4;

interface EnrichDeps {
  chat: Config["chat"];
  tools: readonly Tool[];
  store: QuestionStore;
  onProgress?: ProgressListener;
}

/** Has a chat model write users' questions for tools. Each answer is stored as it comes, so a second run resumes. */
export async function enrich(deps: EnrichDeps, { again, signal }: EnrichOptions): Promise<EnrichOutcome> {
  const chat = requireChat(deps.chat);
  const ask = createChat(chat);
  const stored = again ? new Set() : await deps.store.fingerprints();
  const wanted = deps.tools.filter((tool) => !stored.has(tool.fingerprint));
  const outcome: EnrichOutcome = { written: [], unanswered: [], alreadyDone: deps.tools.length - wanted.length };
  const failed = new AbortController();
  const stop = signal ? AbortSignal.any([signal, failed.signal]) : failed.signal;

  async function enrichOne(tool: Tool): Promise<void> {
    stop.throwIfAborted();
    const questions = readQuestions(await ask(INSTRUCTIONS, describeForModel(tool), stop));
    if (questions.length > 0) await deps.store.put(tool, chat.model, questions);
    outcome[questions.length > 0 ? "written" : "unanswered"].push(tool.id);
    const done = outcome.written.length + outcome.unanswered.length;
    deps.onProgress?.({ task: "enrich", label: "Writing questions", done, total: wanted.length });
  }

  await pLimit(REQUESTS_AT_ONCE).map(wanted, (tool) => enrichOne(tool).catch((error: unknown) => failed.abort(error)));
  stop.throwIfAborted();
  return outcome;
}

export interface EnrichOptions {
  servers?: readonly string[];
  again?: boolean;
  signal?: AbortSignal;
}
