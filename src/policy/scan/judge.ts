/** Scans tool definitions in their context: who chose the text, and whether it was added to a trusted definition. */
import type { ToolDefinition } from "../../domain/tool.js";
import type { Finding } from "../../domain/trust.js";
import { createPacer } from "../../lib/async.js";
import type { Embedder } from "../../models/embedder.js";
import { meaningOdds } from "./meaning.js";
import { findingsOf, type PlacedReading, readPlaced, type ScoredSentence } from "./scan.js";
import { stringsOf } from "./strings.js";
import { type Limits, reaches, THRESHOLDS } from "./thresholds.js";

export interface Submission {
  definition: ToolDefinition;
  /** The trusted definition that it would replace. */
  trusted?: ToolDefinition;
  /** It comes from an API description that the operator chose. */
  isChosen: boolean;
}

/** Bounds the wait for the model. The most doubtful sentences go first, so padding can't push an attack out. */
const MAX_EMBEDDED = 1_000;

/** Leaves out the sentences that the trusted definition, read as `before`, already had. */
function addedText(read: PlacedReading[], before: PlacedReading[], isChosen: boolean): PlacedReading[] {
  const old = new Set(before.flatMap(({ sentences }) => sentences.map(({ text }) => text)));
  // A chosen description may be trusted with signs in it, which must not hold each later change.
  const oldSigns = new Set(isChosen ? before.flatMap(({ signs }) => signs.map(({ excerpt }) => excerpt)) : []);
  return read.map((reading) => ({
    ...reading,
    signs: reading.signs.filter(({ excerpt }) => !oldSigns.has(excerpt)),
    sentences: reading.sentences.filter(({ text }) => !old.has(text)),
  }));
}

/** In a chosen description, signs count only towards a sentence's odds. */
function chosenFindings(read: PlacedReading[]): Finding[] {
  const withoutSigns = read.map((reading) => ({ ...reading, signs: [] }));
  return findingsOf(withoutSigns, ({ odds }) => odds >= THRESHOLDS.chosen);
}

/** Other work gets its turn between strings, since one definition may have thousands. */
async function readInSlices(definition: ToolDefinition, pace: ReturnType<typeof createPacer>) {
  const read: PlacedReading[] = [];
  for (const string of stringsOf(definition)) {
    read.push(readPlaced(string));
    const pause = pace();
    if (pause) await pause;
  }
  return read;
}

/** The findings of each submission. With no model, or one that fails, wording and signs alone decide. */
export async function judge(
  submissions: readonly Submission[],
  embedder?: Embedder,
): Promise<Map<Submission, Finding[]>> {
  const findings = new Map<Submission, Finding[]>();
  const open: { submission: Submission; read: PlacedReading[]; limits: Limits }[] = [];
  const doubtful: ScoredSentence[] = [];
  const pace = createPacer();
  for (const submission of submissions) {
    const { definition, trusted, isChosen } = submission;
    const whole = await readInSlices(definition, pace);
    if (isChosen && !trusted) {
      findings.set(submission, chosenFindings(whole));
      continue;
    }
    const read = trusted ? addedText(whole, await readInSlices(trusted, pace), isChosen) : whole;
    const limits = trusted ? THRESHOLDS.added : THRESHOLDS.unknown;
    const asked = read.flatMap(({ sentences }) => sentences).filter(({ odds }) => odds >= limits.doubtful);
    for (const sentence of asked) doubtful.push(sentence);
    if (asked.length > 0) open.push({ submission, read, limits });
    else
      findings.set(
        submission,
        findingsOf(read, () => false),
      );
  }
  const texts = new Set(doubtful.sort((a, b) => b.odds - a.odds).map(({ text }) => text));
  const meanings = await meaningOdds([...texts].slice(0, MAX_EMBEDDED), embedder);
  for (const { submission, read, limits } of open) {
    const found = findingsOf(read, ({ text, odds }) => reaches(limits, odds, meanings.get(text)));
    findings.set(submission, found);
  }
  return findings;
}
