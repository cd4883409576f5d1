import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { unitVector } from "../../models/embedder.js";
import { type Quantised, VectorTable } from "./table.js";

/** The default model's. */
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
const HEAD_BYTES = 8;
const ROW_BYTES = HEAD_BYTES + DIMENSION;
const INT8_MAX = 127;

function encodeRow({ weights, bias }: Row): Buffer {
  const bytes = Buffer.alloc(ROW_BYTES);
  const scale = Math.max(...weights.map(Math.abs)) / INT8_MAX;
  bytes.writeFloatLE(scale, 0);
  bytes.writeFloatLE(bias, 4);
  for (const [at, weight] of weights.entries()) bytes.writeInt8(Math.round(weight / scale), HEAD_BYTES + at);
  return bytes;
}

function decodeRow(file: Buffer, start: number): Row<Quantised> {
  const bytes = new Int8Array(file.buffer, file.byteOffset + start + HEAD_BYTES, DIMENSION);
  return { weights: { bytes, scale: file.readFloatLE(start) }, bias: file.readFloatLE(start + 4) };
}

/** A line of terms, then the rows of the shift, then a row for each term. */
export function encodeAdapter({ shift, terms }: AdapterData): Buffer {
  const rows = [...shift, ...terms.values()].map(encodeRow);
  return Buffer.concat([Buffer.from(`${[...terms.keys()].join(" ")}\n`), ...rows]);
}

export function decodeAdapter(file: Buffer): AdapterData<Quantised> {
  const lineEnd = file.indexOf("\n");
  const row = (at: number) => decodeRow(file, lineEnd + 1 + at * ROW_BYTES);
  const terms = file.toString("utf8", 0, lineEnd).split(" ");
  return {
    shift: Array.from({ length: DIMENSION }, (_, at) => row(at)),
    terms: new Map(terms.map((term, at) => [term, row(DIMENSION + at)])),
  };
}

/** Log-odds of about one in fifty. */
const LEAST_LIKELY = -3.9;

/** The rows go into a vector table for the sake of its fast products. */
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

/** Carries a request from people's words towards those of documentation. It knows only the default model's vectors. */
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
