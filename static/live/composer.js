// The message box. Its text stays until the server has acknowledged it.

import { $ } from "../dom.js";
import * as store from "./store.js";

const TYPING_EVERY_MS = 2000;
const box = $("#message");
const draft = store.scoped("draft");
let dialogueId = null;
let cut = "";
let composing = false;
let signalledAt = 0;

export const focus = () => box.focus({ preventScroll: true });
export const written = () => draft.get(dialogueId) ?? { text: "" };

export function draw(id, { sending, sendable }) {
  dialogueId = id;
  const { text } = written();
  if (box.value !== text && !composing) box.value = text;
  box.readOnly = sending;
  $("#send").disabled = !sendable;
  const length = [...text.trim()].length;
  const counter = $("#length");
  counter.textContent = `${length}/${counter.dataset.limit}`;
  counter.classList.toggle("over", length > counter.dataset.limit);
}

export function acknowledged({ dialogue, text }) {
  if (draft.get(dialogue)?.text === text) draft.set(dialogue, null);
}

export function listen({ onSend, onEdit, onTyping, onEscape }) {
  box.addEventListener("cut", () => (cut = box.value.slice(box.selectionStart, box.selectionEnd)));
  box.addEventListener("compositionstart", () => (composing = true));
  box.addEventListener("compositionend", () => (composing = false));
  box.addEventListener("input", ({ inputType, data }) => {
    const edited = { began: Date.now(), pasted: 0, ...written(), text: box.value };
    // Dictation and input methods have types of their own. Moving one's own words is not pasting.
    const pasted = inputType === "insertFromPaste" || inputType === "insertFromDrop";
    const added = data ?? box.value.slice(written().text.length);
    if (pasted && added !== cut) edited.pasted += added.length;
    draft.set(dialogueId, box.value ? edited : null);
    if (Date.now() - signalledAt > TYPING_EVERY_MS) {
      signalledAt = Date.now();
      onTyping();
    }
    onEdit();
  });
  box.addEventListener("keydown", (event) => {
    // Safari ends the composition first, and marks its Enter only by this code.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") onEscape();
    if (event.key !== "Enter") return;
    event.preventDefault();
    onSend();
  });
  $("#composer").addEventListener("submit", (event) => {
    event.preventDefault();
    onSend();
    focus();
  });
}
