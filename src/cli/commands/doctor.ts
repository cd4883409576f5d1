import { AREAS, type Check } from "../../features/doctor/check.js";
import { GatewayError } from "../../lib/errors.js";
import { EXIT, exitStatusAfter, reportFailure } from "../failure.js";
import type { GlobalOptions } from "../session.js";
import { currentRun, dataFolder, io } from "../surroundings.js";
import { printJson, printLines } from "../terminal/output.js";
import { paragraphs } from "../terminal/table.js";
import { counted, oneLine, paint, plainText } from "../terminal/text.js";
import { diagnose } from "./diagnose.js";

const COLOURS = { ok: paint.green, warning: paint.yellow, fault: paint.red, skipped: paint.dim };
const MARGIN = " ".repeat("  warning  ".length);

const indented = (text: string) => plainText(text).trimEnd().replaceAll("\n", `\n${MARGIN}  `);

function checkLines({ status, subject, message, fix }: Check): string[] {
  const head = `${COLOURS[status](`  ${status}`.padEnd(MARGIN.length))}${paint.bold(oneLine(subject))}`;
  return [`${head}: ${indented(message)}`, ...(fix ? [`${MARGIN}${paint.cyan("Fix:")} ${indented(fix)}`] : [])];
}

function lines(checks: Check[], faults: number, warnings: number): string[] {
  const sections = AREAS.map((area) => {
    const own = checks.filter((check) => check.area === area).flatMap(checkLines);
    return own.length > 0 ? [paint.bold(area.toUpperCase()), ...own] : [];
  });
  const verdict =
    faults + warnings > 0 ? `${counted(faults, "fault")}, ${counted(warnings, "warning")}.` : "All is well.";
  return paragraphs(...sections, [verdict]);
}

export async function run(options: GlobalOptions & { timeout: number }): Promise<void> {
  const stop = new AbortController();
  currentRun().handlesStop = true;
  void currentRun().stopped.then((name) => stop.abort(name));
  const { signal } = stop;
  if (io().stderr.isTTY) io().stderr.write("Reaching each server...\n");
  const terms = {
    configFile: options.config ?? io().env.TOOLCADDY_CONFIG,
    dataDir: dataFolder(options.dataDir),
    signal,
  };
  const outcome = await diagnose({ ...terms, timeoutMs: options.timeout * 1000 }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!outcome) {
    reportFailure(new GatewayError("cancelled", `Stopped by ${signal.reason}.`), options.json === true);
    currentRun().exitCode = exitStatusAfter(signal.reason as NodeJS.Signals);
    return;
  }
  const { checks, configLoads } = outcome;
  const count = (wanted: Check["status"]) => checks.filter(({ status }) => status === wanted).length;
  const [faults, warnings] = [count("fault"), count("warning")];
  currentRun().exitCode = !configLoads ? EXIT.usage : faults > 0 ? EXIT.failed : EXIT.done;
  if (options.json) printJson({ faults, warnings, checks });
  else printLines(lines(checks, faults, warnings));
}
