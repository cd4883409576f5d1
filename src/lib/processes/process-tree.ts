/** Tracks a launched process and all that it starts, so that they can be ended together. */
import { execFile } from "node:child_process";
import { onTick } from "../tick.js";
import { descendantGroups, unwatchGroup, watchGroup } from "./reaper.js";

const SURVEY_DELAY_MS = 2_000;

/** A process that was launched, and all that it starts. */
export interface ProcessTree {
  /**
   * Looks for descendants that have left the process group. This must happen while their parent lives, as nothing links
   * them to it afterwards.
   */
  findDescendants(): Promise<void>;
  /** Notes that the process did something, so it may have started another. Descendants are looked for shortly after. */
  noteActivity(): void;
  signal(signal: NodeJS.Signals): void;
  /** Kills whatever is left, after the process itself has exited. */
  end(): void;
}

class GroupTree implements ProcessTree {
  readonly #groups = new Set<number>();
  #surveying: NodeJS.Timeout | undefined;
  /** Groups that have ended are forgotten at each tick, far sooner than the system could reuse their ids. */
  #stopPruning: (() => void) | undefined;

  constructor(leader: number) {
    this.#add(leader);
  }

  async findDescendants(): Promise<void> {
    if (this.#groups.size === 0) return;
    const found = await descendantGroups([...this.#groups]).catch(() => []);
    const ended = this.#groups.size === 0;
    for (const id of found) this.#add(id);
    if (ended) this.end();
    else if (found.length > 0) this.#stopPruning ??= onTick(() => this.signal(0));
  }

  noteActivity(): void {
    this.#surveying ??= setTimeout(() => {
      this.#surveying = undefined;
      void this.findDescendants();
    }, SURVEY_DELAY_MS).unref();
  }

  signal(signal: NodeJS.Signals | 0): void {
    for (const id of this.#groups) {
      try {
        process.kill(-id, signal);
      } catch {
        this.#drop(id);
      }
    }
  }

  end(): void {
    clearTimeout(this.#surveying);
    this.#stopPruning?.();
    this.signal("SIGKILL");
    for (const id of this.#groups) this.#drop(id);
  }

  #add(id: number): void {
    this.#groups.add(id);
    watchGroup(id);
  }

  #drop(id: number): void {
    this.#groups.delete(id);
    unwatchGroup(id);
  }
}

/**
 * Windows has no groups, and needs no watcher for the process itself: Node keeps its children in a job that ends with
 * it. `taskkill` finds descendants through their living parent, whose id is not ours once it has exited.
 */
function windowsTree(pid: number, running: () => boolean): ProcessTree {
  return {
    findDescendants: async () => {},
    noteActivity() {},
    signal() {
      if (running()) execFile("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, () => {});
    },
    end() {},
  };
}

/** On POSIX the process must lead a group of its own. */
export function processTree(pid: number, running: () => boolean): ProcessTree {
  return process.platform === "win32" ? windowsTree(pid, running) : new GroupTree(pid);
}
