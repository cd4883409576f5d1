import type { Config } from "../../../config/config.js";
import type { Store } from "../../../store/store.js";
import type { Roster } from "../roster.js";

const CHECK_MS = 200;
const SWEEP_RETRY_MS = 5_000;

interface WatchDeps {
  config: Pick<Config, "servers">;
  store: Pick<Store, "registrations">;
  roster: Pick<Roster, "load">;
}

type Lapsed = Awaited<ReturnType<Store["registrations"]["lapsed"]>>;

const serversOf = (rows: Lapsed) => [...new Set(rows.map(({ server }) => server))];

function without(rows: Lapsed, others: Lapsed): Lapsed {
  const keys = new Set(others.map((row) => JSON.stringify(row)));
  return rows.filter((row) => !keys.has(JSON.stringify(row)));
}

/**
 * Takes out the instances whose lease has ended. Each process does so by reading alone, so it needs neither another
 * process nor a store that can be written. Deleting the rows comes after. `takenOut` is what had ended before the
 * roster was loaded. Returns the function that stops it.
 */
export function watchLeases({ config, store, roster }: WatchDeps, takenOut: Lapsed): () => Promise<void> {
  let checking: Promise<void> | undefined;
  let sweeping: Promise<void> | undefined;
  let sweepAt = 0;

  async function check(): Promise<void> {
    if (!config.servers.some(({ origin }) => origin === "api")) return;
    const lapsed = await store.registrations.lapsed();
    // One that had ended may run again, after an outage.
    const news = [...without(lapsed, takenOut), ...without(takenOut, lapsed)];
    if (news.length > 0) await roster.load(serversOf(news));
    takenOut = lapsed;
    if (lapsed.length === 0 || Date.now() < sweepAt) return;
    sweeping ??= store.registrations
      .sweep(serversOf(lapsed))
      .catch(() => {
        sweepAt = Date.now() + SWEEP_RETRY_MS;
      })
      .finally(() => {
        sweeping = undefined;
      });
  }

  const timer = setInterval(() => {
    // A store that can't be read is reported by the sync, which reads it as often.
    checking ??= check()
      .catch(() => {})
      .finally(() => {
        checking = undefined;
      });
  }, CHECK_MS).unref();

  return async () => {
    clearInterval(timer);
    await checking;
    await sweeping;
  };
}
