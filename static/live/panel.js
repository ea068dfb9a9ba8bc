// The Wizard's passages. Their sentences are one radio group.

import { $, $$, element, word } from "../dom.js";

const OPEN_AT_FIRST = { topic: 1, apprentice: 2, search: 2 };
const UNSPACED = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

let drawn = { turn: null, groups: 0 };

function pattern(marks) {
  const parts = marks.map((mark) => {
    const literal = mark.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return UNSPACED.test(mark) ? literal : `(?<![\\p{sc=Latin}\\d])${literal}s?(?![\\p{sc=Latin}\\d])`;
  });
  return new RegExp(`(${parts.join("|") || "(?!)"})`, "iu");
}

const marked = (text, words) =>
  text.split(words).map((part, i) => (i % 2 ? element("mark", {}, part) : part));

function passage({ title, sentences }, place, words, open) {
  const hits = sentences.map((sentence) => sentence.split(words).length);
  const best = sentences[hits.indexOf(Math.max(...hits))] ?? "";
  const summary = element("summary", {}, element("strong", {}, ...marked(title, words)), " ");
  summary.append(element("span", { className: "preview" }, ...marked(best, words)));
  const choices = sentences.map((sentence, i) =>
    element(
      "label",
      { className: "sentence" },
      element("input", { type: "radio", name: "pick", value: `${place}.${i}` }),
      element("span", { dir: "auto" }, ...marked(sentence, words)),
    ),
  );
  return element("details", { open }, summary, ...choices);
}

function group({ reason, query, marks, passages }, first, asked) {
  // In the topic's article, what the partner asked about is what the Wizard looks for.
  const words = pattern(reason === "topic" || reason === "filler" ? asked : marks);
  const heading = element("h2", {}, word(reason), reason === "search" ? `: ${query}` : "");
  const open = OPEN_AT_FIRST[reason] ?? 0;
  const shown = passages.map((one, i) => passage(one, first + i, words, i < open));
  if (!shown.length) shown.push(element("p", { className: "hint" }, word("nothing_found")));
  return element("div", { className: "group" }, heading, ...shown);
}

export function draw(panel, turn, pick) {
  if (drawn.turn !== turn) {
    drawn = { turn, groups: 0 };
    $("#groups").replaceChildren();
    $("#panel").scrollTop = 0;
  }
  const marksOf = (why) => panel.find(({ reason }) => reason === why)?.marks ?? [];
  const asked = marksOf("apprentice").filter((mark) => !marksOf("topic").includes(mark));
  let first = 0;
  panel.forEach((one, i) => {
    if (i >= drawn.groups) {
      $("#groups")[one.reason === "search" ? "prepend" : "append"](group(one, first, asked));
    }
    first += one.passages.length;
  });
  drawn.groups = Math.max(drawn.groups, panel.length);
  for (const radio of $$("[name=pick]")) {
    if (radio.value === pick && !radio.checked) reveal(radio);
    radio.checked = radio.value === pick;
  }
}

function reveal(radio) {
  const details = radio.closest("details");
  if (details) details.open = true;
}

// From a radio's value to what the server is sent, and what the composer shows.
export function describe(panel, value) {
  if (value === "none") return { pick: null, title: word("no_sentence"), sentence: "" };
  const [passage, sentence] = value.split(".").map(Number);
  const found = panel.flatMap(({ passages }) => passages)[passage];
  if (!found) return null;
  return { pick: { passage, sentence }, title: found.title, sentence: found.sentences[sentence] };
}

export function focus() {
  const radio = $("[name=pick]:checked") ?? $("[name=pick]");
  reveal(radio);
  radio.focus();
}

export function listen({ onPick, onDone }) {
  const panel = $("#panel");
  panel.addEventListener("change", ({ target }) => target.name === "pick" && onPick(target.value));
  panel.addEventListener("pointerup", ({ target, pointerType }) => {
    // Arrow keys go on browsing, and a phone's keyboard would cover the passages.
    const clicked = pointerType === "mouse" && target.closest(".sentence");
    if (clicked && getSelection().isCollapsed) setTimeout(onDone);
  });
  panel.addEventListener("keydown", (event) => {
    if (event.target.name !== "pick") return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (!step) {
      onPick(event.target.value);
      return onDone();
    }
    // The browser's own arrows would pass over the passages that are folded.
    const radios = $$("[name=pick]");
    onPick(radios.at((radios.indexOf(event.target) + step) % radios.length).value);
    focus();
  });
}
