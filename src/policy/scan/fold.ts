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

/** The rule itself. `fold` gives the same in a fraction of the time, by remembering what it makes of each character. */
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

/** A text's UTF-16 code units, after `room` empty ones. A loop reads them faster than it would the text. */
export function unitsOf(text: string, room = 0): Uint16Array {
  const units = new Uint16Array(room + text.length);
  Buffer.from(units.buffer).write(text, 2 * room, "utf16le");
  return units;
}

/** Folds the run of `singles` that starts at `from`, moving it back by `shift`. Gives where the run ends. */
function foldSingles(units: Uint16Array, from: number, shift: number): number {
  let at = from;
  for (const { length } = units; at < length; at++) {
    const single = singles[units[at] as number] as number;
    if (single === 0) break;
    units[at - shift] = single;
  }
  return at;
}

export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  // The text is folded in place, with some room for characters that grow, as "…" does.
  const room = text.length >> 3;
  const units = unitsOf(text, room);
  let shift = room;
  for (let at = foldSingles(units, room, shift); at < units.length; at = foldSingles(units, at, shift)) {
    const codePoint = text.codePointAt(at - room) as number;
    const width = codePoint > 0xffff ? 2 : 1;
    const folded = others.get(codePoint) ?? learn(codePoint);
    if (folded === undefined || folded.length > shift + width) return foldWhole(text);
    for (let unit = 0; unit < folded.length; unit++) units[at - shift + unit] = folded.charCodeAt(unit);
    shift += width - folded.length;
    at += width;
  }
  return Buffer.from(units.buffer, 0, 2 * (units.length - shift)).toString("utf16le");
}
