import { GatewayError } from "../../lib/errors.js";
import { unitVector } from "../../models/unit-vector.js";
import type { Passage } from "./passages.js";

type Embed = (texts: string[]) => Promise<Float32Array[]>;

function unusable(fault: string): GatewayError {
  return new GatewayError("model_unavailable", `The embedding model returned ${fault}.`, {
    hint: "Check that the configured model is an embedding model, and the one that made the stored vectors.",
  });
}

export function checkDimension(vector: ArrayLike<number>, expected: number | undefined): void {
  if (expected !== undefined && vector.length !== expected) {
    throw unusable(`a vector of ${vector.length} dimensions where the others have ${expected}`);
  }
}

function blend(passages: readonly Passage[], vectors: ReadonlyMap<string, Float32Array | undefined>): Float32Array {
  let sum: Float32Array | undefined;
  for (const { text, weight } of passages) {
    const vector = vectors.get(text);
    if (!vector) throw unusable("too few vectors");
    checkDimension(vector, sum?.length);
    sum ??= new Float32Array(vector.length);
    for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] ?? 0) + weight * (vector[at] ?? 0);
  }
  const unit = sum && unitVector(sum);
  if (!unit) throw unusable("a vector of zeros or of non-numbers");
  return unit;
}

/** One unit-length vector for each group of passages. A text that repeats is embedded once. */
export async function embedBlends(groups: readonly Passage[][], embed: Embed): Promise<Float32Array[]> {
  const texts = [...new Set(groups.flatMap((group) => group.map(({ text }) => text)))];
  const vectors = await embed(texts);
  const byText = new Map(texts.map((text, at) => [text, vectors[at]]));
  return groups.map((group) => blend(group, byText));
}
