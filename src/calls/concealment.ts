/** A caller is told that a hidden tool does not exist. The operator, who reads the event, is told why. */

import type { UsageEvent } from "../domain/event.js";
import type { Tool } from "../domain/tool.js";
import type { Recorder } from "../store/recorder.js";

const reasons = new WeakMap<UsageEvent, string>();

export function noteConcealed(event: UsageEvent, tool: Tool, reason: string): void {
  Object.assign(event, { source: tool.server, toolId: tool.id });
  reasons.set(event, reason);
}

export function withTrueReasons(recorder: Recorder): Recorder {
  return {
    ...recorder,
    record(event) {
      const denied = reasons.get(event);
      if (denied) {
        const message = `${event.toolId} is hidden from this caller. ${denied}`;
        event.detail = {
          ...event.detail,
          denied,
          message,
          hint: "Change the caller's rights, if they should have it.",
        };
      }
      recorder.record(event);
    },
  };
}
