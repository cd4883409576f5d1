/** Tells a caller, once, that a server lost the state that it kept for them, as when its process restarts. */
import { LRUCache } from "lru-cache";
import { accountId } from "../../domain/accounts.js";
import { type Caller, callerKey } from "../../domain/caller.js";
import { noteBlock, textBlock } from "../../domain/result.js";
import { GatewayError } from "../../lib/errors.js";
import { asArray, asObject, type JsonObject } from "../../lib/json/values.js";
import { withDetails } from "../failures.js";

const MAX_REMEMBERED = 100_000;
export const RECONFIGURED = "was reconnected for a change to its settings";

/** How the note is added to the result of each method. A completion has no place for one. */
const WITH_NOTE: Record<string, (result: JsonObject, text: string) => JsonObject> = {
  "tools/call": ({ content }, text) => ({ content: [...asArray(content), noteBlock(text)] }),
  "prompts/get": ({ messages }, text) => ({
    messages: [...asArray(messages), { role: "user", content: textBlock(text) }],
  }),
  "resources/read": ({ contents }, text) => ({
    contents: [...asArray(contents), { uri: "toolcaddy:state_lost", mimeType: "text/plain", text }],
  }),
};

const keys = (server: string, caller: Caller) =>
  [callerKey(caller), accountId("per_caller", caller)].map((key) => `${key}\n${server}`);

/** The callers who have yet to be told. It belongs to the gateway, since a reload may replace a source. */
export class LostState {
  readonly #causes = new LRUCache<string, string>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

  /**
   * `caller` is a `callerKey`, or the account of a principal, who is told in whichever session calls next. `cause`
   * continues a sentence about the server.
   */
  add(server: string, caller: string, cause: string): void {
    this.#causes.set(`${caller}\n${server}`, cause);
  }

  has(server: string, caller: Caller): boolean {
    return this.#cause(server, caller) !== undefined;
  }

  /** For a session that has ended. Its principal is still to be told. */
  forget(server: string, caller: Caller): void {
    this.#causes.delete(`${callerKey(caller)}\n${server}`);
  }

  /**
   * If the caller's state is gone, adds a note to the result, or to the error's hint. A pool may drop an error and try
   * another instance, so there only a result counts as having told the caller.
   */
  async annotate<T extends JsonObject>(
    { name, pooled }: { name: string; pooled?: true },
    caller: Caller,
    method: string,
    reply: Promise<T>,
  ): Promise<T> {
    const withNote = WITH_NOTE[method];
    if (!withNote) return reply;
    const takeNote = (told: boolean) => {
      const cause = this.#cause(name, caller);
      if (!cause) return undefined;
      if (told) for (const key of keys(name, caller)) this.#causes.delete(key);
      return (
        `Note from Toolcaddy (state_lost): server "${name}" ${cause}, so any state that it held for your earlier ` +
        "calls is gone, such as open pages, sessions and transactions."
      );
    };
    const result = await reply.catch((error: unknown) => {
      const note = error instanceof GatewayError && error.code !== "cancelled" && takeNote(!pooled);
      if (!note) throw error;
      throw withDetails(error, { state_lost: true }, error.hint ? `${error.hint} ${note}` : note);
    });
    const note = takeNote(true);
    if (!note) return result;
    return { ...result, ...withNote(result, note), _meta: { ...asObject(result._meta), "toolcaddy/state_lost": true } };
  }

  #cause(server: string, caller: Caller): string | undefined {
    if (this.#causes.size === 0) return undefined;
    return keys(server, caller)
      .map((key) => this.#causes.get(key))
      .find(Boolean);
  }
}
