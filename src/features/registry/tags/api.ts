import type { Caller } from "../../../domain/caller.js";
import type { AccessChange } from "./access.js";
import type { TagNode } from "./tree.js";

export interface RetagOptions {
  /** Change nothing, and report what would otherwise be a refusal. */
  dryRun?: boolean;
  /** Go on, though a profile or token gains or loses tools by it. */
  allowAccessChange?: boolean;
  /** Go on, though the tag will stay where a server's entry gives it. */
  storedOnly?: boolean;
}

/** As REST and `--json` give it. */
export interface Retagging {
  /** The ids of the tools whose stored tags change. */
  tools: string[];
  /** The servers whose entry, or whose code, gives the tag. It stays there. */
  kept_by: string[];
  access_changes: AccessChange[];
  dry_run: boolean;
}

/** A change takes in every tag below the one named. It is for admins, and is made to all tools or to none. */
export interface Tags {
  /** Of the tools that the registry lists for this caller. */
  list(caller: Caller): Promise<TagNode[]>;
  /** `to` is a whole path. If it is in use, the two merge. */
  rename(caller: Caller, tag: string, to: string, options?: RetagOptions): Promise<Retagging>;
  /** With no parent, to the top. */
  move(caller: Caller, tag: string, parent: string | undefined, options?: RetagOptions): Promise<Retagging>;
  remove(caller: Caller, tag: string, options?: RetagOptions): Promise<Retagging>;
}
