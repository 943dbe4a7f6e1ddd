/** Shows a message at the control that settles it, and tells screen readers. */
import { control } from "../../bindings/data/message.ts";
import { element } from "../../bindings/report/elements.ts";
import type { Fault } from "./messages.ts";
import { inPageTerms } from "./wording.ts";

export const find = <Found = HTMLElement>(selector: string): Found =>
  document.querySelector(selector) as Found;

let count = 0;
/** The form whose fault was announced last. */
let announcer: string | undefined;

export function faultNote({ message }: Fault): HTMLElement {
  const text = inPageTerms(message);
  return element(
    document,
    "p.fault wide",
    `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`,
  );
}

function announce(text: string, form: string): void {
  announcer = form;
  find("#announcement").textContent = text;
}

/** The first control that the message names: the file's own, or else one of the form, or else the target's. */
function controlFor({ message, file }: Fault, form: string): HTMLInputElement | undefined {
  const scopes = file === undefined ? [form, "#target-files"] : [`#file-${file}`, form];
  const named = message.flatMap((part) => (typeof part === "string" ? [] : part.option));
  // A message about a wrong value has the option's name as a plain word.
  const options = [...named, ...(inPageTerms(message).match(/\b(block|window|cash|estimator)\b/g) ?? [])];
  return options
    .flatMap((option) =>
      scopes.map((scope) => find<HTMLInputElement | null>(`${scope} [name=${option}]:enabled`)),
    )
    .find((field) => field !== null);
}

/** @param form - The one whose work has failed. The fault stands until that form's are cleared. */
export function showFault(fault: Fault, form: string): void {
  const note = faultNote(fault);
  note.id = `fault-${count++}`;
  note.dataset.form = form;
  announce(note.textContent, form);
  const field = controlFor(fault, form);
  if (!field) {
    document.querySelector(`#file-${fault.file}`)?.append(note);
    return;
  }
  field.ariaInvalid = "true";
  field.setAttribute("aria-describedby", note.id);
  field.closest("details")?.setAttribute("open", "");
  field.closest("label")?.after(note);
}

export function clearFaults(form: string): void {
  if (announcer === form) announce("", form);
  for (const note of document.querySelectorAll(`[data-form="${form}"]`)) {
    const field = document.querySelector(`[aria-describedby=${note.id}]`);
    field?.removeAttribute("aria-invalid");
    field?.removeAttribute("aria-describedby");
    note.remove();
  }
}

/** A number that its control does not allow. */
export function findMistyped(form: string): Fault | undefined {
  const field = find<HTMLInputElement | null>(`${form} input:invalid`);
  if (!field) return undefined;
  const { name, step, min, max } = field;
  const range = max ? ` from ${min} to ${max}` : min && ` of at least ${min}`;
  return { message: [control(name), ` must be a ${step === "any" ? "" : "whole "}number${range}`] };
}
