// The rating form. Half-filled scores are kept.

import { $, $$ } from "../dom.js";
import * as store from "./store.js";

const kept = store.scoped("scores");
const measureOf = (radio) => radio.name.replace(/^score-/, "");
let dialogueId = null;

export function draw(id) {
  dialogueId = id;
  const scores = kept.get(id) ?? {};
  for (const radio of $$("#rating input")) radio.checked = scores[measureOf(radio)] === +radio.value;
}

export const acknowledged = ({ dialogue }) => kept.set(dialogue, null);

export function listen(onRate) {
  const form = $("#rating");
  form.addEventListener("change", ({ target }) => {
    kept.set(dialogueId, { ...kept.get(dialogueId), [measureOf(target)]: +target.value });
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onRate(kept.get(dialogueId));
  });
  $("#skip").addEventListener("click", () => onRate(null));
}
