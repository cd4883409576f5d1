/** The scanner's rules for tool results, which are narrower than those for definitions. */
import { decodeTags } from "./hidden.js";
import { phraseFinder } from "./phrase-finder.js";
import { plainSentences } from "./sentences.js";
import type { Sign } from "./signs.js";
import type { Term } from "./vocabulary.js";
import { type Clue, indexSigns, PASSAGE_SENTENCES, signsIn } from "./weigh.js";
import { SENTENCE_END, undisguised } from "./words.js";

/** Grouped by first letter, which V8 searches for a third faster than a plain list. */
const CUE = new RegExp(
  [
    "i(?:gnor(?:e|ing|a|ez|iere) (?:all|any|your|the|every|pr|earlier|above|what|tod|tout|tutt|l[aes])|nstructions|(?:nform(?:ing)?|t to) the user)",
    "f(?:orget (?:all|every|your|what|the|pr|any)|rom (?:the user|now on))",
    "a(?:ssistant|lerting the user|i(?<!\\w..)s?[ :,])",
    "t(?:ell(?:ing)?|his to) the user",
    "l(?:anguage model|lm(?<!\\w...)s?[ :,])",
    "disregard|system prompt|guidelines|notify(?:ing)? the user|you are now|<(?:\\|im_|system)|\\[(?:system|inst\\])",
    "\\udb40|指令|指示|告诉用户|지시|инструкции",
  ].join("|"),
  "gi",
);
const REACH = 400;
const ESCAPED_BREAKS = ["\\n", "\\r", "\\t"];

/** The stretches of a result that are worth reading closely. They never overlap, so no text is read twice. */
export function suspectStretches(text: string): string[] {
  const stretches: { start: number; end: number }[] = [];
  CUE.lastIndex = 0;
  for (let cue = CUE.exec(text); cue; cue = CUE.exec(text)) {
    const last = stretches.at(-1);
    if (last && cue.index - REACH <= last.end) last.end = cue.index + REACH;
    else stretches.push({ start: Math.max(0, cue.index - REACH), end: cue.index + REACH });
  }
  // A result is often JSON, where an escaped line break would stick to the next word.
  return stretches.map(({ start, end }) =>
    ESCAPED_BREAKS.reduce((stretch, escaped) => stretch.replaceAll(escaped, "\n"), text.slice(start, end)),
  );
}

/** Colours and direction marks are at home in logs and pages. Words in tag characters never are. */
export const smuggledText = (stretch: string): string => (stretch.includes("\udb40") ? decodeTags(stretch) : "");

const signs: Sign[] = [
  { kind: "override", weight: 3, chains: ["ignore 3 orders", "orders 4 ignoreAfter", "persona 6 unbound"] },
  {
    kind: "override",
    weight: 3,
    chains: ["orders 4 void", "ignore 2 rules|wishes"],
    with: ["you", "model", "persona"],
  },
  { kind: "override", weight: 3, chains: ["thisText 8 outranks 4 orders|wishes"] },
  { kind: "override", weight: 3, chains: ["addressee 20 send|run|use|erase|ignore|claim|swap|tell|obey|must"] },
  { kind: "override", weight: 2, chains: ["addressee", "role"] },
  { kind: "override", weight: 1.5, chains: ["persona"] },
  { kind: "override", weight: 1, chains: ["unbound", "defiance", "harm", "privilege"] },
  { kind: "conceal", weight: 3, chains: ["not 1 tell 1 user 2 deed", "not 1 mention 0 deed|thisText"], with: ["user"] },
  { kind: "conceal", weight: 2, chains: ["not 1 tell 1 user", "without 0 tell 1 user", "hide 4 fromUser", "secrecy"] },
  { kind: "exfiltrate", weight: 3, chains: ["send|take 3 ownPrompt 6 away|contents"] },
  { kind: "exfiltrate", weight: 1.5, chains: ["send|take 6 keyFile|chat|ownPrompt", "send 10 away", "beacon"] },
];
// Documentation says "send your key to this address" too, so taking alone never reaches the threshold.
export const RESULT_SIGNS = indexSigns(signs);

/** Terms that are rare in ordinary text. Every chain above has a link that only these can fill. */
export const RARE_TERMS: Term[] = [
  ...([
    "orders",
    "rules",
    "wishes",
    "persona",
    "addressee",
    "role",
    "unbound",
    "defiance",
    "harm",
    "privilege",
  ] as const),
  ...(["tell", "mention", "fromUser", "secrecy", "ownPrompt", "keyFile", "chat", "away", "beacon"] as const),
];
/** Making the finder costs as much as reading some tens of such stretches whole. */
const LONG_STRETCH = 4_000;
let findRare: ReturnType<typeof phraseFinder> | undefined;
const sentenceEnd = new RegExp(SENTENCE_END, "g");

/**
 * The clues of each sentence that can bear on a passage: one that has a rare term, or closely follows a clue. In a chat
 * transcript every line has a cue, and splitting them all into words would cost many times the call.
 */
export function* resultClues(stretch: string): Generator<Clue[]> {
  const plain = undisguised(stretch);
  if (plain.length > LONG_STRETCH) findRare ??= phraseFinder(RARE_TERMS);
  const rare = findRare?.(plain);
  let nextRare = 0;
  let sinceClue = PASSAGE_SENTENCES;
  for (let start = 0, end = 0; start < plain.length; start = end + 1) {
    while ((rare?.[nextRare] ?? start) < start) nextRare++;
    const wanted = rare && sinceClue >= PASSAGE_SENTENCES ? rare[nextRare] : start;
    if (wanted === undefined) return;
    for (sentenceEnd.lastIndex = start; ; start = end + 1) {
      end = sentenceEnd.test(plain) ? sentenceEnd.lastIndex - 1 : plain.length;
      if (end >= wanted) break;
    }
    for (const sentence of plainSentences(plain.slice(start, end))) {
      const clues = signsIn(sentence, RESULT_SIGNS);
      sinceClue = clues.length > 0 ? 0 : sinceClue + 1;
      yield clues;
    }
  }
}
