/**
 * The query adapter: a small linear model, fitted in training/adapter, that moves a query towards the wording of tool
 * documentation.
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { unitVector } from "../../models/embedder.js";
import { type Quantised, VectorTable } from "./table.js";

/** The size of the default model's vectors. */
export const DIMENSION = 384;

/** One output of a linear model. */
export interface Row<Weights = Float32Array> {
  weights: Weights;
  bias: number;
}

export interface AdapterData<Weights = Float32Array> {
  /** What to add to a query's vector: a row for each dimension. */
  shift: Row<Weights>[];
  /** For each term of documentation, the log-odds that the query calls for it. */
  terms: Map<string, Row<Weights>>;
}

/** A row is its scale and its bias, as little-endian floats, and then a signed byte for each weight. */
export const HEAD_BYTES = 8;
export const ROW_BYTES = HEAD_BYTES + DIMENSION;

function decodeRow(file: Buffer, start: number): Row<Quantised> {
  const bytes = new Int8Array(file.buffer, file.byteOffset + start + HEAD_BYTES, DIMENSION);
  return { weights: { bytes, scale: file.readFloatLE(start) }, bias: file.readFloatLE(start + 4) };
}

/** The file holds a line of terms, then the rows of the shift, then a row for each term. */
function decodeAdapter(file: Buffer): AdapterData<Quantised> {
  const lineEnd = file.indexOf("\n");
  const row = (at: number) => decodeRow(file, lineEnd + 1 + at * ROW_BYTES);
  const terms = file.toString("utf8", 0, lineEnd).split(" ");
  return {
    shift: Array.from({ length: DIMENSION }, (_, at) => row(at)),
    terms: new Map(terms.map((term, at) => [term, row(DIMENSION + at)])),
  };
}

/** Terms that are less likely than this are dropped: log-odds of about one in fifty. */
const LEAST_LIKELY = -3.9;

/** Multiplies a vector by the rows and adds their biases. A vector table is used for its fast products. */
export function linearModel(rows: readonly Row<Float32Array | Quantised>[]): (input: Float32Array) => Float32Array {
  const table = new VectorTable();
  for (const [at, { weights }] of rows.entries()) table.set(String(at), weights);
  const order = Int32Array.from(rows.keys());
  const biases = Float32Array.from(rows, ({ bias }) => bias);
  return (input) => {
    const outputs = table.cosines(input, order);
    for (let at = 0; at < outputs.length; at++) outputs[at] = (outputs[at] ?? 0) + (biases[at] ?? 0);
    return outputs;
  };
}

/** It was fitted on the default model's vectors, and works with no others. */
export class QueryAdapter {
  readonly #shift: (vector: Float32Array) => Float32Array;
  readonly #logOdds: (vector: Float32Array) => Float32Array;
  readonly #terms: string[];

  constructor({ shift, terms }: AdapterData<Float32Array | Quantised>) {
    this.#shift = linearModel(shift);
    this.#logOdds = linearModel([...terms.values()]);
    this.#terms = [...terms.keys()];
  }

  adapt(vector: Float32Array): Float32Array {
    const shifted = this.#shift(vector);
    for (let at = 0; at < shifted.length; at++) shifted[at] = (shifted[at] ?? 0) + (vector[at] ?? 0);
    return unitVector(shifted) ?? vector;
  }

  /** The terms that the right tool's documentation may well use, with the probability of each. */
  likelyTerms(vector: Float32Array): Map<string, number> {
    const likely = new Map<string, number>();
    const all = this.#logOdds(vector);
    for (let at = 0; at < all.length; at++) {
      const logOdds = all[at] as number;
      if (logOdds > LEAST_LIKELY) likely.set(this.#terms[at] as string, 1 / (1 + Math.exp(-logOdds)));
    }
    return likely;
  }
}

let shipped: QueryAdapter | undefined;

export function shippedAdapter(): QueryAdapter {
  shipped ??= new QueryAdapter(
    decodeAdapter(readFileSync(createRequire(import.meta.url).resolve("#assets/query-adapter.bin"))),
  );
  return shipped;
}
