/** A table of vectors in WebAssembly memory, which kernel.wat multiplies with a query. */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { checkDimension } from "./passages.js";

/** The kernel takes this many dimensions at a time, so rows are padded to a multiple of it. */
const LANES = 16;
const PAGE_BYTES = 65_536;
const INT8_MAX = 127;
const INT16_MAX = 32_767;
const INT32_MAX = 2 ** 31 - 1;

/** The exports of kernel.wat. */
interface Kernel {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  dots(queryEnd: number, row: number, rowsEnd: number, out: number): void;
}

// Node's types leave this global to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

let kernelModule: object | undefined;

function createKernel(): Kernel {
  kernelModule ??= new WebAssembly.Module(
    readFileSync(createRequire(import.meta.url).resolve("#dist/search/vector/kernel.wasm")),
  );
  return new WebAssembly.Instance(kernelModule).exports;
}

/** The kernel's memory, grown to at least this size. Growing keeps the contents and detaches earlier buffers. */
function reserve({ memory }: Kernel, bytes: number): ArrayBuffer {
  // Doubling keeps growth rare, and pages take no real memory until they are written.
  if (bytes > memory.buffer.byteLength) memory.grow(Math.ceil((2 * bytes - memory.buffer.byteLength) / PAGE_BYTES));
  return memory.buffer;
}

/** Rounds a vector to integers up to `limit`, and gives the factor that turns them back. */
function quantise(vector: Float32Array, into: Int8Array | Int16Array, limit: number): number {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) largest = Math.max(largest, Math.abs(vector[at] ?? 0));
  const factor = limit / largest;
  for (let at = 0; at < vector.length; at++) into[at] = Math.floor((vector[at] ?? 0) * factor + 0.5);
  into.fill(0, vector.length);
  return 1 / factor;
}

/** Some of a table's rows, as it holds them. */
export interface Rows {
  dimension: number;
  keys: string[];
  bytes: Int8Array;
  scales: number[];
}

/**
 * Unit vectors by key, at one byte for each dimension, scanned exhaustively.
 * The kernel's memory holds the query, then the rows, then the products.
 */
export class VectorTable {
  /** Set by the first vector. */
  dimension: number | undefined;
  /** Changes whenever a key gains or loses its row. */
  version = 0;
  #kernel: Kernel | undefined;
  #width = 0;
  #rows = new Map<string, number>();
  #scales: number[] = [];
  #freeRows: number[] = [];

  get size(): number {
    return this.#rows.size;
  }

  has(key: string): boolean {
    return this.#rows.has(key);
  }

  /** -1 for a key with no vector. */
  rowOf(key: string): number {
    return this.#rows.get(key) ?? -1;
  }

  set(key: string, vector: Float32Array): void {
    checkDimension(vector, this.dimension);
    const row = this.#place(key, vector.length);
    this.#scales[row] = quantise(vector, this.#bytesOf(row), INT8_MAX);
  }

  /** A copy of these keys' rows, or nothing if any has none. */
  getRows(keys: string[]): Rows | undefined {
    if (!this.dimension || !keys.every((key) => this.has(key))) return undefined;
    const bytes = new Int8Array(keys.length * this.#width);
    for (const [at, key] of keys.entries()) bytes.set(this.#bytesOf(this.rowOf(key)), at * this.#width);
    const scales = keys.map((key) => this.#scales[this.rowOf(key)] as number);
    return { dimension: this.dimension, keys, bytes, scales };
  }

  setRows({ dimension, keys, bytes, scales }: Rows): void {
    checkDimension({ length: dimension }, this.dimension);
    keys.forEach((key, at) => {
      const row = this.#place(key, dimension);
      this.#bytesOf(row).set(bytes.subarray(at * this.#width, (at + 1) * this.#width));
      this.#scales[row] = scales[at] as number;
    });
  }

  copy(): VectorTable {
    const copy = new VectorTable();
    copy.dimension = this.dimension;
    copy.version = this.version;
    copy.#width = this.#width;
    copy.#rows = new Map(this.#rows);
    copy.#scales = [...this.#scales];
    copy.#freeRows = [...this.#freeRows];
    if (!this.#kernel) return copy;
    const used = new Int8Array(this.#kernel.memory.buffer, 0, this.#offsetOf(this.#scales.length));
    copy.#kernel = createKernel();
    new Int8Array(reserve(copy.#kernel, used.length)).set(used);
    return copy;
  }

  keepOnly(keys: { has(key: string): boolean }): void {
    for (const [key, row] of this.#rows) {
      if (keys.has(key)) continue;
      this.#rows.delete(key);
      this.#freeRows.push(row);
      this.version++;
    }
  }

  /** The query's cosine with each of these rows; NaN for row -1. */
  cosines(query: Float32Array, rows: Int32Array): Float32Array {
    checkDimension(query, this.dimension);
    const cosines = new Float32Array(rows.length).fill(Number.NaN);
    if (!this.#kernel) return cosines;

    const scales = this.#scales;
    const rowsEnd = this.#offsetOf(scales.length);
    const memory = reserve(this.#kernel, rowsEnd + scales.length * Int32Array.BYTES_PER_ELEMENT);
    const limit = Math.min(INT16_MAX, Math.floor(INT32_MAX / INT8_MAX / this.#width));
    const scale = quantise(query, new Int16Array(memory, 0, this.#width), limit);
    this.#kernel.dots(this.#offsetOf(0), this.#offsetOf(0), rowsEnd, rowsEnd);

    const products = new Int32Array(memory, rowsEnd, scales.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] ?? -1;
      if (row >= 0) cosines[at] = (products[row] ?? 0) * (scales[row] ?? 0) * scale;
    }
    return cosines;
  }

  /** The key's row, which the caller is to fill and give a scale. */
  #place(key: string, dimension: number): number {
    this.dimension = dimension;
    this.#width = Math.ceil(dimension / LANES) * LANES;
    const row = this.#rows.get(key) ?? this.#freeRows.pop() ?? this.#scales.length;
    this.#rows.set(key, row);
    this.version++;
    return row;
  }

  #bytesOf(row: number): Int8Array {
    this.#kernel ??= createKernel();
    return new Int8Array(reserve(this.#kernel, this.#offsetOf(row + 1)), this.#offsetOf(row), this.#width);
  }

  #offsetOf(row: number): number {
    return (Int16Array.BYTES_PER_ELEMENT + row) * this.#width;
  }
}
