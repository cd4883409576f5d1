import type { CallDeps } from "../../calls/api.js";
import type { Source } from "../../sources/source.js";

/** A subscription that follows its server's name, since a config reload can put another source behind it, or forbid it. */
export async function subscribeByName(
  { catalog, sync }: Pick<CallDeps, "catalog" | "sync">,
  isAllowed: () => boolean,
  server: string,
  first: Source,
  subscribeTo: (source: Source) => Promise<() => void>,
): Promise<() => void> {
  let source: Source | undefined = first;
  let current: Promise<(() => void) | undefined> = Promise.resolve(await subscribeTo(first));
  const endCurrent = () => void current.then((unsubscribe) => unsubscribe?.());

  const stopFollowing = catalog.onChange(() => {
    const next = isAllowed() ? sync.forServer(server)?.source : undefined;
    if (next === source) return;
    endCurrent();
    source = next;
    current = Promise.resolve(next && subscribeTo(next)).catch(() => {
      // It is tried again at the next change, which a server that comes up late brings with its listing.
      if (source === next) source = undefined;
      return undefined;
    });
  });
  return () => {
    stopFollowing();
    endCurrent();
  };
}
