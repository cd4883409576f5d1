import { z } from "zod";
import { isJsonObject, type JsonObject } from "./values.js";

/**
 * A Zod schema for any JSON object, which is passed on as it came. `z.record` would copy it, and drop a `__proto__`
 * key.
 */
export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object").meta({ type: "object" });
