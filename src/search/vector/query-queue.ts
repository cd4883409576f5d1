/** Tells a model that is working through a queue of queries from one that hangs. */
import { setImmediate as readAnswers } from "node:timers/promises";
import { settlesWithin } from "../../lib/async.js";

/** A query's place among those that the model has yet to answer. */
export interface Place {
  /** When it joined or, if later, when a query ahead of it was answered. By `performance.now()`. */
  movedAt: number;
}

export class QueryQueue {
  readonly #places = new Set<Place>();

  get length(): number {
    return this.#places.size;
  }

  join(): Place {
    const place = { movedAt: performance.now() };
    this.#places.add(place);
    return place;
  }

  /** Only those behind move up, so a request that hangs alone is not waited for while later ones are answered. */
  answered(place: Place): void {
    const now = performance.now();
    let isBehind = false;
    for (const other of this.#places) {
      if (isBehind) other.movedAt = now;
      isBehind ||= other === place;
    }
  }

  leave(place: Place): void {
    this.#places.delete(place);
  }
}

/** Waits for `work` until the place has not moved for `patienceMs`, and says whether it settled. */
export async function settlesWhileMoving(work: Promise<unknown>, place: Place, patienceMs: number): Promise<boolean> {
  for (let left = patienceMs; left > 0; left = place.movedAt + patienceMs - performance.now()) {
    if (await settlesWithin(work, left)) return true;
    // After the event loop was held up, timers run before the answers that came meanwhile are read.
    await readAnswers();
  }
  return false;
}
