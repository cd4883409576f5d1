/** Indexes one tenant's lessons by word and by vector, and turns them into boosts for a query. */
import { DAY_MS, decayFactor, type Lesson, type OutcomeCounts } from "../../domain/lesson.js";
import { addToGroup } from "../../lib/collections.js";
import type { Learned, StoredLesson } from "../../store/learning.js";
import type { QueryText } from "../ranking/types.js";
import { toTerms } from "../text/terms.js";
import { VectorTable } from "../vector/table.js";

/** A few texts say little about which words are rare, so rarity is judged as if there were this many more. */
const PRIOR_TEXTS = 20;

/** How alike a text is to each of a changing set, by the words that they share. Texts go by slot, a small number. */
class WordIndex {
  readonly #slotsByTerm = new Map<string, number[]>();
  readonly #termsBySlot = new Map<number, string[]>();
  /** By slot. Stale once the set has changed, since rarity changes with it. */
  #lengths: Float32Array | undefined;

  add(slot: number, text: string): void {
    const terms = [...new Set(toTerms(text))];
    this.#termsBySlot.set(slot, terms);
    for (const term of terms) addToGroup(this.#slotsByTerm, term, slot);
    this.#lengths = undefined;
  }

  remove(slot: number): void {
    for (const term of this.#termsBySlot.get(slot) ?? []) {
      const rest = this.#slotsByTerm.get(term)?.filter((other) => other !== slot) ?? [];
      if (rest.length > 0) this.#slotsByTerm.set(term, rest);
      else this.#slotsByTerm.delete(term);
    }
    this.#termsBySlot.delete(slot);
    this.#lengths = undefined;
  }

  /** Computes each text's length ahead of the next search, which would otherwise have to. */
  measure(slots: number): Float32Array {
    if (this.#lengths) return this.#lengths;
    const squares = new Float32Array(slots);
    for (const holders of this.#slotsByTerm.values()) this.#addWeight(holders, squares);
    this.#lengths = squares.map(Math.sqrt);
    return this.#lengths;
  }

  /** By slot, from 0 to 1: the cosine of the two texts' words, weighted by rarity. */
  likeness(text: string, slots: number): Float32Array {
    const lengths = this.measure(slots);
    const shared = new Float32Array(slots);
    let squares = 0;
    for (const term of new Set(toTerms(text))) squares += this.#addWeight(this.#slotsByTerm.get(term) ?? [], shared);
    const length = Math.sqrt(squares);
    for (let slot = 0; slot < slots; slot++) {
      const sum = shared[slot] ?? 0;
      if (sum > 0) shared[slot] = sum / (length * (lengths[slot] ?? 1));
    }
    return shared;
  }

  /** Adds a word's squared rarity to the sum of each text that holds it, and gives it. */
  #addWeight(holders: readonly number[], sums: Float32Array): number {
    const weight = Math.log((this.#termsBySlot.size + PRIOR_TEXTS) / Math.max(1, holders.length)) ** 2;
    for (const slot of holders) sums[slot] = (sums[slot] ?? 0) + weight;
    return weight;
  }
}

/** The most that lessons can add to a score, and the votes that earn half of it. */
const MAX_BOOST = 6;
const HALF_VOTES = 1;
/** A smaller boost is dropped: it would only shuffle near ties, and make a match of a tool that isn't one. */
const MIN_BOOST = 0.15;
const UNRELATED = 0.15;
/** A lesson's vote for its exact wording. The vote falls away by this power of the likeness. */
const REPEAT = { vote: 0.25, power: 8 };
/** Scores spread less widely without vectors, so a resemblance must count for less. */
const KEYWORD_GENERALISATION = 0.4;
const PRIOR_TOOLS = 10;
/** Models differ in the cosine that they give unrelated texts. It is estimated from the lessons, starting from these. */
const USUAL_COSINE = { defaultModel: 0.1, other: 0.7 };
const PRIOR_LESSONS = 20;

export interface LessonSettings {
  halfLifeDays: number;
  retentionDays: number;
  isDefaultModel: boolean;
}

/**
 * How much a lesson counts for wordings that only resemble it, from 0 to 1. While most lessons are about different
 * tools, a similar search probably wants a sibling of the lesson's tool. Once many are about the same tools, it
 * probably wants that very tool.
 */
function generalisation(slots: readonly (Lesson | undefined)[]): number {
  const taught = slots.flatMap((lesson) => (lesson && lesson.weight > 0 ? lesson.toolId : []));
  return (1 - (new Set(taught).size + PRIOR_TOOLS) / (taught.length + PRIOR_TOOLS)) ** 2;
}

/** A copy in memory of what the store holds. Each lesson has a slot, which is its number in both indexes. */
export class LessonIndex {
  readonly #settings: LessonSettings;
  readonly #slots: (Lesson | undefined)[] = [];
  readonly #words = new WordIndex();
  readonly #vectors = new VectorTable();
  /** Each slot's row among the vectors, or -1. */
  #rows = new Int32Array();
  readonly #tallies = new Map<string, OutcomeCounts>();
  #generalisation = 0;

  constructor(settings: LessonSettings) {
    this.#settings = settings;
  }

  /** Takes what the store now holds for one tool, or for all. */
  replace({ lessons, tallies }: Learned, toolId?: string): void {
    const lessonKey = (lesson: Lesson) => `${lesson.toolId} ${lesson.fingerprint}`;
    const fresh = new Map(lessons.map((lesson) => [lessonKey(lesson), lesson]));
    const free: number[] = [];
    this.#slots.forEach((current, slot) => {
      if (current && toolId !== undefined && current.toolId !== toolId) return;
      const update = current && fresh.get(lessonKey(current));
      if (update) fresh.delete(lessonKey(update));
      else free.push(slot);
      if (current && !update) this.#words.remove(slot);
      this.#put(slot, update);
    });
    for (const lesson of fresh.values()) {
      const slot = free.pop() ?? this.#slots.length;
      this.#words.add(slot, lesson.wording);
      this.#put(slot, lesson);
    }
    this.#vectors.keepOnly(new Set(this.#slots.map((lesson) => lesson?.fingerprint)));
    this.#words.measure(this.#slots.length);
    this.#findRows();
    this.#generalisation = generalisation(this.#slots);

    if (toolId === undefined) this.#tallies.clear();
    else this.#tallies.delete(toolId);
    for (const tally of tallies) this.#tallies.set(tally.toolId, tally);
  }

  unembedded(): Lesson[] {
    return this.#slots.filter((lesson, slot): lesson is Lesson => lesson !== undefined && this.#rows[slot] === -1);
  }

  addVectors(lessons: readonly Required<StoredLesson>[]): void {
    for (const { fingerprint, vector } of lessons) this.#vectors.set(fingerprint, vector);
    this.#findRows();
  }

  /** A tool's successes and failures, faded by their age. */
  tally(toolId: string): Pick<OutcomeCounts, "successes" | "failures"> | undefined {
    const tally = this.#tallies.get(toolId);
    if (!tally) return undefined;
    const kept = decayFactor(tally.at, this.#settings.halfLifeDays);
    return { successes: kept * tally.successes, failures: kept * tally.failures };
  }

  /** Each lesson votes for its tool, by its weight and its likeness to the text. */
  boosts({ text, vector }: QueryText): Map<string, number> {
    const boosts = new Map<string, number>();
    const slots = this.#slots;
    if (slots.length === 0) return boosts;
    const { halfLifeDays, retentionDays } = this.#settings;
    const now = Date.now();
    const words = this.#words.likeness(text, slots.length);
    const cosines =
      vector && vector.length === this.#vectors.dimension ? this.#vectors.cosines(vector, this.#rows) : undefined;
    const usual = cosines ? this.#usualCosine(cosines) : 0;
    const generalises = this.#generalisation * (vector ? 1 : KEYWORD_GENERALISATION);

    for (let slot = 0; slot < slots.length; slot++) {
      const inWords = words[slot] ?? 0;
      const cosine = cosines?.[slot] ?? Number.NaN;
      const likeness = Number.isNaN(cosine) ? inWords : (inWords + (cosine - usual) / (1 - usual)) / 2;
      const lesson = likeness > UNRELATED ? slots[slot] : undefined;
      if (!lesson || now - lesson.at >= retentionDays * DAY_MS) continue;
      const closeness = Math.min(1, (likeness - UNRELATED) / (1 - UNRELATED));
      const weight = lesson.weight * decayFactor(lesson.at, halfLifeDays, now);
      // Repeating a wording says more about that wording, but nothing more about those that resemble it.
      const vote =
        REPEAT.vote * closeness ** REPEAT.power * weight + generalises * closeness * Math.max(-1, Math.min(1, weight));
      boosts.set(lesson.toolId, (boosts.get(lesson.toolId) ?? 0) + vote);
    }
    for (const [toolId, votes] of boosts) {
      const boost = (MAX_BOOST * votes) / (Math.abs(votes) + HALF_VOTES);
      if (Math.abs(boost) >= MIN_BOOST) boosts.set(toolId, boost);
      else boosts.delete(toolId);
    }
    return boosts;
  }

  #usualCosine(cosines: Float32Array): number {
    let count = PRIOR_LESSONS;
    let sum = count * (this.#settings.isDefaultModel ? USUAL_COSINE.defaultModel : USUAL_COSINE.other);
    for (const cosine of cosines) {
      if (Number.isNaN(cosine)) continue;
      sum += cosine;
      count++;
    }
    return sum / count;
  }

  #put(slot: number, stored: StoredLesson | undefined): void {
    this.#slots[slot] = undefined;
    if (!stored) return;
    const { vector, ...lesson } = stored;
    this.#slots[slot] = lesson;
    const fits = vector && vector.length === (this.#vectors.dimension ?? vector.length);
    if (fits && !this.#vectors.has(lesson.fingerprint)) this.#vectors.set(lesson.fingerprint, vector);
  }

  #findRows(): void {
    this.#rows = Int32Array.from(this.#slots, (lesson) => (lesson ? this.#vectors.rowOf(lesson.fingerprint) : -1));
  }
}
