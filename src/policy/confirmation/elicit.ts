import type { Peer } from "../../domain/peer.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Answer, Ask, Question } from "./question.js";

/** The key of the gateway's own question, among a modern client's `inputRequests` and `inputResponses`. */
export const APPROVAL_KEY = "toolcaddy_approval";

/** For answers that are bound for a server. */
export function withoutApproval(responses: JsonObject): JsonObject {
  if (!isJsonObject(responses) || !Object.hasOwn(responses, APPROVAL_KEY)) return responses;
  const { [APPROVAL_KEY]: _ours, ...others } = responses;
  return others;
}

/** A client that names no mode has forms. */
function hasForms({ capabilities: { elicitation } }: Peer): boolean {
  return isJsonObject(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

function formOf({ text, always }: Question): JsonObject {
  const allow = always && {
    type: "string",
    title: "Allow",
    enum: ["once", "always"],
    enumNames: ["Once", `Always for ${always.join(", ")}, with any arguments`],
    default: "once",
  };
  return { message: text, requestedSchema: { type: "object", properties: allow ? { allow } : {} } };
}

function answerOf(response: unknown): Answer {
  if (!isJsonObject(response)) return "unanswered";
  if (response.action === "decline") return "declined";
  if (response.action !== "accept") return "unanswered";
  const choice = (isJsonObject(response.content) ? response.content.allow : undefined) ?? "once";
  return choice === "once" || choice === "always" ? choice : "unanswered";
}

export const declines = (responses: JsonObject) => answerOf(responses[APPROVAL_KEY]) === "declined";

/** How to ask this client's user, if it can be done. */
export function elicitFrom(peer: Peer | undefined): Ask | undefined {
  if (!peer || !hasForms(peer)) return undefined;
  return (question, signal) =>
    peer.ask({ [APPROVAL_KEY]: { method: "elicitation/create", params: formOf(question) } }, signal, question.key).then(
      (responses) => answerOf(responses[APPROVAL_KEY]),
      () => "unanswered",
    );
}
