import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";

/** What each of the library's methods works on. */
export interface Session {
  core: Gateway;
  caller: Caller;
}
