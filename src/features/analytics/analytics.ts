import { setTimeout } from "node:timers/promises";
import type { CatalogView } from "../../catalog/view.js";
import type { Config } from "../../config/config.js";
import type { Caller } from "../../domain/caller.js";
import { newEventId } from "../../domain/event.js";
import { GatewayError } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { TokenCounter } from "../../models/token-counter.js";
import type { Recorder } from "../../store/recorder.js";
import type { Store } from "../../store/store.js";
import { type Analytics, MAX_QUERY_ID_LENGTH } from "./api.js";
import { TokenMeter } from "./token-meter.js";

const BACKFILL_WAIT_MS = 2_000;
/** Between its transactions, so that calls and other processes' writes get their turn. */
const BACKFILL_PAUSE_MS = 20;

interface AnalyticsDeps {
  config: Config;
  tokens: TokenCounter;
  view(caller: Caller): CatalogView;
  requireCurrent(): void;
  store: Pick<Store, "analytics" | "workspace">;
  recorder: Pick<Recorder, "record" | "flush">;
  oneShot: boolean;
}

export function createAnalytics(deps: AnalyticsDeps) {
  const { store, recorder } = deps;
  const meter = new TokenMeter(deps);
  const parts = { ...store.analytics, view: deps.view };
  let backfilling: Promise<boolean> | undefined;
  let closed = false;

  async function addOldEvents(): Promise<boolean> {
    while (!closed && (await store.analytics.backfill())) await setTimeout(BACKFILL_PAUSE_MS);
    return !closed;
  }

  /** Rolls up the events that an earlier release stored. Says whether it got through them all, and never rejects. */
  function backfill(): Promise<boolean> {
    backfilling ??= addOldEvents()
      .catch(() => false)
      .finally(() => {
        backfilling = undefined;
      });
    return backfilling;
  }

  async function catchUp(): Promise<boolean> {
    deps.requireCurrent();
    await meter.flush();
    await recorder.flush();
    // A command has no later in which to finish.
    return deps.oneShot ? backfill() : Promise.race([backfill(), setTimeout(BACKFILL_WAIT_MS, false, { ref: false })]);
  }

  const analytics: Analytics = {
    meter,
    async usage(caller, query = {}) {
      const complete = await catchUp();
      return { complete, ...(await (await import("./reports.js")).usage(parts, caller, query)) };
    },
    async performance(caller, query = {}) {
      const complete = await catchUp();
      return { complete, ...(await (await import("./reports.js")).performance(parts, caller, query)) };
    },
    async evalSet(caller, file, selection = {}) {
      await catchUp();
      return (await import("./eval-set.js")).evalSet(parts, caller, file, selection);
    },
    feedback(caller, { completed, queryId }) {
      const named = typeof queryId === "string" && queryId !== "" && queryId.length <= MAX_QUERY_ID_LENGTH;
      if (typeof completed !== "boolean" || (queryId !== undefined && !named)) {
        throw new GatewayError(
          "request_invalid",
          "Feedback takes completed, true or false, and perhaps a search's id.",
        );
      }
      // With one id for one verdict, the store takes no second.
      const id = named ? fingerprintJson([store.workspace, caller.tenant, caller.principal, queryId]) : newEventId();
      const outcome = completed ? "completed" : "failed";
      recorder.record({ id, at: Date.now(), kind: "feedback", caller, queryId, outcome });
    },
  };

  async function close(): Promise<void> {
    closed = true;
    await Promise.all([meter.flush(), backfilling]);
  }

  return { analytics, meter, backfill, close };
}
