import { setTimeout as delay } from "node:timers/promises";
import { LINES_KEPT, type LogLine } from "../../store/server-logs.js";
import { exitStatusAfter } from "../failure.js";
import { type GlobalOptions, report, withSession } from "../session.js";
import { currentRun, io } from "../surroundings.js";
import { jsonText, printLines } from "../terminal/output.js";
import { localTime, paint, plainText } from "../terminal/text.js";

interface LogsOptions extends GlobalOptions {
  lines: number;
  follow?: boolean;
}

const POLL_MS = 250;

const lineDocument = ({ at, text }: LogLine) => ({ at: new Date(at).toISOString(), text });
const lineText = ({ at, text }: LogLine) => `${paint.dim(localTime(at))}  ${plainText(text)}`;

function follow(options: LogsOptions, name: string): Promise<void> {
  const shown = (line: LogLine) => (options.json ? jsonText(lineDocument(line), 0) : lineText(line));
  return withSession(options, { oneShot: true }, async ({ gateway, stopped }) => {
    let following = true;
    // A reader that has seen enough closes its pipe.
    io().stdout.once("error", () => {
      following = false;
    });
    void stopped.then((signal) => {
      following = false;
      currentRun().exitCode = exitStatusAfter(signal);
    });
    let lines = await gateway.servers.log(name, { limit: LINES_KEPT });
    printLines(lines.slice(Math.max(0, lines.length - options.lines)).map(shown));
    for (let after = 0; following; ) {
      after = lines.at(-1)?.position ?? after;
      await delay(POLL_MS);
      lines = await gateway.servers.log(name, { limit: LINES_KEPT, after });
      printLines(lines.map(shown));
    }
  });
}

export function run(options: LogsOptions, name: string): Promise<void> {
  if (options.follow) return follow(options, name);
  return report(options, async ({ gateway, log }) => {
    const lines = await gateway.servers.log(name, { limit: options.lines });
    if (lines.length === 0 && options.lines > 0) log.info(`Nothing has been heard from "${name}".`);
    return { json: () => ({ server: name, lines: lines.map(lineDocument) }), lines: () => lines.map(lineText) };
  });
}
