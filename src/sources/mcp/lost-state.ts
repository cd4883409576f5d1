import { LRUCache } from "lru-cache";
import { type Caller, callerKey } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { TransportError } from "../failures.js";

const MAX_REMEMBERED = 100_000;
export const RECONFIGURED = "was reconnected for a change to its settings";

/** The callers whose state at a server is gone, until each has been told. It outlives sources, which a reload replaces. */
export class LostState {
  private readonly causes = new LRUCache<string, string>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

  /** `caller` is a `callerKey`, and `cause` the rest of a sentence about the server. */
  add(server: string, caller: string, cause: string): void {
    this.causes.set(caller + server, cause);
  }

  has(server: string, caller: Caller): boolean {
    return this.causes.has(callerKey(caller) + server);
  }

  /** For a caller who has been told, or has left. */
  forget(server: string, caller: Caller): void {
    this.causes.delete(callerKey(caller) + server);
  }

  /**
   * Has a reply say that the caller's state is gone, if it is: a result through `withNote`, an error in its hint.
   * A pool may try another instance after an error, so there only a result ends the telling.
   */
  async tell<T extends JsonObject>(
    { name, pooled }: { name: string; pooled?: true },
    caller: Caller,
    reply: Promise<T>,
    withNote: (result: T, note: string) => T,
  ): Promise<T> {
    const take = (told: boolean) => {
      const cause = this.causes.size > 0 && this.causes.get(callerKey(caller) + name);
      if (!cause) return undefined;
      if (told) this.forget(name, caller);
      return (
        `Note from Toolcaddy (state_lost): server "${name}" ${cause}, so any state that it held for your earlier ` +
        "calls is gone, such as open pages, sessions and transactions."
      );
    };
    const result = await reply.catch((error: unknown) => {
      const note = error instanceof GatewayError && error.code !== "cancelled" && take(!pooled);
      if (!note) throw error;
      const hint = error.hint ? `${error.hint} ${note}` : note;
      const { code, message, details, symptom } = error;
      const told = new GatewayError(code, message, { hint, details: { ...details, state_lost: true }, symptom });
      throw error instanceof TransportError ? new TransportError(error.kind, told) : told;
    });
    const note = take(true);
    if (!note) return result;
    const _meta = { ...(isJsonObject(result._meta) && result._meta), "toolcaddy/state_lost": true };
    return { ...withNote(result, note), _meta };
  }
}
