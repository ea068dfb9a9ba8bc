// For the participant's pages that are not live: a countdown, and answers that outlast a reload.

import { $, $$, clock } from "./dom.js";
import * as store from "./live/store.js";

for (const time of $$("time")) {
  const style = { dateStyle: "medium", timeStyle: "long" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}

const countdown = $("#countdown");
if (countdown) {
  const until = Date.now() + (countdown.dataset.until - countdown.dataset.now + 1) * 1000;
  const tick = () => {
    countdown.textContent = clock(until - Date.now());
    if (Date.now() < until) setTimeout(tick, 500);
    else location.replace(location.href);
  };
  tick();
}

const form = $("#step");
if (form) {
  const kept = store.scoped("answers");
  const scope = form.elements.step.value + (form.elements.assignment?.value ?? "");
  const names = new Set($$("#step :is(textarea, [type=radio])").map(({ name }) => name));
  for (const [name, value] of Object.entries(kept.get(scope) ?? {})) {
    if (names.has(name)) form.elements[name].value = value;
  }
  form.addEventListener("input", () => {
    kept.set(scope, Object.fromEntries([...names].map((name) => [name, form.elements[name].value])));
  });
} else store.set("answers", null);
