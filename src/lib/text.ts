/** Controls, marks with no glyph, private and unassigned codes, and every kind of blank but the plain space. */
const HIDDEN = /[\p{C}\p{Default_Ignorable_Code_Point}\u2800]|[^\P{Z} ]/gu;

/** One line in which a reviewer sees all that a model would, and a terminal obeys nothing. */
export function spellOut(text: string): string {
  return text.replace(HIDDEN, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** The position itself, or the one before it if it is inside a character. */
export const atCharacter = (text: string, at: number): number =>
  (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
