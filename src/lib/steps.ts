/** The steps of the three flows, in their order. */
export type Step =
  | `sync.${"list" | "fingerprint" | "classify" | "scan" | "store" | "index" | "embed"}`
  | `find.${"split" | "filter" | "rank" | "cut"}`
  | `call.${"look_up" | "authorise" | "validate" | "reserve" | "confirm" | "bind" | "invoke" | "screen" | "record"}`;

/** Runs one step of a flow. It only labels the step. Every step passes through here, so tracing would go here. */
export function step<Result>(_name: Step, work: () => Result): Result {
  return work();
}
