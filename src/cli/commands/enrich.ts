import { warnOfFailures } from "../servers.js";
import { type GlobalOptions, report } from "../session.js";
import { warmUp } from "../warm-up.js";

interface EnrichOptions extends GlobalOptions {
  server?: string[];
  again?: boolean;
}

export function run(options: EnrichOptions): Promise<void> {
  return report(options, async ({ gateway, log, signal }) => {
    const { written, unanswered, alreadyDone } = await gateway.catalog.enrich({
      servers: options.server,
      again: options.again,
      signal,
    });
    warnOfFailures(gateway.servers.list(), log);
    const modelProblem = await warmUp(gateway);
    if (modelProblem) log.warn(modelProblem);
    return {
      failed: unanswered.length > 0,
      json: () => ({ written, unanswered, already_done: alreadyDone }),
      lines: () => [
        `Tools given questions: ${written.length}. Tools that had them already: ${alreadyDone}.`,
        ...(unanswered.length > 0
          ? [`The model wrote none for ${unanswered.join(", ")}. Run this again, or try another model.`]
          : []),
      ],
    };
  });
}
