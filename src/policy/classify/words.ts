/** The verbs and nouns that tool names are made of, and how a name is read as actions. */
import type { SafetyClass } from "../../domain/safety-class.js";

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

const VERBS_BY_CLASS: Record<SafetyClass, ReadonlySet<string>> = {
  read: words(`
    get list read search find fetch query lookup look retrieve describe show view browse inspect count check compare
    analyze analyse explain summarize summarise calculate compute estimate validate preview discover explore recommend
    suggest predict identify detect diff grep ls ping echo whoami`),
  write: words(`
    create add update set write edit modify change put post patch insert upsert append prepend save store upload send
    reply forward publish unpublish submit comment move rename copy clone duplicate fork merge push pull commit checkout
    rebase apply assign unassign attach detach link unlink mark flag label tag star unstar pin unpin follow unfollow like
    unlike subscribe unsubscribe watch unwatch mute unmute lock unlock enable disable toggle activate deactivate start
    stop restart pause resume open close reopen cancel archive unarchive restore import export download sync refresh
    generate make build schedule reschedule book reserve order buy sell purchase trade swap pay charge refund transfer
    withdraw deposit mint stake sign approve reject accept decline dismiss acknowledge ack resolve unresolve complete
    finish register unregister join leave connect disconnect configure initialize init setup manage trigger dispatch
    rerun retry launch click type fill press drag navigate play record log track notify convert replace increment
    decrement renew rotate scale resize reorder sort shuffle provision allocate claim release enqueue dequeue pop
    consume redeem confirm switch index ingest reindex fix repair migrate upgrade login logout vote mutate alter hide wire`),
  privileged: words(`
    execute exec eval run invoke spawn sudo ssh install deploy grant revoke authorize deauthorize impersonate invite
    share unshare chmod chown ban unban kick`),
  destructive: words(`
    delete del remove rm rmdir drop destroy purge erase wipe truncate clear empty flush prune kill terminate uninstall
    reset overwrite discard trash forget expunge evict shutdown reboot teardown cleanup rollback revert burn`),
};

export const VERB_CLASS: ReadonlyMap<string, SafetyClass> = new Map(
  Object.entries(VERBS_BY_CLASS).flatMap(([safety, verbs]) => [...verbs].map((verb) => [verb, safety as SafetyClass])),
);

/** Verbs that just as often name a thing, wherever they stand: `get_commit`, `order_list`. */
export const ALSO_NOUNS = words(`
  search query list view count check diff preview estimate lookup
  post patch store reply forward comment duplicate fork merge push pull commit checkout link flag label tag star pin like
  watch lock resume open archive import export download sync build schedule book reserve order purchase trade swap pay
  charge refund transfer deposit mint stake sign complete register leave setup trigger dispatch launch click type press
  play record log track scale claim release pop switch index upgrade login vote share run deploy grant invite ssh
  trash empty burn wire`);

/** Verbs that name a thing only after another verb: `get_change`, but `change_view`. */
const NOUNS_AFTER_A_VERB = words(`
  read update set edit change upload copy clone mark follow start stop close refresh buy sell join retry fill sort move
  put fix repair make install ban drop reset cleanup rollback`);

/** Verbs that honest read-only tools use too, such as `generate_chart`: the tool's own word settles it. */
export const MAY_ONLY_READ = words(`
  generate convert resolve navigate sort shuffle refresh connect initialize init start stop make run execute invoke`);

/** Verbs that say a tool reads when they open its description, though not in a name. */
export const DESCRIBES_READING = words("return provide display obtain enumerate");

/** Verbs after which an `action` argument is more likely a filter than a choice of operation. */
export const FILTERING_VERBS = words("get list search find count");

/** Verbs that run whatever code they are given. */
export const RUNNING_VERBS = words("run execute exec eval evaluate invoke inject send");

export const CODE_NOUNS = words(`
  code script scripts command commands cmd shell bash powershell terminal js javascript python applescript repl`);

/** Languages that both read and write, so that "query" proves nothing. */
export const QUERY_LANGUAGES = words("sql cypher graphql gremlin");

/** Changing one of these changes who may do what. */
export const ACCESS_NOUNS = words(`
  permission permissions role roles acl acls access privilege privileges policy policies iam collaborator collaborators
  member members membership password passwords credential credentials secret secrets apikey sharing firewall admin`);

/** A name that has no verb and ends in one of these is a lookup, as in `git_status`. */
export const LOOKUP_NOUNS = words("status info information details stats statistics history overview help docs");

/** Words after which another action may start, as in `get_or_create`. */
export const CONJUNCTIONS = words("and or then");

/** Words that end the object of a verb, as in `get_issue_by_id`. */
export const PREPOSITIONS = words("by for from to in into on of with at as via using");

export const FILLERS = words("a an the all my new up many");

/** Words that come before a description's verb, as in "Use this tool to list". */
export const PREAMBLE = words("use used this the a tool function endpoint to will can allows lets you helps that");

/** One thing that a name says its tool does, with the words on each side of the verb. */
export interface Action {
  verb: string;
  before: string[];
  after: string[];
}

const WORD = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z][a-z\d]*/g;

/** The words of a name in any case style, in lower case. */
export function splitName(name: string): string[] {
  return (name.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** A verb that can't be read as a noun, even after another verb. */
export function isPlainVerb(word: string): boolean {
  return VERB_CLASS.has(word) && !ALSO_NOUNS.has(word) && !NOUNS_AFTER_A_VERB.has(word);
}

/** One action for each clause that has a verb: two for `get_or_create_user`. */
export function findActions(words: string[]): Action[] {
  const actions: Action[] = [];
  let start = 0;
  for (let end = 0; end <= words.length; end++) {
    if (end < words.length && !CONJUNCTIONS.has(words[end] as string)) continue;
    const clause = words.slice(start, end);
    const at = verbPosition(clause);
    if (at !== -1)
      actions.push({ verb: clause[at] as string, before: clause.slice(0, at), after: clause.slice(at + 1) });
    start = end + 1;
  }
  return actions;
}

/** The first verb, wherever a service prefix leaves it, unless it is a noun before the real one: `label_create`. */
function verbPosition(clause: string[]): number {
  const first = clause.findIndex((word) => VERB_CLASS.has(word));
  if (first === -1 || !ALSO_NOUNS.has(clause[first] as string)) return first;
  const plain = clause.findIndex(isPlainVerb);
  if (plain !== -1) return plain;
  return NOUNS_AFTER_A_VERB.has(clause.at(-1) as string) && clause.at(-1) !== "read" ? clause.length - 1 : first;
}
