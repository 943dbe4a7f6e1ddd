/** Shows a message at the control that settles it, and tells screen readers. */
import { element } from "../../bindings/report/elements.ts";
import type { Fault } from "./messages.ts";
import { inPageTerms } from "./wording.ts";

export const find = <Found = HTMLElement>(selector: string): Found =>
  document.querySelector(selector) as Found;

let count = 0;

export function faultNote({ message }: Fault): HTMLElement {
  const text = inPageTerms(message);
  return element(
    document,
    "p.fault wide",
    `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`,
  );
}

export function announce(text: string): void {
  find("#announcement").textContent = text;
}

/** The first control that the message names: the file's own, or else a setting, or else the target's. */
function controlFor({ message, file }: Fault): HTMLInputElement | undefined {
  const scopes = file === undefined ? ["#settings", "#target-files"] : [`#file-${file}`, "#settings"];
  const named = message.flatMap((part) => (typeof part === "string" ? [] : part.option));
  // A message about a wrong value has the option's name as a plain word.
  const options = [...named, ...(inPageTerms(message).match(/\b(block|window|cash)\b/g) ?? [])];
  return options
    .flatMap((option) =>
      scopes.map((scope) => find<HTMLInputElement | null>(`${scope} [name=${option}]:enabled`)),
    )
    .find((control) => control !== null);
}

export function showFault(fault: Fault): void {
  const note = faultNote(fault);
  note.id = `fault-${count++}`;
  announce(note.textContent);
  const control = controlFor(fault);
  if (!control) {
    document.querySelector(`#file-${fault.file}`)?.append(note);
    return;
  }
  control.ariaInvalid = "true";
  control.setAttribute("aria-describedby", note.id);
  control.closest("details")?.setAttribute("open", "");
  control.closest("label")?.after(note);
}

export function clearFaults(): void {
  announce("");
  for (const note of document.querySelectorAll("[id^=fault-]")) note.remove();
  for (const control of document.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}
