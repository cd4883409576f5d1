import { z } from "zod";

/** Digits in quotes have only one meaning. */
const unquote = (value: unknown) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value);

export const count = z.preprocess(unquote, z.int().positive());
export const duration = z.preprocess(unquote, z.number().positive());
export const countFromZero = z.preprocess(unquote, z.int().min(0));
