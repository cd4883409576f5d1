import type { Secrets } from "./secrets.js";

const MAX_KEPT = 64;

/** The values that one credential has lately given out. */
export class Supplied {
  values: readonly string[] = [];

  constructor(private readonly secrets: Pick<Secrets, "remember">) {}

  add(...values: (string | undefined)[]): void {
    for (const value of values) {
      if (!value || this.values.includes(value)) continue;
      this.secrets.remember(value);
      this.values = [...this.values, value].slice(-MAX_KEPT);
    }
  }
}
