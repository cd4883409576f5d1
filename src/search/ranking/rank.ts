/** Turns the scores of a query's steps into one list of hits. */
import type { Tool } from "../../domain/tool.js";
import { createPacer } from "../../lib/async.js";
import { CONFIDENT_FROM, estimateFit } from "./confidence.js";
import { blendedSignals } from "./explain.js";
import { createScorer, type Scored, type ScoringInput } from "./scorer.js";
import { bestPositions } from "./top.js";
import type { Hit, Ranking } from "./types.js";

/** The whole query's part in a tool's score, beside its best step's. Guessed steps are trusted less. */
const WHOLE_WEIGHT = { marked: 0.1, prose: 0.7 };
/** A hit's score halves with each such distance behind the best, in fused score. */
const HALVING_GAP = 1;
const HEAD_LENGTH = 5;
/**
 * A step with a lower fit is reported as unmet. This is well under the bar for confidence, since a false alarm
 * misleads.
 */
const UNMET_BELOW = 0.2;

interface RankInput extends ScoringInput {
  /** For each tool name in the query, the admitted tools that have it. */
  named: number[][];
}

function gapToBest({ scores, candidates }: Scored, position: number): number {
  return (scores[position] ?? 0) - (scores[candidates[0] ?? position] ?? 0);
}

/** It lets the event loop turn between steps, since each is scored against the whole catalog. */
export async function rankTools(input: RankInput): Promise<Pick<Ranking, "hits" | "named" | "confident" | "unmet">> {
  const { tools, plan, limit, model } = input;
  const pace = createPacer();
  const score = createScorer(input);
  const whole = score(plan.whole);
  const answered: Scored[] = [];
  for (const text of plan.steps) {
    await pace();
    const step = score(text);
    if (step.candidates.length > 0) answered.push(step);
  }
  const steps = answered.length > 0 ? answered : [whole];
  const stepFor = (position: number) =>
    steps.reduce((best, step) => (gapToBest(step, position) > gapToBest(best, position) ? step : best));

  // Scores from different steps can't be compared, so a tool is placed by its gap to the best tool of a step. It takes
  // the step where that gap is smallest, which keeps one step from crowding out another.
  const pool = new Set([whole, ...answered].flatMap(({ candidates }) => candidates));
  const wholeWeight = plan.marked ? WHOLE_WEIGHT.marked : WHOLE_WEIGHT.prose;
  const gaps = new Float32Array(tools.length);
  for (const position of [...pool, ...input.named.flat()]) {
    gaps[position] =
      (1 - wholeWeight) * gapToBest(stepFor(position), position) + wholeWeight * gapToBest(whole, position);
  }
  const top = (positions: Iterable<number>) => bestPositions([...positions], gaps, limit, tools);

  const named = input.named.map(top);
  const isNamed = new Set(named.flat());
  const needs = steps.filter(({ spread }) => plan.marked || !spread || spread.best >= model.needCosine);
  const stepLeads = top(new Set(needs.flatMap(({ candidates }) => candidates.slice(0, 1))));
  // Each name and each step gets one place first, so that a name that many servers share can't take every place.
  const firsts = [...named.flatMap((bearers) => bearers.slice(0, 1)), ...stepLeads];
  const chosen = [...new Set([...firsts, ...isNamed, ...top(pool)])].slice(0, limit);
  // Models attend to the first few hits, so a higher limit must not push a step's best hit out of those.
  const head = chosen.slice(0, Math.max(HEAD_LENGTH, new Set(firsts).size));
  const ordered = new Set([...chosen.filter((position) => isNamed.has(position)), ...top(head), ...top(chosen)]);

  const fits = new Map((plan.marked ? steps : [whole]).map((step) => [step.text, estimateFit(step, model)]));
  const fit = Math.max(...fits.values());
  const unmet =
    plan.marked && isNamed.size === 0 ? plan.steps.filter((step) => (fits.get(step) ?? 0) < UNMET_BELOW) : [];
  function placedBy(position: number): Hit["placedBy"] {
    if (isNamed.has(position)) return "named";
    return answered.length > 0 && stepLeads.includes(position) ? "best_of_step" : undefined;
  }
  let lowestGap = 0;
  const hits = [...ordered].map((position, at): Hit => {
    const step = stepFor(position);
    if (!isNamed.has(position)) lowestGap = Math.min(lowestGap, gaps[position] ?? 0);
    return {
      tool: tools[position] as Tool,
      score: isNamed.has(position) ? 1 : fit * 2 ** (lowestGap / HALVING_GAP),
      leads: at === 0 || isNamed.has(position) || stepLeads.includes(position),
      step: step.text,
      signals: blendedSignals(position, step, { whole, steps, wholeWeight }),
      placedBy: placedBy(position),
    };
  });
  return {
    hits,
    named: [...new Set(input.named.flat())].map((position) => (tools[position] as Tool).id),
    confident: isNamed.size > 0 || (hits.length > 0 && fit >= CONFIDENT_FROM),
    ...(unmet.length > 0 && { unmet }),
  };
}
