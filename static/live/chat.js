// The messages so far, and the choice of topic.

import { $, element, word } from "../dom.js";

let drawn = null;

export function scrollToLast() {
  const chat = $("#chat");
  chat.scrollTop = chat.scrollHeight;
}

function bubble({ mine, text, picked }) {
  const speaker = element("span", { className: "unseen" }, `${word(mine ? "you" : "partner")} `);
  const made = element("p", { className: `turn ${mine ? "mine" : "theirs"}` }, speaker);
  made.append(element("span", { className: "text", dir: "auto" }, text));
  if (picked) made.append(element("small", { title: picked[1] }, picked[0]));
  return made;
}

// True if there is a new message.
export function draw(dialogue, choose) {
  const turns = $("#turns");
  if (drawn !== dialogue.id) turns.replaceChildren();
  if (drawn !== dialogue.id || !$("#topics").children.length) {
    const button = (title) => element("button", { onclick: () => choose(title) }, title);
    $("#topics").replaceChildren(...dialogue.offered.map(button));
  }
  drawn = dialogue.id;
  const fresh = dialogue.turns.slice(turns.children.length);
  turns.append(...fresh.map(bubble));
  return fresh.length > 0;
}
