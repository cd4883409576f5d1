import type { Tool } from "../../domain/tool.js";
import { CONFIDENT_FROM } from "./confidence.js";
import { createScorer, type Scored, type ScoringInput } from "./scorer.js";
import { bestPositions } from "./top.js";
import type { Hit, Ranking } from "./types.js";

/** The whole query's part in a tool's score, beside its best step's. Guessed steps are trusted less. */
const WHOLE_WEIGHT = { marked: 0.1, prose: 0.85 };
/** A step guessed from prose may be mere background. It is sure of a place only if some tool comes this close. */
const PROSE_NEED_COSINE = 0.4;
/** A hit's score halves with each such distance behind the best, in fused score. */
const HALVING_GAP = 1;
const HEAD_LENGTH = 5;
/** Well under the bar for confidence, since a query has several steps and any false alarm misleads. */
const UNMET_BELOW = 0.2;

export interface RankInput extends ScoringInput {
  /** The admitted bearers of each name in the query. */
  named: number[][];
}

function gapOf({ scores, candidates }: Scored, position: number): number {
  return (scores[position] ?? 0) - (scores[candidates[0] ?? position] ?? 0);
}

export function rank(input: RankInput): Pick<Ranking, "hits" | "named" | "confident" | "unmet"> {
  const { tools, plan, limit } = input;
  const score = createScorer(input);
  const whole = score(plan.whole);
  const answered = plan.steps.map(score).filter(({ candidates }) => candidates.length > 0);
  const steps = answered.length > 0 ? answered : [whole];
  const stepFor = (position: number) =>
    steps.reduce((best, step) => (gapOf(step, position) > gapOf(best, position) ? step : best));

  // A tool counts by its distance behind the best of the step that suits it most, so that no step crowds out another.
  const pool = new Set([whole, ...answered].flatMap(({ candidates }) => candidates));
  const wholeWeight = plan.marked ? WHOLE_WEIGHT.marked : WHOLE_WEIGHT.prose;
  const gaps = new Float32Array(tools.length);
  for (const position of [...pool, ...input.named.flat()]) {
    gaps[position] = (1 - wholeWeight) * gapOf(stepFor(position), position) + wholeWeight * gapOf(whole, position);
  }
  const top = (positions: Iterable<number>) => bestPositions(positions, gaps, limit, tools);

  const named = input.named.map(top);
  const isNamed = new Set(named.flat());
  const needs = steps.filter(({ bestCosine = 1 }) => plan.marked || bestCosine >= PROSE_NEED_COSINE);
  const stepLeads = top(new Set(needs.flatMap(({ candidates }) => candidates.slice(0, 1))));
  // Places go first to each name and each step, so that a name that many servers share can't take them all.
  const firsts = [...named.flatMap((bearers) => bearers.slice(0, 1)), ...stepLeads];
  const chosen = [...new Set([...firsts, ...isNamed, ...top(pool)])].slice(0, limit);
  // Readers attend to the first few, so a higher limit must not push a step's best hit out of them.
  const head = chosen.slice(0, Math.max(HEAD_LENGTH, new Set(firsts).size));
  const ordered = new Set([...chosen.filter((position) => isNamed.has(position)), ...top(head), ...top(chosen)]);

  const fits = new Map((plan.marked ? steps : [whole]).map((step) => [step.text, step.fit()]));
  const fit = Math.max(...fits.values());
  const unmet =
    plan.marked && isNamed.size === 0 ? plan.steps.filter((step) => (fits.get(step) ?? 0) < UNMET_BELOW) : [];
  let lowestGap = 0;
  const hits = [...ordered].map((position, at): Hit => {
    const step = stepFor(position);
    if (!isNamed.has(position)) lowestGap = Math.min(lowestGap, gaps[position] ?? 0);
    return {
      tool: tools[position] as Tool,
      score: isNamed.has(position) ? 1 : fit * 2 ** (lowestGap / HALVING_GAP),
      leads: at === 0 || isNamed.has(position) || stepLeads.includes(position),
      step: step.text,
      signals: step.signalsOf(position),
    };
  });
  return {
    hits,
    named: [...new Set(input.named.flat())].map((position) => (tools[position] as Tool).id),
    confident: isNamed.size > 0 || (hits.length > 0 && fit >= CONFIDENT_FROM),
    ...(unmet.length > 0 && { unmet }),
  };
}
