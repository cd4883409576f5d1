/** MCP's stdio framing, for both sides of the gateway. */
import type { Readable, Writable } from "node:stream";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { forEachInSlices } from "../async.js";
import { stringifyJson } from "../json/exact.js";
import { byteSlices, decodedSlices, needsSlices, SLICE_CHARACTERS } from "../json/sliced.js";
import { type Parsed, parseInSlices, parseWhole } from "../json/sliced-parse.js";
import { encodeInSlices } from "../json/sliced-write.js";
import { isJsonObject, type JsonObject } from "../json/values.js";
import { overSize } from "../limits.js";
import { Backlog } from "./backlog.js";
import { InOrder } from "./in-order.js";
import { EnvelopeScanner, failedAnswer, nestingFault, syntaxFault } from "./unreadable.js";

const NEWLINE = 0x0a;
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

const lineOf = (pieces: Buffer[]) =>
  (pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces)).toString().trim();

/** The SDK's own transport rounds large numbers, and copies its whole buffer for each chunk of a large message. */
export abstract class LineTransport implements Transport {
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #maxLineBytes: number;
  onmessage?: (message: JSONRPCMessage) => void;
  onerror?: (error: Error) => void;
  onclose?: () => void;

  readonly #backlog = new Backlog();
  readonly #reading = new InOrder();
  readonly #writing = new InOrder();
  #unfinished: Buffer[] = [];
  #lineBytes = 0;
  /** Set while a line past the limit is being discarded. */
  #overlong: EnvelopeScanner | undefined;
  #closed = false;

  constructor(input: Readable, output: Writable, maxLineBytes: number) {
    this.#input = input;
    this.#output = output;
    this.#maxLineBytes = maxLineBytes;
  }

  async start(): Promise<void> {
    this.#input.on("data", this.#read);
    this.#input.on("error", () => this.inputEnded());
    this.#input.on("end", () => {
      // The last line may lack its newline.
      this.#read(Buffer.of(NEWLINE));
      void this.#reading.run(() => this.inputEnded());
    });
    this.#output.on("error", () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#closed) throw new Error("The connection is closed.");
    await this.#writing.run(() =>
      needsSlices(message)
        ? encodeInSlices(message).then((pieces) => this.#write(message, [...pieces, "\n"]))
        : this.#write(message, [`${stringifyJson(message)}\n`]),
    );
  }

  #write(message: JSONRPCMessage, line: (Buffer | string)[]): void {
    if ("id" in message || !("method" in message)) {
      for (const piece of line) this.#output.write(piece);
      return;
    }
    const text = line.join("");
    const left = this.#backlog.admit(text, () => message.method);
    if (left) this.#output.write(text, left);
  }

  async close(): Promise<void> {
    // A server may end as soon as it has written a large answer.
    while (this.#reading.busy ?? this.#writing.busy) await (this.#reading.busy ?? this.#writing.busy);
    if (this.#closed) return;
    this.#closed = true;
    this.#input.off("data", this.#read);
    this.onclose?.();
  }

  /** Gets each line that is a JSON object. */
  protected abstract receive(message: JsonObject, line: () => string): void;

  /** Gets each line that can't be taken and belongs to no request, with its fault. An overlong one has no text. */
  protected abstract receiveUnreadable(line: string | undefined, fault: string): void;

  /** Is offered each line that is not one JSON object, and its value if it has one. Returns whether it took the line. */
  protected salvage(_line: string, _parsed: unknown): boolean {
    return false;
  }

  protected inputEnded(): void {
    void this.close();
  }

  readonly #read = (chunk: Buffer): void => {
    let start = 0;
    for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, start)) {
      this.#append(chunk.subarray(start, stop));
      start = stop + 1;
      this.#endLine();
    }
    if (start < chunk.length) this.#append(chunk.subarray(start));
  };

  #append(piece: Buffer): void {
    this.#lineBytes += piece.length;
    this.#unfinished.push(piece);
    if (this.#lineBytes <= this.#maxLineBytes) return;
    this.#overlong ??= new EnvelopeScanner();
    const [envelope, discarded] = [this.#overlong, this.#unfinished.splice(0)];
    // The id may come last, so the search for it goes on while the line is discarded.
    this.#readLong(() =>
      forEachInSlices(byteSlices(discarded), (bytes) => {
        if (!envelope.known && envelope.scan(bytes).known) this.#failOverlong(envelope);
      }),
    );
  }

  #failOverlong(envelope: EnvelopeScanner): void {
    this.#fail(envelope, INVALID_REQUEST, overSize(this.#maxLineBytes));
  }

  #endLine(): void {
    const [pieces, length, envelope] = [this.#unfinished.splice(0), this.#lineBytes, this.#overlong];
    this.#lineBytes = 0;
    this.#overlong = undefined;
    if (envelope) void this.#reading.run(() => (envelope.known ? undefined : this.#failOverlong(envelope)));
    else if (length > SLICE_CHARACTERS) this.#readLong(() => this.#deliverLong(pieces));
    else if (length > 0) void this.#reading.run(() => this.deliver(lineOf(pieces)));
  }

  #readLong(step: () => Promise<void>): void {
    // Input can arrive faster than it is read, and would pile up.
    if (this.#reading.busy) this.#input.pause();
    void this.#reading.run(() => {
      this.#input.resume();
      return step();
    });
  }

  async #deliverLong(pieces: Buffer[]): Promise<void> {
    const parsed = await parseInSlices(decodedSlices(pieces));
    if (parsed) this.#take(parsed, () => lineOf(pieces));
    else this.deliver(lineOf(pieces));
  }

  protected deliver(line: string): void {
    if (line === "") return;
    let parsed: Parsed;
    try {
      parsed = parseWhole(line);
    } catch (error) {
      this.#takeMalformed(line, error);
      return;
    }
    this.#take(parsed, () => line);
  }

  #takeMalformed(line: string, error: unknown): void {
    if (!this.salvage(line, undefined)) this.#failLine(line, PARSE_ERROR, syntaxFault(error));
  }

  #failLine(line: string, code: number, fault: string): void {
    this.#fail(new EnvelopeScanner().scan(Buffer.from(line)), code, fault, line);
  }

  #take(parsed: Parsed, line: () => string): void {
    const { value: message, isTooDeep } = parsed;
    if (!isJsonObject(message)) {
      if (isTooDeep || !this.salvage(line(), message)) this.#failLine(line(), INVALID_REQUEST, "not a JSON object");
      return;
    }
    const fault = nestingFault(parsed);
    if (fault) this.#failLine(line(), INVALID_REQUEST, fault);
    else this.receive(message, line);
  }

  #fail({ id, kind }: EnvelopeScanner, code: number, fault: string, line?: string): void {
    if (id === undefined || kind === undefined) this.receiveUnreadable(line, fault);
    else if (kind === "answer") this.onmessage?.(failedAnswer(id, fault));
    else this.send({ jsonrpc: "2.0", id, error: { code, message: `The request is ${fault}.` } }).catch(() => {});
  }
}
