/** Opens the store, and gathers its queries by subject. `health.ts` says what each does when the store is degraded. */

import { type Log, silentLog } from "../lib/log.js";
import { createAccessSettingStore } from "./access-settings.js";
import { createRollUpReader } from "./analytics/read.js";
import { countUnfinishedCalls } from "./analytics/roll-up.js";
import { createSearchLog } from "./analytics/searches.js";
import { createApiTokenStore } from "./api-tokens.js";
import { createApprovalStore } from "./approvals.js";
import { createActivityStore, createAuditLogStore } from "./audit-log.js";
import { createChatFailureStore } from "./chat-failures.js";
import { createClaims } from "./claims.js";
import { probeWrites, readCondition } from "./condition.js";
import { createCredentialStore } from "./credentials.js";
import { Database } from "./database.js";
import { createTokenCountStore, createVectorStore } from "./derived.js";
import { createDerivedPartStore } from "./derived-parts.js";
import { createEventStore } from "./events.js";
import { createWatch } from "./followers.js";
import type { HealthReport } from "./health.js";
import { createInstanceStore } from "./instances.js";
import { createKeyUserStore } from "./key-users.js";
import { createLearningStore } from "./learning.js";
import { createListingStore } from "./listings.js";
import { createNodeStore } from "./nodes.js";
import { describeLocation, openConnection, type StoreLocation } from "./open.js";
import { createOutbox } from "./outbox.js";
import { createPausedScriptStore } from "./paused-scripts.js";
import { createHandovers, type HandoverTerms } from "./postgres/handovers.js";
import { prune, type Retention } from "./prune.js";
import { createQuestionStore } from "./questions.js";
import { createQuotaStore } from "./quotas.js";
import { createRateWindowStore } from "./rate-windows.js";
import { createRegistrationStore, createSourceStore } from "./registrations.js";
import { createRegistryStore } from "./registry/write.js";
import { createReportStore } from "./reports.js";
import { createResultShapeStore } from "./result-shapes.js";
import { followRevisions, type LogPosition, revisionsSince } from "./revisions.js";
import { everySealed, sampleSealed } from "./sealed.js";
import { createServerLogStore } from "./server-logs.js";
import { createSignInStore } from "./sign-ins.js";
import { createTrustStore } from "./trust.js";

export type Store = Awaited<ReturnType<typeof openStore>>;

/** No query text is stored unless `retentionDays` allows it. */
export async function openStore(location: StoreLocation, workspace: string, retentionDays = 0, log: Log = silentLog) {
  const db = new Database(await openConnection(location), workspace, retentionDays, log);
  const newRevisions = await followRevisions(db).catch((error) => db.close().then(() => Promise.reject(error)));
  const trust = createTrustStore(db);
  return {
    workspace,
    location: describeLocation(location),
    health: db.health as HealthReport,
    /** How many long reads are worth having under way. SQLite's run on this thread. */
    readsAtOnce: db.postgres ? 3 : 1,
    /** For work that spans workspaces. */
    tables: db as Pick<Database, "read" | "write">,
    listings: createListingStore(db, trust),
    sources: createSourceStore(db),
    registry: createRegistryStore(db),
    registrations: createRegistrationStore(db),
    instances: createInstanceStore(db),
    questions: createQuestionStore(db),
    chatFailures: createChatFailureStore(db),
    events: createEventStore(db),
    analytics: {
      reader: createRollUpReader(db),
      searches: createSearchLog(db),
      countUnfinishedCalls: () => countUnfinishedCalls(db),
    },
    activity: createActivityStore(db),
    auditLog: createAuditLogStore(db),
    reports: createReportStore(db),
    serverLogs: createServerLogStore(db),
    learning: createLearningStore(db),
    resultShapes: createResultShapeStore(db),
    approvals: createApprovalStore(db),
    outbox: createOutbox(db),
    pausedScripts: createPausedScriptStore(db),
    accessSettings: createAccessSettingStore(db),
    apiTokens: createApiTokenStore(db),
    signIns: createSignInStore(db),
    quotas: createQuotaStore(db),
    rateWindows: createRateWindowStore(db),
    trust,
    credentials: createCredentialStore(db),
    sampleSealed: () => sampleSealed(db),
    everySealed: () => everySealed(db),
    keyUsers: createKeyUserStore(db),
    vectors: createVectorStore(db),
    tokenCounts: createTokenCountStore(db),
    derivedParts: createDerivedPartStore(db),
    claims: createClaims(db),
    watch: createWatch(db),
    /** Installs the functions and views that users call, where the database has any. */
    openSqlSurface: async () =>
      db.postgres && (await import("./postgres/surface/surface.js")).openSurface(db, db.postgres.url, log),
    /** Absent where there are no other nodes. */
    handovers: db.postgres && (<Value>(terms: HandoverTerms) => createHandovers<Value>(db, terms)),
    /** Likewise. */
    nodes: db.postgres && createNodeStore(db),
    /** What other processes have changed since this was last called. */
    newRevisions: () => db.health.trackRevisions(newRevisions),
    revisionsSince: (position: LogPosition | undefined) => revisionsSince(db, position),
    prune: (endpointsInUse: readonly string[], retention?: Retention) =>
      db.health.bestEffort(prune(db, endpointsInUse, retention)),
    condition: () => readCondition(db),
    /** Why the store can't be written, if it can't, found by trying. */
    probe: () => probeWrites(db),
    close: () => db.close(),
  };
}
