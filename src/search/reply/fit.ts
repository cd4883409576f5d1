/** Fits a reply to its token budget, by choosing how fully to give each tool and which notes to keep. */
import type { Tool } from "../../domain/tool.js";
import { createPacer } from "../../lib/async.js";
import { listNames } from "../../lib/text.js";
import { CUT_NOTE, type Form } from "./entries.js";
import { type Entry, type Fits, NO_ROOM, type Reply } from "./reply.js";

export interface Candidate extends Omit<Entry, "form"> {
  leads: boolean;
  named?: boolean;
}

export interface SearchDraft {
  /** Best first. */
  hits: readonly Candidate[];
  /** The ids of named tools that are not among the hits. */
  omitted?: readonly string[];
  /** The most needed first. */
  notes: readonly string[];
  domains?: readonly string[];
  hintsFor(tools: readonly Tool[]): Record<string, string>;
}

interface Choices {
  /** For each hit. One without a form is left out. */
  forms: readonly (Form | undefined)[];
  notes: readonly string[];
  domains?: readonly string[];
  withHints: boolean;
  returnsFor: "none" | "best" | "all";
  withCutNote: boolean;
  /** Room for the ids of named tools that are left out. With none, they are only counted. */
  omittedBytes: number;
}

const OMITTED_BYTES = 400;
const WITH_WHOLE_SCHEMA: readonly (Form | undefined)[] = ["schema", "abridged", "whole"];

function buildReply({ hits, omitted = [], hintsFor }: SearchDraft, choices: Choices): Reply {
  const { forms, notes, domains, withHints, returnsFor, withCutNote, omittedBytes } = choices;
  const entries = hits.flatMap((hit, index) => {
    const form = forms[index];
    const withReturns = returnsFor === "all" || (returnsFor === "best" && hit.leads);
    return form ? [{ ...hit, form, returns: withReturns ? hit.returns : undefined }] : [];
  });
  const isCut = hits.some(
    ({ leads, direct }, index) => leads && direct?.needsSchema !== false && !WITH_WHOLE_SCHEMA.includes(forms[index]),
  );
  const missing = [...hits.flatMap(({ tool, named }, index) => (named && !forms[index] ? tool.id : [])), ...omitted];
  const missingNote =
    missing.length > 0 ? [`Named but left out, so ask again: ${listNames(missing, omittedBytes)}.`] : [];
  return {
    entries,
    domains,
    hints: withHints ? hintsFor(entries.map(({ tool }) => tool)) : undefined,
    notes: [...missingNote, ...notes, ...(isCut && withCutNote ? [CUT_NOTE] : [])],
  };
}

/**
 * Gives the leading hits whole and the runners-up as signatures, if that fits. Otherwise it builds the reply up from
 * nothing, adding the most useful part first.
 */
export async function fitSearch(draft: SearchDraft, fits: Fits): Promise<Reply> {
  const { hits, notes, domains } = draft;
  const pace = createPacer();
  const forms = hits.map(({ leads }): Form => (leads ? "whole" : "signature"));
  const ideal = buildReply(draft, {
    forms,
    notes,
    domains,
    withHints: true,
    returnsFor: "all",
    withCutNote: false,
    omittedBytes: OMITTED_BYTES,
  });
  if (await fits(ideal)) return ideal;

  let choices: Choices = {
    forms: hits.map(() => undefined),
    notes: [],
    withHints: false,
    returnsFor: "none",
    withCutNote: false,
    omittedBytes: 0,
  };
  let best = NO_ROOM;
  async function attempt(change: Partial<Choices>): Promise<void> {
    await pace();
    const reply = buildReply(draft, { ...choices, ...change });
    if (!(await fits(reply))) return;
    choices = { ...choices, ...change };
    best = reply;
  }
  async function give(form: Form, wanted: (hit: Candidate, now: Form | undefined) => boolean): Promise<void> {
    for (const [index, hit] of hits.entries()) {
      if (wanted(hit, choices.forms[index])) await attempt({ forms: choices.forms.with(index, form) });
    }
  }
  const leading = ({ leads }: Candidate) => leads;
  const isGiven = (name: string) =>
    hits.some(({ tool, direct }, index) => (direct?.name ?? tool.id) === name && choices.forms[index]);

  await give("bare", (hit) => hit === hits[0]);
  // A runner-up on its own would pass for the best hit.
  if (hits.length > 0 && !choices.forms[0]) return NO_ROOM;
  await attempt({ withCutNote: true });
  for (const note of notes) await attempt({ notes: [...choices.notes, note] });
  await give("bare", leading);
  await attempt({ omittedBytes: OMITTED_BYTES });
  if (domains) await attempt({ domains });
  await give("lean", leading);
  await attempt({ withHints: true });
  await give("schema", leading);
  await give("signature", ({ leads }, now) => leads && now === "bare");
  await give("bare", (hit) => !hit.leads && hit.offeredAs !== undefined && isGiven(hit.offeredAs.of));
  await give("bare", ({ offeredAs }, now) => !now && !offeredAs);
  await attempt({ returnsFor: "best" });
  await give("abridged", (_hit, now) => now === "schema");
  await give("signature", (_hit, now) => now === "bare");
  await give("whole", (_hit, now) => WITH_WHOLE_SCHEMA.includes(now));
  await attempt({ returnsFor: "all" });
  return best;
}

/** The reply with the most items, from 1 to `most`, that fits. */
export async function fitLongest(
  most: number,
  replyWith: (count: number) => Reply,
  fits: Fits,
): Promise<Reply | undefined> {
  let best: Reply | undefined;
  // All of them first: that is the usual case, and it needs no note about the rest.
  for (let low = 1, high = most, count = most; low <= high; count = Math.ceil((low + high) / 2)) {
    const reply = replyWith(count);
    if (await fits(reply)) [best, low] = [reply, count + 1];
    else high = count - 1;
  }
  return best;
}
