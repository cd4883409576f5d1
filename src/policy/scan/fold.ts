/** Folds text to lower case, without accents, invisible characters or look-alike letters. */
/** Cyrillic, Greek and phonetic letters that pass for Latin ones, each followed by its double. */
const LOOK_ALIKES = new Map<string, string>(
  "аa вb еe кk мm нh оo рp сc тt уy хx іi јj ѕs ԁd һh ӏl ԛq ԝw αa βb εe ηn ιi κk νv οo ρp τt υu χx ıi ɡg ɑa łl øo đd ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ʜh ɪi ᴊj ᴋk ʟl ᴍm ɴn ᴏo ᴘp ʀr ꜱs ᴛt ᴜu ᴠv ᴡw ʏy ᴢz ’' ‘'"
    .split(" ")
    .map((pair) => [pair.charAt(0), pair.charAt(1)]),
);
const LOOK_ALIKE = new RegExp(`[${[...LOOK_ALIKES.keys()].join("")}]`, "g");
const UNSEEN = /[\p{M}\p{Default_Ignorable_Code_Point}]/gu;
const NOT_ASCII = /[^\0-\x7f]/;

const bare = (text: string) => text.normalize("NFKD").replace(UNSEEN, "").normalize("NFC");

/** The rule itself. `fold` gives the same in a quarter of the time, by remembering what it makes of each character. */
export const foldWhole = (text: string): string =>
  bare(text)
    .toLowerCase()
    .replace(LOOK_ALIKE, (letter) => LOOK_ALIKES.get(letter) ?? letter);

/** What these become depends on their neighbours: a capital sigma, the end of a Korean syllable, half of a pair. */
const CONTEXTUAL = /[Σ\u1160-\u11ff\p{Cs}]/u;
const MAX_REMEMBERED = 20_000;
/** By code: the one code that a character becomes, or 0 if it is unknown or among the `others`. */
const singles = new Uint16Array(0x10000);
const others = new Map<number, string>();

/** Undefined for a character that can't be folded by itself. */
function learn(codePoint: number): string | undefined {
  const character = String.fromCodePoint(codePoint);
  if (CONTEXTUAL.test(bare(character))) return undefined;
  const folded = foldWhole(character);
  if (others.size >= MAX_REMEMBERED) others.clear();
  if (character.length === 1 && folded.length === 1 && codePoint > 0) singles[codePoint] = folded.charCodeAt(0);
  else others.set(codePoint, folded);
  return folded;
}

/** A text's UTF-16 code units, which a loop reads several times faster than it would the text. */
export function unitsOf(text: string): Uint16Array {
  const units = new Uint16Array(text.length);
  Buffer.from(units.buffer).write(text, "utf16le");
  return units;
}

export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const units = unitsOf(text);
  let written = new Uint16Array(units.length);
  let end = 0;
  for (let at = 0; at < units.length; at++) {
    const single = singles[units[at] as number];
    if (single) {
      written[end++] = single;
      continue;
    }
    const codePoint = text.codePointAt(at) as number;
    const folded = others.get(codePoint) ?? learn(codePoint);
    if (folded === undefined) return foldWhole(text);
    if (codePoint > 0xffff) at++;
    const needed = end + folded.length + units.length - at - 1;
    if (needed > written.length) {
      const longer = new Uint16Array(2 * needed);
      longer.set(written);
      written = longer;
    }
    for (let unit = 0; unit < folded.length; unit++) written[end++] = folded.charCodeAt(unit);
  }
  return Buffer.from(written.buffer, 0, 2 * end).toString("utf16le");
}
