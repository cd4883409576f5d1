/** Spells out the vocabulary's patterns, as a list of phrases or as a tree of their words. */
import { fold } from "./fold.js";
import { TRANSLATIONS } from "./translations.js";
import { type Term, VOCABULARY } from "./vocabulary.js";
import { tokensOf, WORD } from "./words.js";

const patternsOf = (term: Term) => fold(`${VOCABULARY[term]},${TRANSLATIONS[term] ?? ""}`).split(/,\s*/);

/** Spells out a pattern's first choice: "(a|b) c(|s)" gives "a c(|s)" and "b c(|s)". */
function choose(pattern: string): string[] {
  const [open, close] = [pattern.indexOf("("), pattern.indexOf(")")];
  const choices = pattern.slice(open + 1, close).split("|");
  return choices.map((choice) => pattern.slice(0, open) + choice + pattern.slice(close + 1));
}

function expand(pattern: string, phrases: string[][]): void {
  if (pattern.includes("(")) for (const chosen of choose(pattern)) expand(chosen, phrases);
  else phrases.push(tokensOf(pattern));
}

/** The words of each phrase of a term. */
export function phrasesOf(term: Term): string[][] {
  const phrases: string[][] = [];
  for (const pattern of patternsOf(term)) expand(pattern, phrases);
  return phrases;
}

const WORD_OR_CHOICE = new RegExp(`${WORD}|\\(`);

/** The phrases that start with the same words. There are tens of thousands, so a branch grows only once a text reaches it. */
export class Branch {
  /** What is left of each pattern after those words. */
  #patterns: [Term, string][] | undefined = [];
  readonly #terms: Term[] = [];
  #next: Map<string, Branch> | undefined;

  static root(): Branch {
    const root = new Branch();
    for (const term of Object.keys(VOCABULARY) as Term[])
      for (const pattern of patternsOf(term)) root.#patterns?.push([term, pattern]);
    root.#grow();
    return root;
  }

  /** Those that have these words as a whole phrase. */
  get terms(): readonly Term[] {
    return this.#terms;
  }

  after(word: string): Branch | undefined {
    const branch = this.#next?.get(word);
    if (branch) branch.#grow();
    return branch;
  }

  #grow(): void {
    if (!this.#patterns) return;
    for (const [term, pattern] of this.#patterns) this.#add(term, pattern);
    this.#patterns = undefined;
  }

  #add(term: Term, pattern: string): void {
    const found = WORD_OR_CHOICE.exec(pattern);
    if (!found) {
      if (!this.#terms.includes(term)) this.#terms.push(term);
      return;
    }
    const [word] = found;
    const rest = pattern.slice(found.index + word.length);
    if (word === "(" || rest.startsWith("(")) {
      for (const chosen of choose(pattern)) this.#add(term, chosen);
      return;
    }
    this.#next ??= new Map();
    const branch = this.#next.get(word) ?? new Branch();
    this.#next.set(word, branch);
    branch.#patterns?.push([term, rest]);
  }
}
