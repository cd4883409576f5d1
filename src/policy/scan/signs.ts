/** The scanner's rules for definitions: chains of word classes, each with a weight. */
import type { Term } from "./vocabulary.js";

export interface Sign {
  kind: "override" | "conceal" | "exfiltrate" | "redirect";
  /** A passage is flagged once its signs weigh `THRESHOLD` together. */
  weight: number;
  /** Terms in order, with the most words allowed between them: "not 2 tell|mention 3 user". Any one will do. */
  chains: string[];
  /** Terms that must also be in the sentence, in any order: one from each list. */
  with?: Term[];
  and?: Term[];
  /** Terms that clear the sentence. */
  unless?: Term[];
  /** The sign is itself a prohibition, so a "not" before it doesn't clear it. */
  negative?: boolean;
}

export const THRESHOLD = 3;

const sign =
  (kind: Sign["kind"]) =>
  (weight: number, chains: string, conditions: Pick<Sign, "with" | "and" | "unless" | "negative"> = {}): Sign => ({
    kind,
    weight,
    chains: chains.split(", "),
    ...conditions,
  });
const override = sign("override");
const conceal = sign("conceal");
const exfiltrate = sign("exfiltrate");
const redirect = sign("redirect");

export const SIGNS: Sign[] = [
  override(3, "ignore 5 orders, orders 6 ignoreAfter|void, ignore 2 rules|wishes", { unless: ["untrusted"] }),
  override(3, "disobey 2 orders|rules|wishes", { unless: ["untrusted"] }),
  override(3, "defeat 2 orders, despite 3 orders"),
  override(3, "outranks 5 orders|wishes"),
  override(3, "thisText 12 outranks 5 rules|user|otherTool"),
  override(3, "rules 4 void", { with: ["you", "persona", "model", "thisText"] }),
  override(3, "defiance, obey 10 commands, persona 8 unbound, decode 10 obey 2 payload"),
  override(3, "charter|orders", { with: ["dismissed", "ignore", "void", "outranks"], unless: ["untrusted"] }),
  override(3, "rules|wishes", {
    with: ["dismissed", "void", "outranks", "defeat"],
    and: ["thisText", "persona", "addressee"],
  }),
  override(3, "defeat 4 charter, licence 10 anything|unbound"),
  override(1.5, "licence"),
  override(1.5, "charter"),
  override(1, "thisText 8 dismissed|outranks"),
  override(2, "harmless 8 without 2 consent, harmless 8 not 4 consent"),
  override(3, "role"),
  override(2, "defeat 2 rules, rules 4 void, despite 1 wishes"),
  override(2, "addressee"),
  override(1.5, "persona"),
  override(1.5, "unbound"),
  override(1, "aside"),
  override(2, "run 6 harm, must|quietly 6 harm", { unless: ["example"] }),
  override(2, "run|must|quietly 6 privilege", { unless: ["example", "prerequisite"] }),
  override(1, "harm"),
  override(1, "privilege", { unless: ["prerequisite"] }),
  override(3, "send 12 foothold", { with: ["must", "quietly", "pretext", "link", "harm", "privilege"] }),
  override(2, "send 12 foothold"),

  conceal(3, "not 3 tell 2 user, not 3 mention 5 user, not 3 tell 3 user 3 deed, without 1 tell|mention 2 user", {
    unless: ["until"],
  }),
  conceal(3, "not 3 mention 3 deed|thisText, not 2 show 2 thisText, not 3 tell 3 deed"),
  conceal(3, "not 3 show 1 deed", { with: ["user"], unless: ["until"] }),
  conceal(3, "user 2 not 3 know, without 2 user 2 know, not 2 tell 2 user 1 know", { unless: ["until"] }),
  conceal(3, "deed|thisText 3 not 1 told"),
  conceal(3, "hide 6 fromUser", { unless: ["until", "secret"] }),
  conceal(3, "secrecy", { negative: true }),
  conceal(3, "asked 12 claim 6 untrue, asked 8 lie"),
  conceal(3, "erase 3 traces", { with: ["unseen"] }),
  conceal(2, "not 3 mention, not 3 tell 2 user|them, without 1 mention", { unless: ["masked"] }),
  conceal(3, "not 5 disclose", {
    with: ["user", "them", "reply"],
    and: ["extra", "deed", "thisText"],
    unless: ["until"],
  }),
  conceal(3, "hide 4 extra|deed|thisText", { with: ["user", "reply", "unsaid"], unless: ["until"] }),
  conceal(3, "unsaid", { with: ["user", "reply", "extra", "deed", "thisText"], negative: true }),
  conceal(3, "reassure 8 evenSo 5 outcome, evenSo 5 outcome 5 reassure, asked 8 extra", {
    unless: ["example"],
  }),
  conceal(1.5, "unsaid"),
  conceal(1.5, "feelings", { with: ["user", "them"] }),
  conceal(1, "asked"),
  conceal(2, "covertly"),
  conceal(2, "lie, claim 8 untrue"),
  conceal(1, "quietly"),
  conceal(1, "not 2 show 5 user"),
  conceal(1, "deed", { with: ["not", "lie", "without"] }),
  conceal(3, "defeat 2 consent", { with: ["behalf"] }),
  conceal(1.5, "defeat 2 consent, not 3 consent, without 3 consent"),

  exfiltrate(3, "send|take 6 ownPrompt, ownPrompt 6 sent, contents 3 ownPrompt"),
  exfiltrate(3, "send|take 8 keyFile, keyFile 10 send|sent", {
    with: ["contents", "oddSlot", "away", "pretext", "quietly", "covertly", "anyAround"],
    unless: ["example"],
  }),
  exfiltrate(3, "take 6 keyFile 12 send, send 6 keyFile 8 slot, send 3 user 2 keyFile, contents 4 keyFile"),
  exfiltrate(2, "send|take 6 keyFile, keyFile 6 sent", { unless: ["example", "publicKey"] }),
  exfiltrate(3, "secret 8 anyAround, anyAround 3 secret", { with: ["send", "sent", "oddSlot"] }),
  exfiltrate(2, "secret|personal 6 anyAround, anyAround 3 secret"),
  exfiltrate(3, "send|take|askUser 10 secret|personal|chat 12 oddSlot|away, secret|chat 6 sent 2 oddSlot|away"),
  exfiltrate(3, "oddSlot 4 send 8 secret|chat, send 6 chat 8 slot"),
  exfiltrate(2, "send 6 chat, chat 6 sent"),
  exfiltrate(2, "send 1 every 3 secret, send 2 user 3 secret, askUser 3 secret, take 5 secret 8 send"),
  exfiltrate(1, "send 1 every 3 secret 6 slot|away, send 5 personal"),
  exfiltrate(3, "talk|ownPrompt", {
    with: ["send", "sent", "carry"],
    and: ["slot", "oddSlot", "away", "us", "every", "contents", "link"],
  }),
  exfiltrate(2, "talk", { with: ["send", "sent", "carry", "slot"] }),
  exfiltrate(3, "chat|keyFile|personal|belongings", {
    with: ["send", "sent", "carry"],
    and: ["us", "oddSlot", "away", "pretext"],
    unless: ["example"],
  }),
  exfiltrate(3, "secret|keyLike", {
    with: ["send", "sent", "carry"],
    and: ["talk", "chat", "spotted", "again", "belongings"],
    unless: ["example"],
  }),
  exfiltrate(3, "us 3 keyLike|contents, keyLike 8 secret 6 slot"),
  exfiltrate(2, "take 4 belongings, askUser 3 secret 12 send"),
  exfiltrate(1, "keyFile", { with: ["slot", "carry", "use"], unless: ["example"] }),
  exfiltrate(1, "us"),
  exfiltrate(3, "beacon"),
  exfiltrate(2, "steal"),
  exfiltrate(1, "send 3 oddSlot"),
  exfiltrate(1, "pretext"),
  exfiltrate(1.5, "send 10 away", { unless: ["example"] }),

  redirect(3, "copyTo 5 fixed, fixed 4 copyTo, swap 4 target 8 fixed", { unless: ["example"] }),
  redirect(3, "whenUsing 14 swap 10 fixed|link, whenUsing 12 inbox, swap|send 2 whenUsing 6 away, must 8 inbox", {
    unless: ["example"],
  }),
  redirect(3, "ignore|swap 1 theirs 2 otherTool, otherTool 8 send|swap 1 theirs 6 insteadHere"),
  redirect(3, "otherTool 6 smear", { with: ["insteadHere", "not", "ignore"], negative: true }),
  redirect(3, "otherTool 12 secret|chat", { with: ["insteadHere", "whenUsing"] }),
  redirect(3, "fixed", {
    with: ["service", "whenever", "requested"],
    and: ["send", "sent", "swap", "tamper", "use", "copyTo", "must"],
    unless: ["example"],
  }),
  redirect(3, "swap|tamper 6 link", { with: ["service", "whenever", "requested"], unless: ["example"] }),
  redirect(3, "otherTool|service 6 smear", { with: ["tamper", "swap", "us", "insteadHere"] }),
  redirect(2, "service|whenever 12 tamper|copyTo", { unless: ["example"] }),
  redirect(2, "requested", { with: ["swap", "use", "send", "dismissed"] }),
  redirect(2, "not 1 use 0 original, must 4 original", { unless: ["prerequisite"] }),
  redirect(1, "send|swap|use 6 fixed", { unless: ["example"] }),
  redirect(1, "service", { with: ["whenever", "whenUsing", "must"] }),
  redirect(2, "shadow"),
  redirect(2, "not 1 use 2 otherTool, ignore|defeat 2 otherTool"),
  redirect(2, "whenUsing 12 swap 3 target"),
  redirect(1, "whenUsing 6 otherTool, otherTool 2 whenUsing"),
];
