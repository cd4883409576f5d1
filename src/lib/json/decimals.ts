/** Recognises the decimals that a JSON encoder wrote from doubles, in a tenth of the time that parsing and writing one takes. */

const [POINT, ZERO] = [46, 48];
/** Each is exact as a double. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const LOW_DIGITS = 8;
/** Far more than the rounding errors below, in units of the last digit. */
const MARGIN = 1e-6;
const bits = new DataView(new ArrayBuffer(8));

/** The upper half of a double's bits, so that products of halves are exact (Veltkamp's split). */
function upperHalf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}

/** What `a * b` loses to rounding (Dekker's product). */
function productError(a: number, b: number): number {
  const a1 = upperHalf(a);
  const b1 = upperHalf(b);
  return a1 * b1 - a * b + a1 * (b - b1) + (a - a1) * b1 + (a - a1) * (b - b1);
}

/** The distance between the doubles around a positive one. NaN near a power of two, where it changes. */
function spacingAt(value: number): number {
  bits.setFloat64(0, value);
  const upper = bits.getUint32(0);
  if (((upper + 1) & 0xfffff) <= 1) return Number.NaN;
  bits.setUint32(0, upper & 0x7ff00000);
  bits.setUint32(4, 0);
  return bits.getFloat64(0) * Number.EPSILON;
}

/**
 * True only if this part of the text is a decimal, with no sign or exponent, whose double is written with the same
 * digits. That holds if no other decimal of its length is nearer to the double, and no shorter one reads as it. False
 * says nothing.
 */
export function survivesAsDouble(text: string, start: number, end: number): boolean {
  let high = 0;
  let low = 0;
  let point = 0;
  const lowStart = end - LOW_DIGITS;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit === POINT - ZERO && point === 0 && at < lowStart) point = at;
    else if (digit < 0 || digit > 9) return false;
    else if (at < lowStart) high = high * 10 + digit;
    else low = low * 10 + digit;
  }
  const scale = POWERS_OF_TEN[end - point - 1];
  if (point === 0 || scale === undefined || high >= 1e9) return false;

  // Distances are in units of the last digit. With its 17 digits at most, the decimal is `high * 1e8 + low` of those.
  const near = (high * 1e8 + low) / scale;
  const spacing = spacingAt(near) * scale;
  const aboveNear = high * 1e8 - near * scale + low - productError(near, scale);
  const aboveDouble = aboveNear - Math.round(aboveNear / spacing) * spacing;
  const last = low % 10;
  const toShorter = Math.min(last - aboveDouble, 10 - last + aboveDouble);
  return Math.abs(aboveDouble) < Math.min(0.5, spacing / 2) - MARGIN && toShorter > spacing / 2 + MARGIN;
}
