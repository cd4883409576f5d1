import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { buildTool } from "../../src/catalog/build-tool.js";
import { fingerprintJson } from "../../src/lib/json/fingerprint.js";
import { createValidator } from "../../src/lib/json-schema/validate.js";

export const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const OPTIONS = { strict: false, validateFormats: false, logger: false } as const;
export const draft07 = new Ajv(OPTIONS);
export const draft2020 = new Ajv2020(OPTIONS);

export const passesMetaSchemas = (schema) =>
  draft07.validate(DRAFT_07, schema) && draft2020.validate("https://json-schema.org/draft/2020-12/schema", schema);

export function toolWith(schemas) {
  const definition = { name: "t", ...schemas };
  return buildTool({ name: "s" }, { definition, fingerprint: fingerprintJson(definition) });
}

const validate = createValidator();

export const problemsOf = async (inputSchema, args) =>
  (await validate(toolWith({ inputSchema }), args)).map(({ field, problem }) => `${field} ${problem}`);

export const name = fc.constantFrom("a", "b", "c");

export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, 0, 1, 2, 2.5, -1, "", "a", "b", "ab"),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(name, tie("value"), { noNullPrototype: true }),
  ),
}));

/** Schemas of a few keywords each, drawn from those given. */
export const schemasOf = (keywords) =>
  fc.letrec((tie) => ({
    schema: fc.oneof({ maxDepth: 3 }, fc.constant({}), {
      weight: 8,
      arbitrary: fc
        .array(
          fc.oneof(...Object.entries(keywords(tie("schema"))).map(([key, of]) => fc.tuple(fc.constant(key), of))),
          {
            minLength: 1,
            maxLength: 3,
          },
        )
        .map(Object.fromEntries),
    }),
  })).schema;
