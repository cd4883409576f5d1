/** Writes the adapter in the format that `shippedAdapter` reads. */
import { type AdapterData, HEAD_BYTES, ROW_BYTES, type Row } from "../../src/search/vector/adapter.js";

const INT8_MAX = 127;

function encodeRow({ weights, bias }: Row): Buffer {
  const bytes = Buffer.alloc(ROW_BYTES);
  const scale = Math.max(...weights.map(Math.abs)) / INT8_MAX;
  bytes.writeFloatLE(scale, 0);
  bytes.writeFloatLE(bias, 4);
  for (const [at, weight] of weights.entries()) bytes.writeInt8(Math.round(weight / scale), HEAD_BYTES + at);
  return bytes;
}

export function encodeAdapter({ shift, terms }: AdapterData): Buffer {
  const rows = [...shift, ...terms.values()].map(encodeRow);
  return Buffer.concat([Buffer.from(`${[...terms.keys()].join(" ")}\n`), ...rows]);
}
