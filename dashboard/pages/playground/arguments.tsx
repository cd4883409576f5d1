import { useId, useMemo, useState } from "preact/hooks";
import { stringifyJson } from "../../../src/lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../../src/lib/json/values.js";
import type { FieldProblem } from "../../../src/lib/json-schema/validate.js";
import { blankDraft, type Draft, draftOf, readDraft } from "../../schema/draft.js";
import { shapeOf } from "../../schema/shape.js";
import { Segments } from "../../ui/controls.js";
import { Properties } from "./fields.js";

/** A call's arguments, as a form or as JSON. Changing between the two keeps what was typed, or says why it can't. */
export function useArguments(schema: JsonObject, onEdit: () => void) {
  const shape = useMemo(() => shapeOf(schema, schema), [schema]);
  const [draft, setDraft] = useState<Draft>(() => (shape.kind === "object" ? blankDraft(shape) : { json: "{}" }));
  const [problems, setProblems] = useState<readonly FieldProblem[]>([]);
  const id = useId();
  const json = typeof draft === "object" && "json" in draft ? draft.json : undefined;

  /** Undefined if there are problems, which are then shown. */
  function read(): JsonObject | undefined {
    const { value = {}, problems } = readDraft(shape, draft);
    if (!isJsonObject(value)) problems.push({ field: "", problem: "must be a JSON object" });
    setProblems(problems);
    return problems.length === 0 && isJsonObject(value) ? value : undefined;
  }

  function show(asJson: boolean): void {
    const value = asJson === (json !== undefined) ? undefined : read();
    if (!value) return;
    const next = asJson ? { json: stringifyJson(value, 2) } : draftOf(shape, value);
    if (asJson || next instanceof Map) setDraft(next);
    else setProblems([{ field: "", problem: "have a key that the form has no field for, so they stay as JSON" }]);
  }

  function edit(next: Draft): void {
    setDraft(next);
    onEdit();
  }

  const editor = (
    <>
      <div class="row spread">
        <h3 id={id}>Arguments</h3>
        {shape.kind !== "object" ? (
          <span class="small muted">Its schema names none. Any that you add go as JSON.</span>
        ) : (
          <Segments
            label="Edit as"
            value={json !== undefined}
            options={[
              [false, "Form"],
              [true, "JSON"],
            ]}
            onChange={show}
          />
        )}
      </div>
      {json === undefined ? (
        <Properties shape={shape} path="" draft={draft} problems={problems} onChange={edit} />
      ) : (
        <div class="field">
          <textarea
            class="mono whole"
            rows={6}
            aria-labelledby={id}
            aria-invalid={problems.length > 0}
            spellcheck={false}
            value={json}
            onInput={(event) => edit({ json: event.currentTarget.value })}
          />
        </div>
      )}
    </>
  );
  return { editor, read, problems, setProblems };
}
