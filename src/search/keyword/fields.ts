import type { Tool } from "../../domain/tool.js";
import { conditionsOf, failuresOf, labelsOf, requestsOf } from "../metadata-text.js";
import type { ArgumentText } from "../schema-text.js";

interface Field {
  weight: number;
  text(tool: Tool, args: readonly ArgumentText[]): string;
}

export const MAX_FIELD_LENGTH = 4000;

const name: Field = { weight: 2, text: (tool) => tool.name };
const server: Field = {
  weight: 1.5,
  text: (tool) => (tool.domain === tool.server ? tool.server : `${tool.server} ${tool.domain}`),
};
const description: Field = {
  weight: 1,
  text: ({ title, description, metadata }) =>
    [metadata.toolDescription, metadata.summary, title, description].join(" "),
};
const argumentNames: Field = { weight: 0.6, text: (_, args) => args.map(({ name }) => name).join(" ") };

/** What the keyword index reads of a tool. The index has room for 16 fields. */
export const FIELDS: readonly Field[] = [
  name,
  server,
  description,
  argumentNames,
  {
    weight: 0.6,
    text: (_, args) => args.map(({ description, choices }) => `${description} ${choices.join(" ")}`).join(" "),
  },
  { weight: 1, text: (tool) => labelsOf(tool).join(" ") },
  { weight: 0.8, text: (tool) => requestsOf(tool).join(" ") },
  { weight: 0.3, text: (tool) => [tool.serverDescription, ...failuresOf(tool)].join(" ") },
  { weight: 0.5, text: (tool) => conditionsOf(tool).join(" ") },
];

export const NAME_FIELD = FIELDS.indexOf(name);
export const SERVER_FIELD = FIELDS.indexOf(server);
export const DESCRIPTION_FIELD = FIELDS.indexOf(description);
export const ARGUMENT_NAMES_FIELD = FIELDS.indexOf(argumentNames);
