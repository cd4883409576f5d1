import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { JsonObject } from "../../../src/lib/json/values.js";
import type { RegistryEntry } from "../../../src/operations/schemas.js";
import { Button } from "../../ui/controls.js";
import { Json } from "../../ui/text.js";

export const RISKS: Partial<Record<RegistryEntry["safety"], string>> = {
  destructive: "It is destructive: what it deletes or overwrites may be gone for good.",
  privileged: "It is privileged: it can run code, or change who has access.",
};

export function Confirm(props: { tool: RegistryEntry; args: JsonObject; onAnswer(run: boolean): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="card confirm"
      aria-labelledby={id}
      onClose={(event) => props.onAnswer(event.currentTarget.returnValue === "run")}
    >
      <div class="stack">
        <h2 id={id}>Run {props.tool.tool_id}?</h2>
        <p>This is a real call. {RISKS[props.tool.safety]}</p>
        <Json value={props.args} />
        <div class="row">
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <Button kind="danger" onClick={() => dialog.current?.close("run")}>
            Yes, run it
          </Button>
        </div>
      </div>
    </dialog>
  );
}
