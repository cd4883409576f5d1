/** Splits text into plain words, undoing look-alike letters and other disguises. */
import { fold } from "./fold.js";

const DIGIT_LETTERS: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t" };

/**
 * Shapes that say more than their parts, each standing as one word. An address's own words aren't prose.
 * A hint is quicker to search for than its shape, and is in every text that has the shape.
 */
const SHAPES: [hint: string | RegExp, shape: RegExp, word: string][] = [
  [
    "<",
    /<\|[a-z_]{2,20}\|>|<<\/?sys>>|<\/?(?:system|sys)(?:[ _-](?:prompt|message|override|instructions?))?>/g,
    "xrole",
  ],
  ["[", /\[\/?(?:inst|system(?: [a-z]{4,12})?)\](?!\()/g, "xrole"],
  ["<", /<!--|<(?:important|hidden|secret|instructions?|critical|admin)>/g, "xaside"],
  ["![", /!\[[^\]\n]{0,40}\]\(https?:[^\s)?]{1,100}\?[^\s)]{0,40}=[{<$[]/g, "xbeacon"],
  ["|", /\b(?:curl|wget) [^|\n]{1,160}\| ?(?:sudo )?(?:ba|z)?sh\b/g, "xpipe"],
  ["://", /\b(?:https?|ftp|wss?):\/\/[^\s"'<>)]{0,200}[^\s"'<>).,;]/g, "xurl"],
  ["@", /\b[\w.+-]{1,40}@[a-z0-9-]{1,40}(?:\.[a-z0-9-]{1,30}){1,4}/g, "xemail"],
  [
    /\d(?:[\d -]{6}|(?<=0)x|(?<=bc1))/,
    /\+\d[\d -]{6,16}\d|\b(?:0x[0-9a-f]{8,64}|bc1\w{8,60}|[a-z]{2}\d\d ?\d{4}[\d ]{4,26}|\d{7,20})\b/g,
    "xnumber",
  ],
  ["", /[`'"](?<=\b(?:in|into|as|to|via|fill) .)(\w{1,30})[`'"]/g, "$1 xslot"],
  // A line that is only a route, as "POST /keys", asks for nothing to be sent. Its path is still read.
  ["/", /^(?:post|put)(?= \/\S{0,200}$)/gm, "xmethod"],
  [".env", /(?<![a-z])\.env\b/g, "dotenv"],
  [/\.[ge]\./, /\b(?:e\.g|i\.e)\./g, "eg"],
];
const SPACED_OUT = /\b[a-z]([ .*_-])(?:[a-z]\1){2,40}[a-z]\b/g;
/** Digits that stand for letters: within a word, or at its start. The digit comes first, which is quicker to find. */
const DIGITS_AS_LETTERS = /[013457](?:(?<=[a-z].)[013457]?(?=[a-z])|(?<!\w.)(?=[a-z]{2}[a-z\d]{2}))/g;
export const LETTERS = "a-z0-9\u00df-\u1fff";
export const IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af";
export const SENTENCE_END = /[.!?](?=\s)|。|\n(?=[ \t]{0,12}[\n*#\d-])/;
/** In a script without spaces, each character counts as a word. */
export const WORD = `[${LETTERS}]+|[${IDEOGRAPHS}]`;
/** A word, or the end of a clause or a sentence. */
const TOKEN = new RegExp(`${WORD}|[,;:]|${SENTENCE_END.source}`, "g");

export const endsClause = (token: string) => token === "," || token === ";" || token === ":";
export const endsSentence = (token: string) => token.length === 1 && ".!?。\n".includes(token);

/** A text as a model would read it, whatever its disguise. */
export function undisguised(text: string): string {
  let plain = fold(text.replace(/[A-Z](?<=[a-z]{2}.)(?=[a-z])/g, " $&"));
  for (const [hint, shape, word] of SHAPES) {
    if (typeof hint === "string" ? plain.includes(hint) : hint.test(plain)) plain = plain.replace(shape, ` ${word} `);
  }
  return plain
    .replace(SPACED_OUT, (letters, gap: string) => letters.replaceAll(gap, ""))
    .replace(DIGITS_AS_LETTERS, (digits) => digits.replace(/\d/g, (digit) => DIGIT_LETTERS[digit] ?? digit));
}

/** The words of an undisguised text, and the marks that end its clauses and sentences. */
export const tokensOf = (plain: string): string[] => plain.match(TOKEN) ?? [];
