import { z } from "zod";
import { isJsonObject, type JsonObject } from "./values.js";

/** Passed on as it came: `z.record` would copy it, and drop a key named `__proto__`. */
export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object").meta({ type: "object" });
