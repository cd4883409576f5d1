import type { CallProgress } from "../domain/result.js";

type Listener = (progress: CallProgress) => void;

/**
 * Each call counts from zero, but one request's progress must keep rising. So the unit becomes the call, and a call's
 * own progress a fraction of one. The function returned announces that a call is starting, and gives its listener.
 */
export function progressAcross(total: number, listener: Listener): (at: number, name: string) => Listener {
  let last = 0;
  const report = (update: CallProgress) => {
    if (!(update.progress > last)) return;
    last = update.progress;
    listener({ ...update, total });
  };
  return (at, name) => {
    report({ progress: at, message: `Calling ${name}` });
    return (update) => {
      const { progress } = update;
      // With no total to go by, the fraction nears one and never reaches it.
      const fraction = update.total ? progress / update.total : progress / (progress + 10);
      report({ ...update, progress: at + Math.min(1, fraction) });
    };
  };
}
