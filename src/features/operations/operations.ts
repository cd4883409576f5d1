import type { Caller } from "../../domain/caller.js";
import type { ActivityFilter } from "../../store/audit-log.js";
import type { Recorder } from "../../store/recorder.js";
import type { Store } from "../../store/store.js";

export type { GatewayStatus } from "../health/health.js";
export type Operations = ReturnType<typeof createOperations>;

export const createOperations = ({ store, recorder }: { store: Store; recorder: Recorder }) => ({
  async activity({ tenant, admin }: Caller, filter: ActivityFilter) {
    await recorder.flush();
    const calls = await store.activity(admin && filter.callId ? undefined : tenant, filter);
    return admin ? calls : calls.map((call) => ({ ...call, arguments: undefined }));
  },
});
