import type { Roster } from "../features/registry/roster.js";
import type { Follow } from "../store/followers.js";
import type { SyncScheduler } from "./scheduler.js";

interface FollowDeps {
  follow: Follow;
  roster: Pick<Roster, "load">;
  sync: Pick<SyncScheduler, "member" | "loadRecords" | "reload">;
}

/** Takes up the changes that other processes make to the catalog. */
export function followCatalog({ follow, roster, sync }: FollowDeps): void {
  follow("source", (name) => roster.load([name]));
  follow("registry", (names) => roster.load(JSON.parse(names) as string[]));
  follow("listing", (name) => sync.member(name)?.followListing());
  follow("metadata", (name) => sync.loadRecords(name));
  follow("trust", (name) => sync.loadRecords(name));
  follow("health", (name) => sync.member(name)?.loadHealth());
  follow("restart", (name) => {
    // A failure is kept as the server's health.
    sync
      .member(name)
      ?.reset()
      .catch(() => {});
  });
  follow("everything", async () => {
    await roster.load();
    await sync.reload();
  });
}
