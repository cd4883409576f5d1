/** All that goes to stderr while a command works. Log lines and the progress bar share it, so one object writes both. */

import type { Log, Progress, ProgressListener } from "../../lib/log.js";
import { io } from "../surroundings.js";
import { figure, megabytes, paintFor, plainText } from "./text.js";

export interface Messages extends Log {
  progress: ProgressListener;
  /** Takes the bar away for good. */
  end(): void;
}

const HEADINGS = {
  list: "Listing servers",
  download: "Downloading the model",
  embed: "Embedding tools",
  enrich: "Writing questions",
  evaluate: "Searching",
};
const BAR_CELLS = 24;
const REDRAW_MS = 80;
const PLAIN_LINE_MS = 5000;
const ERASE_LINE = "\r\x1b[2K";

function amount({ task, done, total }: Progress): string {
  return task === "download" ? `${megabytes(done)} of ${megabytes(total)} MB` : `${figure(done)} of ${figure(total)}`;
}

function barLine(progress: Progress, columns: number): string {
  const filled = Math.round(BAR_CELLS * Math.min(1, progress.done / progress.total));
  const bar = "█".repeat(filled).padEnd(BAR_CELLS, "░");
  // A line that wrapped could not be erased.
  return `${HEADINGS[progress.task]} ${bar} ${amount(progress)}`.slice(0, columns - 1);
}

/** In a one-shot command, the core and the command may both report a failure, and once is enough. */
export function createMessages({ oneShot }: { oneShot: boolean }): Messages {
  const stream = io().stderr;
  const animated = stream.isTTY && io().env.TERM !== "dumb";
  const shownAt = new Map<Progress["task"], number>();
  const warned = new Set<string>();
  let bar = "";
  let ended = false;

  function draw(nextBar: string, above = ""): void {
    const text = (bar ? ERASE_LINE : "") + above + nextBar;
    if (text) stream.write(text);
    bar = nextBar;
  }

  return {
    info: (message) => draw(bar, `${plainText(message)}\n`),
    warn(message) {
      if (warned.has(message)) return;
      if (oneShot) warned.add(message);
      draw(bar, `${paintFor(stream).yellow("warning:")} ${plainText(message)}\n`);
    },
    progress(progress) {
      if (ended || progress.done >= progress.total) return draw("");
      const now = Date.now();
      const last = shownAt.get(progress.task);
      if (last !== undefined && now - last < (animated ? REDRAW_MS : PLAIN_LINE_MS)) return;
      shownAt.set(progress.task, now);
      if (animated) draw(barLine(progress, stream.columns || 80));
      else draw("", `${HEADINGS[progress.task]}${last === undefined ? "..." : `: ${amount(progress)}`}\n`);
    },
    end() {
      ended = true;
      draw("");
    },
  };
}
