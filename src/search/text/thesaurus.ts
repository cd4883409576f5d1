/** Abbreviations and synonyms that are common in requests for tools. */
import { toTerms } from "./terms.js";

/** Short forms, each with what it stands for. Either finds the other. */
const ABBREVIATIONS = `
  pr pull request, mr merge request, repo repository, db database, k8s kubernetes, msg message, dir directory,
  doc document, config configuration, env environment, info information, img image, pic picture, auth authentication,
  org organization, app application, dm direct message, ts typescript, js javascript, py python, md markdown,
  ppt powerpoint, pptx powerpoint, xlsx excel, docx word document, txt text, stats statistics, cmd command,
  exec execute, pkg package, dep dependency, vm virtual machine, param parameter, arg argument, var variable,
  func function, lib library, admin administrator, acct account, addr address, appt appointment, mtg meeting,
  tx transaction, txn transaction, qty quantity, calc calculate, del delete, rm remove, ls list, mv move, cp copy,
  ns namespace, svc service, spec specification, perf performance, prod production, vuln vulnerability,
  pwd password, creds credentials, ooo out of office, ci continuous integration, fx exchange rate, tz timezone`;

/** Verbs that ask for the same kind of operation. */
const ACTIONS = [
  "create add new make insert open generate",
  "get read fetch retrieve show view describe",
  "list search find query lookup browse",
  "update edit modify change set rename patch",
  "delete remove erase drop clear",
  "run execute start launch trigger invoke",
];

const SYNONYMS = [
  ...ACTIONS,
  ...`stop kill terminate cancel, send post, write save store, close complete finish resolve, navigate visit go,
  link associate connect attach, fill type enter, buy purchase order, book reserve, approve accept, reject decline deny,
  copy duplicate clone, undo revert restore, calculate compute, check verify validate, convert transform,
  email mail message, folder directory, issue ticket bug, image picture photo, meeting event appointment, task todo,
  website web page url, price cost quote, movie film, song track music, customer client, company organization,
  command shell terminal, chart graph plot, spreadsheet sheet workbook, presentation slide deck`.split(","),
];

/** Changes that often have no tool of their own, and are made through a general one. This holds one way only. */
const SMALL_CHANGES = new Set(toTerms("archive mark assign move reschedule enable disable"));
const GENERAL_CHANGES = toTerms("update modify edit");

/** For each phrase, as its terms with spaces between, the other phrases in its groups. */
function relate(groups: readonly string[][]): Map<string, string[][]> {
  const related = new Map<string, string[][]>();
  for (const phrases of groups.map((group) => group.map(toTerms))) {
    for (const phrase of phrases) {
      const key = phrase.join(" ");
      related.set(key, [...(related.get(key) ?? []), ...phrases.filter((other) => other !== phrase)]);
    }
  }
  return related;
}

const abbreviations = relate(ABBREVIATIONS.split(",").map((entry) => entry.trim().split(/(?<=^\S+) /)));
const synonyms = relate(SYNONYMS.map((group) => group.trim().split(" ")));
const actions = new Map(ACTIONS.flatMap((verbs, action) => toTerms(verbs).map((verb) => [verb, action])));

/** The long forms of a short one, or the reverse. A phrase is one term, or two with a space between. */
export const abbreviationForms = (phrase: string): string[][] => abbreviations.get(phrase) ?? [];

export const findSynonyms = (term: string): string[] =>
  SMALL_CHANGES.has(term) ? GENERAL_CHANGES : (synonyms.get(term)?.flat() ?? []);

/** The same number for verbs of one kind of operation, and nothing for any other term. */
export const actionGroup = (term: string): number | undefined => actions.get(term);
