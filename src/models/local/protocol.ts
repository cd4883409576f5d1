/** What the model process is launched with, as JSON in its one argument. */
export interface EncoderSettings {
  onnx: string;
  tokenizer: string;
  tokenizerConfig: string;
  pooling: "mean" | "cls";
}

export type Lane = "query" | "document";

export type ModelRequest = { kind: Lane; id: number; texts: string[] } | { kind: "cancel"; id: number };

/** The reply with this id says that the model has loaded, or why it has not. */
export const LOAD_ID = 0;

/** Messages are JSON, which costs far less for each than the channel's other form. A vector is its bytes in base64. */
export type ModelReply = { id: number; vectors: string[] } | { id: number; error: string };

export const packVector = ({ buffer, byteOffset, byteLength }: Float32Array): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString("base64");

/** A copy, since a small Buffer is a view into Node's pool. */
export const unpackVector = (packed: string): Float32Array =>
  new Float32Array(new Uint8Array(Buffer.from(packed, "base64")).buffer);

export const MAX_TOKENS = 128;

/** Far more than `MAX_TOKENS` ever covers in real text, and it bounds the tokenizer's work. */
export const MAX_CHARACTERS = MAX_TOKENS * 16;

/** The process holds over half of the gateway's memory, and comes back well within the second that a search waits. */
export const MODEL_IDLE_MS = 60_000;
