import { type Caller, requireAdmin } from "../../domain/caller.js";
import {
  AUDIT_KINDS,
  type AuditEntry,
  type AuditFilter,
  type AuditKind,
  EVENT_KINDS,
  type EventFilter,
  type EventKind,
} from "../../domain/event.js";
import { GatewayError } from "../../lib/errors.js";
import { timeOf } from "../../lib/time.js";
import type { AuditLogStore, AuditRange } from "../../store/audit-log.js";
import type { Recorder } from "../../store/recorder.js";
import { type ExportFormat, exportText } from "./export.js";

const DEFAULT_PAGE = 100;
export const LARGEST_PAGE = 1_000;

interface Paging {
  limit?: number;
  cursor?: string;
}

export interface AuditPage<Kind extends EventKind = AuditKind> {
  events: AuditEntry<Kind>[];
  nextCursor?: string;
}

/** For admins, who see every tenant of the workspace. */
export interface AuditLog {
  /** Newest first. Entries that arrive between pages shift nothing. */
  list(caller: Caller, query?: AuditFilter & Paging): Promise<AuditPage>;
  /** Likewise, with finds. */
  activity(caller: Caller, query?: EventFilter & Paging): Promise<AuditPage<EventKind>>;
  /** All that matches, oldest first, read a page at a time. A refusal is thrown at once, ahead of any text. */
  export(caller: Caller, filter: AuditFilter, format: ExportFormat): AsyncIterable<string>;
}

type FilterOf<Kind> = Omit<EventFilter, "kind"> & { kind?: readonly Kind[] };

function rangeOf<Kind extends EventKind>(filter: FilterOf<Kind>, all: readonly Kind[]): AuditRange<Kind> {
  const kind = filter.kind?.length ? filter.kind : all;
  return { ...filter, kind, since: timeOf("since", filter.since), until: timeOf("until", filter.until) };
}

const positionOf = ({ at, id }: AuditEntry) => ({ at: Date.parse(at), id });
const cursorOf = ({ at, id }: AuditEntry<EventKind>) => Buffer.from(`${Date.parse(at)}:${id}`).toString("base64url");

function positionIn(cursor: string) {
  const [, at, id] = /^(\d{1,15}):([\w-]+)$/.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (id) return { at: Number(at), id };
  throw new GatewayError("request_invalid", "The cursor is not one that the audit log gave.", {
    hint: "Pass the next_cursor of an earlier page, or none for the first.",
  });
}

interface AuditLogDeps {
  store: { auditLog: AuditLogStore };
  recorder: Pick<Recorder, "flush">;
}

export function createAuditLog({ store, recorder }: AuditLogDeps): AuditLog {
  async function* pages(range: AuditRange<AuditKind>): AsyncGenerator<AuditEntry[]> {
    await recorder.flush();
    // Or the export of a busy gateway might never end.
    const until = range.until ?? Date.now() + 1;
    let last: AuditEntry | undefined;
    do {
      const page = await store.auditLog.read({ ...range, until }, "asc", LARGEST_PAGE, last && positionOf(last));
      yield page;
      last = page[LARGEST_PAGE - 1];
    } while (last);
  }

  async function pageOf<Kind extends EventKind>(query: FilterOf<Kind> & Paging, kinds: readonly Kind[]) {
    const { limit = DEFAULT_PAGE, cursor, ...filter } = query;
    if (!Number.isInteger(limit) || limit < 1 || limit > LARGEST_PAGE) {
      throw new GatewayError("request_invalid", `"limit" must be a whole number from 1 to ${LARGEST_PAGE}.`);
    }
    const [range, after] = [rangeOf(filter, kinds), cursor ? positionIn(cursor) : undefined];
    await recorder.flush();
    const found = await store.auditLog.read(range, "desc", limit + 1, after);
    const last = found.length > limit ? found[limit - 1] : undefined;
    return { events: found.slice(0, limit), nextCursor: last && cursorOf(last) };
  }

  return {
    async list(caller, query = {}) {
      requireAdmin(caller, "read the audit log");
      return pageOf(query, AUDIT_KINDS);
    },

    async activity(caller, query = {}) {
      requireAdmin(caller, "read the activity log");
      return pageOf(query, EVENT_KINDS);
    },

    export(caller, filter, format) {
      requireAdmin(caller, "export the audit log");
      return exportText(pages(rangeOf(filter, AUDIT_KINDS)), format);
    },
  };
}
