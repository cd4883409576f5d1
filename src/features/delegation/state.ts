import type { CallOptions, Calls } from "../../calls/api.js";
import type { CatalogView } from "../../catalog/view.js";
import type { ChatConfig, Config } from "../../config/config.js";
import type { DelegateConfig } from "../../config/delegate.js";
import type { Caller } from "../../domain/caller.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { Message, ModelCall } from "../../models/chat/conversation.js";
import type { Find } from "../../search/criteria.js";
import type { Provision } from "../../search/reply/provisioned.js";
import type { Delegation } from "./api.js";

/** All that a delegation has done. It is plain JSON, so that another node can go on with it. */
export interface State extends Omit<Delegation, "error" | "blocks"> {
  messages: Message[];
  /** The tools on offer, best first, each with the search that found it. */
  offered: { id: string; queryId?: string }[];
  /** What the model has asked for and not yet been told the result of. */
  pending: ModelCall[];
}

export type AgentDeps = Calls & { config: Config; view(caller: Caller): CatalogView; find: Find; provision: Provision };

/** One request's work on a delegation. */
export interface Run {
  deps: AgentDeps;
  state: State;
  /** Confined to the domain. */
  caller: Caller;
  chat: ChatConfig;
  limits: DelegateConfig;
  options: CallOptions & { signal: AbortSignal };
  tell(message: string): void;
  warnings: Map<unknown, JsonObject>;
  attachments: JsonObject[];
}
