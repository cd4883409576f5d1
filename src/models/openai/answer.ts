import { isJsonObject } from "../../lib/json/values.js";
import { unitVector } from "../unit-vector.js";

/** The vectors in the inputs' order. One bad vector fails them all, as it casts doubt on the rest. */
export function readVectors(answer: string, count: number, dimensions: number | undefined): Float32Array[] {
  const entries = entriesOf(answer);
  if (entries.length !== count) throw new Error(`it gave ${entries.length} vectors for ${count} texts`);
  const byIndex = new Map(
    entries.filter(isJsonObject).map((entry, position) => [entry.index ?? position, entry.embedding]),
  );
  let expected = dimensions;
  return entries.map((_, index) => {
    const values = byIndex.get(index);
    if (!Array.isArray(values)) throw new Error(`it gave no vector with the index ${index}`);
    const vector = values.every(Number.isFinite) ? unitVector(values) : undefined;
    if (!vector) throw new Error("it gave a vector of zeros, or one that is not finite");
    expected ??= vector.length;
    if (vector.length !== expected) throw new Error(`it gave ${vector.length} dimensions in place of ${expected}`);
    return vector;
  });
}

function entriesOf(answer: string): unknown[] {
  try {
    const { data } = JSON.parse(answer);
    if (Array.isArray(data)) return data;
  } catch {
    // The parser's message would quote the answer.
  }
  throw new Error('its answer is not JSON with a "data" list');
}
