/** The state of one validation: the problems found, and the work that is left in its budget. */
import type { JsonObject } from "../../json/values.js";
import { LIMITS } from "../../limits.js";
import type { Match } from "./patterns.js";

export interface FieldProblem {
  /** A path such as `edits[0].oldText`; empty for the arguments as a whole. */
  field: string;
  problem: string;
}

/** What is known of a tool's schema as a whole. */
export interface SchemaDocument {
  /** 4, 6 or 7; 2019 or 2020; undefined when it names none. */
  draft: number | undefined;
  targetOf(holder: JsonObject): unknown;
  match?: Match;
}

export type Check = (schema: unknown, value: unknown, run: Validation) => void;

const MAX_PROBLEMS = 20;
const MAX_PROBLEM_LENGTH = 1_000;
const MAX_NAME_LENGTH = 200;

/**
 * A keyword that can't be checked passes, and is marked as unchecked. So a subschema fits, fails, or is unknown, and
 * `not`, `oneOf` and `if` never turn a skipped keyword into a refusal.
 */
export class Validation {
  readonly problems: FieldProblem[] = [];
  depth = 0;
  /** The schemas that have been entered for the current value, outermost first. */
  enclosing: JsonObject[] = [];
  readonly #path: (string | number)[] = [];
  #unchecked = 0;
  /** The number of problems found before the current trial, which don't count against its limit. */
  #earlierProblems = 0;
  #steps: number = LIMITS.validationSteps;

  constructor(
    readonly document: SchemaDocument,
    readonly check: Check,
  ) {}

  /** Whether the schema names draft-07 or an earlier one. */
  get isDraft7OrOlder(): boolean {
    return (this.document.draft ?? 2020) <= 7;
  }

  get full(): boolean {
    return this.problems.length >= MAX_PROBLEMS + this.#earlierProblems;
  }

  markUnchecked(): void {
    this.#unchecked++;
  }

  /** Takes this many steps from the budget, and says whether they were there. */
  readonly spend = (steps: number): boolean => {
    const granted = steps <= this.#steps;
    if (granted) this.#steps -= steps;
    else this.markUnchecked();
    return granted;
  };

  /** Takes steps from the budget afterwards, for work whose size is known only once it is done. */
  charge(steps: number): void {
    this.#steps -= steps;
  }

  fail(problem: string, child?: string): void {
    if (this.full) return;
    this.problems.push({ field: this.#fieldOf(child), problem });
  }

  /** Says what each alternative wanted, so that the caller isn't told to satisfy them all. */
  failAlternatives(alternatives: FieldProblem[][]): void {
    const here = this.#fieldOf();
    // An alternative that fails further in has the right shape, and is most likely the one that was meant.
    const near = alternatives.filter((problems) => problems.every(({ field }) => field !== here));
    if (near.length === 1) {
      for (const problem of near.flat()) if (!this.full) this.problems.push(problem);
      return;
    }
    const wants = (near.length > 0 ? near : alternatives)
      .slice(0, MAX_PROBLEMS)
      .map((problems) => problems.map(({ field, problem }) => (field === here ? problem : `${field} ${problem}`)));
    const text = [...new Set(wants.map((parts) => parts.join(" and ")))].join(", or ");
    this.fail((near.length > 0 ? `must fit an alternative: ${text}` : text).slice(0, MAX_PROBLEM_LENGTH));
  }

  descend(step: string | number, schema: unknown, value: unknown): void {
    const { enclosing } = this;
    this.#path.push(step);
    this.enclosing = [];
    this.check(schema, value, this);
    this.enclosing = enclosing;
    this.#path.pop();
  }

  /** Checks without reporting. `fits` is undefined when nothing failed but something was skipped. */
  trial(schema: unknown, value: unknown): { fits: boolean | undefined; problems: FieldProblem[] } {
    const [unchecked, earlierProblems] = [this.#unchecked, this.#earlierProblems];
    const before = this.problems.length;
    this.#earlierProblems = before;
    this.check(schema, value, this);
    const problems = this.problems.splice(before);
    const fits = problems.length > 0 ? false : this.#unchecked === unchecked || undefined;
    this.#earlierProblems = earlierProblems;
    this.#unchecked = fits === undefined ? this.#unchecked : unchecked;
    return { fits, problems };
  }

  matches(pattern: unknown, text: string): boolean | undefined {
    const found = typeof pattern === "string" ? this.document.match?.(pattern, text, this.spend) : undefined;
    if (found === undefined) this.markUnchecked();
    return found;
  }

  #fieldOf(child?: string): string {
    const steps = child === undefined ? this.#path : [...this.#path, child];
    this.charge(steps.length + 2);
    return steps
      .map((step, at) =>
        typeof step === "number" ? `[${step}]` : (at > 0 ? "." : "") + step.slice(0, MAX_NAME_LENGTH),
      )
      .join("");
  }
}
