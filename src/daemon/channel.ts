/** The frames that pass between a command and the shared process: a kind, a length and a body. */
import { connect, type Socket } from "node:net";

/** The first three must keep their numbers and bodies, so that any release can stop any other. */
export const FRAME = {
  /** The command's proof that it can read the process's record. */
  hello: 1,
  /** A `Welcome`. */
  welcome: 2,
  shutDown: 3,
  /** A `RunRequest`. */
  run: 4,
  started: 5,
  /** Input for the command. An empty one is the end. */
  stdin: 6,
  /** One write of the command's, whole. On `serve` that is one message, or a piece of a long one. */
  stdout: 7,
  stderr: 8,
  signal: 9,
  exit: 10,
  /** The shared process is stopping because it was told to. */
  released: 11,
  /** Names a workspace. The answer lists the servers of its windows, as each window sees them. */
  servers: 12,
  /** The command has begun to read. Until then its input is left for whatever runs next, as in a shell's loop. */
  wantsInput: 13,
  /** The reader of the command's stdout has gone. */
  outputClosed: 14,
  /** The command has done nothing, and must run in its own process. */
  declined: 15,
} as const;

export interface Welcome {
  /** The process's proof that it wrote the record. */
  proof: string;
  identity: string;
  pid: number;
  version: string;
  windows: number;
}

export interface Terminal {
  columns?: number;
  colours: boolean;
}

export interface RunRequest {
  argv: string[];
  env: Record<string, string | undefined>;
  cwd: string;
  /** The process that launched the command. Windows with one parent belong to one client. */
  parentPid: number;
  /** Present for an ordinary command, and absent for a window: those of its streams that are terminals. */
  terminals?: { stdin?: boolean; stdout?: Terminal; stderr?: Terminal };
}

const HEADER_BYTES = 5;
const READ_BYTES = 64 * 1024;
/** What a peer may send before it has proved who it is. */
const UNTRUSTED_BYTES = 256 * 1024;

export class Channel {
  onFrame: (kind: number, body: Buffer) => void = () => {};
  readonly closed: Promise<void>;
  trusted = false;

  #pieces: Buffer[] = [];
  #buffered = 0;
  #needed = HEADER_BYTES;

  constructor(readonly socket: Socket) {
    // An error is followed by "close", which is all that either side needs to know.
    this.closed = new Promise((resolve) => socket.on("error", () => {}).on("close", () => resolve()));
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
  }

  /** Reads into one buffer, which spares a relay a stream's work and a large allocation for each message. */
  static connect(path: string): Channel {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    function callback(length: number): boolean {
      channel.#read(Buffer.from(buffer.subarray(0, length)));
      return true;
    }
    const channel = new Channel(connect({ path, onread: { buffer, callback } }));
    return channel;
  }

  /** Returns false when the peer is behind, as a stream's `write` does. */
  send(kind: number, body: Buffer | string = "", sent?: () => void): boolean {
    const bytes = typeof body === "string" ? Buffer.from(body) : body;
    const frame = Buffer.allocUnsafe(HEADER_BYTES + bytes.length);
    frame.writeUInt32BE(bytes.length, frame.writeUInt8(kind));
    bytes.copy(frame, HEADER_BYTES);
    return this.socket.write(frame, sent);
  }

  #read(chunk: Buffer): void {
    this.#pieces.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) {
      if (!this.trusted && this.#buffered > UNTRUSTED_BYTES) this.socket.destroy();
      return;
    }
    let rest = this.#pieces.length === 1 ? chunk : Buffer.concat(this.#pieces);
    while (!this.socket.destroyed) {
      this.#needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(1));
      if (rest.length < this.#needed) break;
      this.onFrame(rest.readUInt8(0), rest.subarray(HEADER_BYTES, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    this.#pieces = rest.length > 0 ? [rest] : [];
    this.#buffered = rest.length;
  }
}
