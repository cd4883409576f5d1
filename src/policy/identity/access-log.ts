import type { Caller } from "../../domain/caller.js";
import { newEventId, type UsageEvent } from "../../domain/event.js";
import { type ApiToken, tokenDocument } from "../../domain/token.js";
import type { Recorder } from "../../store/recorder.js";

/** Anyone can fail to authenticate, so only this many failures in a period become events. */
const MAX_FAILURES = 20;
const PERIOD_MS = 10 * 60_000;

export type AccessLog = ReturnType<typeof createAccessLog>;

export function createAccessLog(recorder: Pick<Recorder, "record">) {
  let periodEnd = 0;
  let failures = 0;
  const record = (event: Pick<UsageEvent, "caller" | "outcome" | "detail">) =>
    recorder.record({ id: newEventId(), at: Date.now(), kind: "access", ...event });

  return {
    changed(caller: Caller, outcome: "token_created" | "token_revoked", token: ApiToken): void {
      record({ caller, outcome, detail: tokenDocument(token) });
    },

    /** The first failure of a period says how many of the one before were left out. */
    failed(outcome: string, detail: { reason: string; address?: string }): void {
      let unrecorded = 0;
      if (Date.now() >= periodEnd) {
        unrecorded = Math.max(0, failures - MAX_FAILURES);
        periodEnd = Date.now() + PERIOD_MS;
        failures = 0;
      }
      if (++failures <= MAX_FAILURES) record({ outcome, detail: { ...detail, ...(unrecorded > 0 && { unrecorded }) } });
    },
  };
}
