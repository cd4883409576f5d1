import { Registry } from "prom-client";
import type { Config } from "../../config/config.js";
import { type Caller, findProfile } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";
import type { Recorder } from "../../store/recorder.js";
import { countEvents } from "./counters.js";
import { type GaugeDeps, readGauges } from "./gauges.js";

const SCOPE = "toolcaddy:metrics";

export interface Metrics {
  readonly contentType: string;
  /** In Prometheus's text format. Labels name every tenant's tools, so it takes an admin or a scope of its own. */
  read(caller: Caller): Promise<string>;
}

type MetricsDeps = GaugeDeps & { config: Pick<Config, "profiles">; recorder: Pick<Recorder, "listen"> };

/** Counts from now on. */
export function startMetrics(deps: MetricsDeps): Metrics {
  const registry = new Registry();
  deps.recorder.listen(countEvents(registry, deps.catalog));
  readGauges(registry, deps);
  return {
    contentType: registry.contentType,
    async read({ admin, rights, profile }) {
      const held = [rights, profile === undefined ? undefined : findProfile(deps.config, profile)];
      if (admin || held.some((own) => own?.scopes?.includes(SCOPE))) return registry.metrics();
      throw new GatewayError("forbidden", `Only an admin, or a caller with the scope ${SCOPE}, may read the metrics.`, {
        hint: `Make a token with: toolcaddy token create prometheus --scope ${SCOPE} --deny "server=*"`,
      });
    },
  };
}
