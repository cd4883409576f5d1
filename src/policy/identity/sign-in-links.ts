import { createHash, randomBytes } from "node:crypto";
import { GatewayError } from "../../lib/errors.js";

export const CODE_MINUTES = 2;

const secret = () => randomBytes(24).toString("base64url");
/** Only digests are looked up, so the time that it takes gives nothing away. */
const digest = (text: string) => createHash("sha256").update(text).digest("hex");

/**
 * Signs in the user of `toolcaddy dashboard`. A link is seen by the terminal, the process list and the browser's
 * history, so it holds only a code that works once and briefly. Sessions end with the process.
 */
export class SignInLinks {
  /** When each code stops working. */
  readonly #codes = new Map<string, number>();
  readonly #sessions = new Set<string>();

  /** `onStale` hears when a real code comes too late, so that its owner can be given another. */
  constructor(private readonly onStale: () => void) {}

  newCode(): string {
    const code = secret();
    this.#codes.set(digest(code), Date.now() + CODE_MINUTES * 60_000);
    return code;
  }

  /** Gives a session's token. */
  redeem(code: string): string {
    const key = digest(code);
    if (Date.now() < (this.#codes.get(key) ?? 0)) {
      this.#codes.set(key, 0);
      const token = secret();
      this.#sessions.add(digest(token));
      return token;
    }
    if (this.#codes.delete(key)) this.onStale();
    throw new GatewayError("unauthenticated", "That link has been used, or has expired.", {
      hint: "Open the latest one that toolcaddy dashboard has printed.",
    });
  }

  matches(token: string): boolean {
    return this.#sessions.has(digest(token));
  }
}
