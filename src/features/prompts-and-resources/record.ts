import type { Caller } from "../../domain/caller.js";
import { newEventId, type UsageEvent } from "../../domain/event.js";
import { asGatewayError } from "../../lib/errors.js";
import type { Recorder } from "../../store/recorder.js";

const MAX_RECORDED_NAME = 300;

/** A URI's user and query are left out, as the values of a call's arguments are. */
const withoutValues = (uri: string) => uri.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");

interface Use {
  kind: "prompt" | "resource";
  caller: Caller;
  /** A prompt's name or a resource's URI. */
  name: string;
  /** For a failure: the server that has it and why the caller may not use it, if that is so. */
  denial(): { server: string; reason: string } | undefined;
}

/** Records the getting of a prompt or the reading of a resource, however it ends. The work names the event's source. */
export async function recorded<T>(
  recorder: Pick<Recorder, "record">,
  { kind, caller, name, denial }: Use,
  work: (event: UsageEvent) => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const shown = name.slice(0, MAX_RECORDED_NAME);
  const detail = kind === "prompt" ? { name: shown } : { uri: withoutValues(shown) };
  const event: UsageEvent = { id: newEventId(), at: Date.now(), kind, caller, outcome: "ok", detail };
  try {
    return await work(event);
  } catch (error) {
    event.outcome = asGatewayError(error).code;
    const denied = denial();
    if (denied) Object.assign(event, { source: denied.server, detail: { ...detail, denied: denied.reason } });
    throw error;
  } finally {
    event.durationMs = performance.now() - started;
    recorder.record(event);
  }
}
