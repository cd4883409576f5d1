import { LISTED_TAGS } from "../../../domain/tags.js";
import type { ToolDefinition } from "../../../domain/tool.js";
import { messageOf } from "../../../lib/errors.js";
import { listOf, objectOf } from "../../../lib/json/values.js";
import { LIMITS, overSize } from "../../../lib/limits.js";
import { methodHints } from "../../rest/method-hints.js";
import type { Plan } from "../plan.js";
import { type Description, textAt } from "../read/description.js";
import { baseOf, isWritten, placesOf, type Setting } from "./access.js";
import { addBody } from "./body.js";
import { addParameters, Inputs } from "./inputs.js";
import { nameOperations } from "./names.js";
import { type Entry, entriesOf, type Operation, operationOf } from "./operations.js";
import { acceptOf, outputSchemaOf, successesOf } from "./outputs.js";
import { Schemas } from "./schemas.js";
import { swaggerServer } from "./swagger.js";

const MAX_PROSE_LENGTH = 8_000;
const MAX_WARNINGS = 20;

export interface Built {
  tools: ToolDefinition[];
  plans: Map<string, Plan>;
  warnings: string[];
  /** The description's main server. */
  base: string | undefined;
}

/** It ends with the route, which also makes a moved operation a changed definition. */
function describe({ method, path }: Entry, operation: Operation): string {
  const [summary = "", details = ""] = [textAt(operation.summary), textAt(operation.description)];
  const prose = details.startsWith(summary) ? details : `${summary}\n\n${details}`.trim();
  const route = `${operation.deprecated === true ? "Deprecated. " : ""}${method} ${path}`;
  return `${prose.slice(0, MAX_PROSE_LENGTH)}\n\n${route}`.trim();
}

function toolOf(name: string, entry: Entry, schemas: Schemas, setting: Setting): [ToolDefinition, Plan] {
  const { description } = schemas;
  const { method, path } = entry;
  const operation = operationOf(description, entry);
  const allPlaces = placesOf(description, operation.security);
  const places = allPlaces?.filter((place) => !("name" in place && isWritten(setting, place.in, place.name))) ?? null;
  const isKey = (location: string, key: string) =>
    places?.some((place) => place.in === location && "name" in place && place.name.toLowerCase() === key.toLowerCase());

  const inputs = new Inputs(schemas);
  const parameters = addParameters(inputs, path, operation.parameters, (location, key) =>
    Boolean(isWritten(setting, location, key) || (setting.auth && isKey(location, key))),
  );
  const requestBody = description.follow(operation.requestBody);
  const bodiless = method === "GET" || method === "HEAD";
  if (bodiless && requestBody.required === true) throw new Error(`a ${method} can't carry the body that it requires`);
  const body = bodiless ? undefined : addBody(inputs, requestBody);

  const successes = successesOf(schemas, operation.responses);
  const outputSchema = method === "HEAD" ? undefined : outputSchemaOf(schemas, successes);
  const tags = listOf(operation.tags).flatMap((tag) => textAt(tag) ?? []);
  const definition = {
    name,
    description: describe(entry, operation),
    inputSchema: inputs.schema(),
    ...(outputSchema && { outputSchema }),
    annotations: methodHints(method),
    ...(tags.length > 0 && { _meta: { [LISTED_TAGS]: tags } }),
  };
  const base = baseOf(description, operation.servers, setting);
  return [definition, { method, base, path, parameters, body, accept: acceptOf(successes), places }];
}

/** A tool for each operation. One that can't be understood is left out, with a warning. */
export function buildTools(description: Description, setting: Setting): Built {
  const { root } = description;
  const schemas = new Schemas(description);
  const base = baseOf(description, description.isSwagger ? [swaggerServer(description)] : root.servers, setting);
  const tools: ToolDefinition[] = [];
  const plans = new Map<string, Plan>();
  const warnings: string[] = [];
  let room: number = LIMITS.descriptionBytes;
  const leaveOut = (what: string, error: unknown) => warnings.push(`${what} is left out: ${messageOf(error)}.`);

  for (const [entry, name] of nameOperations(entriesOf(description, leaveOut))) {
    try {
      // A type is copied into each tool that uses it, so the tools can far outgrow their description.
      if (room < 0) throw new Error(`the tools before it are ${overSize(LIMITS.descriptionBytes)}`);
      const [definition, plan] = toolOf(name, entry, schemas, setting);
      room -= JSON.stringify(definition).length;
      tools.push(definition);
      plans.set(name, plan);
    } catch (error) {
      leaveOut(`${entry.method} ${entry.path}`, error);
    }
  }
  for (const problem of schemas.problems) warnings.push(`A schema is read as any value: ${problem}.`);
  const more = warnings.splice(MAX_WARNINGS).length;
  if (more > 0) warnings.push(`Its description has ${more} more such faults.`);
  if (Object.keys(objectOf(root.paths)).length === 0) warnings.push('Its description has no "paths".');
  if ([...plans.values()].some((plan) => !plan.base)) {
    warnings.push('Its description gives no whole address, so it needs a "url" to be called.');
  }
  return { tools, plans, warnings, base };
}
