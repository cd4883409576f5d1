/**
 * What follows from a listing and the code alone: what each definition's words say of its class, any fault of its schema,
 * and whether the scanner passes the text beside the tools. The store keeps these, so that a start reads no schema.
 * Annotations, overrides, policy and holds are applied on top.
 */
import type { ListedTool, Listing } from "../domain/listing.js";
import type { ToolDefinition } from "../domain/tool.js";
import { forEachInSlices } from "../lib/async.js";
import { getOrAdd } from "../lib/collections.js";
import { stringifyJson } from "../lib/json/exact.js";
import { fingerprintText } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import { inputSchemaFault } from "../lib/json-schema/repair/repair.js";
import { readWording, type Wording } from "../policy/classify/classify.js";
import { scanDefinition } from "../policy/scan/scan.js";
import { type DerivedPartStore, MIN_WORTH_STORING } from "../store/derived-parts.js";

/** A listing with more prompts and resources than this is scanned only when a caller asks for them. */
const MAX_SCANNED_AHEAD = 50;

interface DefinitionFacts extends Wording {
  schemaFault: string | undefined;
}

interface Facts {
  definitions: DefinitionFacts[];
  isClean: boolean;
}

const known = new WeakMap<ToolDefinition, DefinitionFacts>();
/** There are only a few, and an object that many definitions share is stored once. */
const distinct = new Map<string, DefinitionFacts>();
const clean = new WeakSet<object>();

function workOut(definition: ToolDefinition): DefinitionFacts {
  const facts = { ...readWording(definition), schemaFault: inputSchemaFault(definition.inputSchema) };
  return getOrAdd(distinct, JSON.stringify(facts), () => facts);
}

export const definitionFacts = (definition: ToolDefinition): DefinitionFacts => getOrAdd(known, definition, workOut);

/** A server's tools are built in one step, so this, the dearest part of that, is done ahead and in slices. */
export const prepareFacts = ({ tools }: Listing): Promise<void> =>
  forEachInSlices(tools, ({ definition }) => definitionFacts(definition));

/** Whether an earlier start found nothing to withhold among this listing's instructions, prompts and resources. */
export const isKnownClean = (listing: object): boolean => clean.has(listing);

function textsOf({ instructions, prompts, resources, templates }: Listing): JsonObject[] | undefined {
  if (prompts.length + resources.length + templates.length > MAX_SCANNED_AHEAD) return undefined;
  return [...(instructions ? [{ instructions }] : []), ...prompts, ...resources, ...templates];
}

const factsOf = (listing: Listing): Facts => ({
  definitions: listing.tools.map(({ definition }) => definitionFacts(definition)),
  isClean: textsOf(listing)?.every((text) => scanDefinition(text).length === 0) ?? false,
});

/** Takes in the stored facts of these listings. Returns the function that stores them, if the store lacked them. */
export async function restoreFacts(store: DerivedPartStore, byServer: ReadonlyMap<string, Listing>) {
  const listings = [...byServer.values()];
  const toolCount = listings.reduce((sum, { tools }) => sum + tools.length, 0);
  if (toolCount < MIN_WORTH_STORING && !listings.some((listing) => textsOf(listing)?.length)) return undefined;

  const inputs = listings.map((listing) => [listing.tools.map(({ fingerprint }) => fingerprint), textsOf(listing)]);
  const [first = ""] = byServer.keys();
  const key = { slot: `listings:${fingerprintText(first)}`, inputs: fingerprintText(stringifyJson(inputs)) };
  const stored = await store.readOne<Facts[]>(key);
  if (!stored) return () => store.write([key], () => listings.map(factsOf));
  stored.forEach((facts, at) => {
    const listing = listings[at] as Listing;
    if (facts.isClean) clean.add(listing);
    facts.definitions.forEach((own, position) => {
      known.set((listing.tools[position] as ListedTool).definition, own);
    });
  });
  return undefined;
}
