import { randomUUID } from "node:crypto";
import type { Kysely } from "kysely";
import { GatewayError, messageOf, rootCause } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { isBusy, type LockWatch, whenFree } from "./busy.js";
import type { EngineCondition } from "./condition.js";
import type { NoticeListener } from "./followers.js";
import { Outage } from "./outage.js";
import type { Schema } from "./schema.js";
import { DamagedStore } from "./sqlite/connect.js";

export type Tables = Kysely<Schema>;

/** Rows to a statement. Keeps bound parameters far below either database's limit. */
const BATCH_SIZE = 128;

/** Sizes are powers of two. Each size is a statement of its own to prepare, and a long one holds much native memory. */
export function* inBatches<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0, size = BATCH_SIZE; start < items.length; start += size) {
    while (start + size > items.length) size /= 2;
    yield items.slice(start, start + size);
  }
}

const REOPEN_EVERY_MS = 5_000;

export interface Connection {
  tables: Tables;
  lock?: LockWatch;
  /** Set when the tables only stand in for a store that could not be opened for writing, and so must not be written. */
  standIn?: { cause: unknown; reopen(): Promise<Tables> };
  postgres?: {
    url: string;
    /** Writes read and then decide, so those of a workspace take turns, as all do on SQLite. */
    takeTurn(tx: Tables, workspace: string): Promise<void>;
    /** The same for a workspace's roll-ups, apart, so that no sync holds up the events. */
    takeRollUpTurn(tx: Tables, workspace: string): Promise<void>;
    /** Has the workspace's nodes look at the store once the transaction commits. */
    notify(tx: Tables, workspace: string): Promise<void>;
    condition(): Promise<EngineCondition>;
    /** From now on, queries fail promptly while the database is out of reach, and the outage is told. */
    guard(workspace: string, outage: Outage): void;
    /** Sets who hears the workspace's notices, on a new connection whenever one is lost. */
    listen(listener: NoticeListener | undefined): void;
  };
}

/** One process's connection to one workspace. */
export class Database {
  /** Tells this process's claims and revisions from those of others. */
  readonly processId = randomUUID();
  /** Why the last write failed, until one succeeds. */
  writeProblem: string | undefined;
  readonly outage: Outage;
  private lastWrite: Promise<unknown> = Promise.resolve();
  private triedAt = performance.now();
  private warned = false;

  constructor(
    private connection: Connection,
    readonly workspace: string,
    /** How long the text of a query may be stored. */
    readonly retentionDays: number,
    private readonly log: Log,
  ) {
    this.outage = new Outage(log);
    connection.postgres?.guard(workspace, this.outage);
    if (connection.standIn) this.refusal(connection.standIn.cause);
  }

  get read(): Tables {
    return this.connection.tables;
  }

  get postgres(): Connection["postgres"] {
    return this.connection.postgres;
  }

  /**
   * One transaction. Writes keep their order, also while one waits for another process. One that decides nothing from
   * what it reads, and adds no revision, need not be `inTurn` with other nodes' writes. One that has not begun
   * within `waitMs` is refused, and never runs.
   */
  write<T>(
    work: (tx: Tables) => Promise<T>,
    { inTurn = true, waitMs }: { inTurn?: boolean; waitMs?: number } = {},
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      let late: GatewayError | undefined;
      const giveUp = () => {
        late = new GatewayError("store_unavailable", "The store is busy.", { hint: "Try again shortly." });
        reject(late);
      };
      const timer = waitMs === undefined ? undefined : setTimeout(giveUp, waitMs);
      const unlessLate = (tx: Tables) => {
        clearTimeout(timer);
        return late ? Promise.reject(late) : work(tx);
      };
      this.lastWrite = this.lastWrite
        .then(() => (late ? Promise.reject(late) : this.commit(unlessLate, inTurn)))
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }

  async close(): Promise<void> {
    await this.lastWrite;
    await this.read.destroy();
  }

  private async commit<T>(work: (tx: Tables) => Promise<T>, inTurn: boolean): Promise<T> {
    try {
      if (this.connection.standIn) await this.reopen(this.connection.standIn);
      const outcome = await whenFree(
        () =>
          this.read.transaction().execute(async (tx) => {
            if (inTurn && this.postgres) await this.postgres.takeTurn(tx, this.workspace);
            return work(tx);
          }),
        this.connection.lock,
      );
      this.writeProblem = undefined;
      return outcome;
    } catch (error) {
      throw error instanceof GatewayError && !(error instanceof DamagedStore) ? error : this.refusal(error);
    }
  }

  /** The disk may have room again. */
  private async reopen({ cause, reopen }: NonNullable<Connection["standIn"]>): Promise<void> {
    if (performance.now() - this.triedAt < REOPEN_EVERY_MS) throw cause;
    this.triedAt = performance.now();
    // The stand-in is left to the garbage collector, as a read may still be using it.
    this.connection = { tables: await reopen(), lock: this.connection.lock };
  }

  private refusal(cause: unknown): GatewayError {
    const error = cause instanceof DamagedStore ? cause : unwritable(cause, this.postgres !== undefined);
    this.writeProblem = error.message;
    // On a disk that is nearly full, small writes succeed between large ones that fail.
    if (!this.warned)
      this.log.warn(`${error.message} Finds and calls go on, and are recorded once it can be. ${error.hint}`);
    this.warned = true;
    return error;
  }
}

function unwritable(cause: unknown, onPostgres: boolean): GatewayError {
  const refuse = (reason: string, hint: string) =>
    new GatewayError("store_unavailable", `The store can't be written: ${reason}.`, { hint, cause });
  if (onPostgres) {
    return refuse(
      messageOf(cause),
      "Check that the database is the primary, that its user may write, and that its disk has room.",
    );
  }
  return isBusy(rootCause(cause))
    ? refuse(
        "another process holds its write lock",
        "Try again. If it goes on, resume or end the Toolcaddy process that is suspended.",
      )
    : refuse(messageOf(cause), "Check that the data folder is writable and that its disk has room.");
}
