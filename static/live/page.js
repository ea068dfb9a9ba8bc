// Draws the whole page from the server's state and the drafts, whenever either changes.

import { $, $$, clock, word } from "../dom.js";
import * as attention from "./attention.js";
import * as chat from "./chat.js";
import * as composer from "./composer.js";
import { Connection } from "./connection.js";
import * as panel from "./panel.js";
import * as rating from "./rating.js";
import * as store from "./store.js";

const LIVE_STEPS = ["check", "practice", "lobby", "dialogue", "rating"];
const TYPING_SHOWN_MS = 4000;
const HURRY_MS = 20000;

const connection = new Connection();
const picks = store.scoped("pick");
const refusals = store.scoped("refusal");
let typingUntil = 0;
let turnBeganAt = Date.now();
let shown = {};
let leaving = false;

const dialogue = () => connection.state?.dialogue;
const thisTurn = () => `${dialogue()?.id}.${dialogue()?.turns.length}`;
const picked = () => {
  const kept = picks.get(thisTurn());
  return kept && panel.describe(dialogue().panel, kept.value);
};

function currentFacts() {
  const { state, offline, outbox } = connection;
  const facts = { offline, sending: outbox.some(({ type }) => type === "say" || type === "rate") };
  if (!state) return facts;
  Object.assign(facts, { [state.step]: true, asked: state.asked });
  facts.early = state.starts > connection.now;
  facts.talking = facts.dialogue || facts.practice;
  if (!facts.talking && !facts.rating) return facts;
  const { role, phase, ending, deadline, can_finish } = state.dialogue;
  Object.assign(facts, { [role]: true, [phase]: true, [ending]: true, can_finish, seated: true });
  return Object.assign(facts, {
    told: state.dialogue.notices.length > 0,
    timed: deadline !== null,
    typing: Date.now() < typingUntil,
    picked: Boolean(picked()),
    must_pick: facts.wizard && facts.write && !picked(),
    refused: refusals.get(thisTurn()) !== null,
  });
}

function currentTexts(facts) {
  const { state, now } = connection;
  const texts = {
    waited: clock(now - state.since),
    lobby_left: clock(state.deadline - now),
    until_start: clock(state.starts - now),
  };
  if (!facts.seated) return texts;
  const { topic, turns, min_turns, deadline, notices } = state.dialogue;
  return Object.assign(texts, {
    topic,
    min_turns,
    notices: notices.join("\n"),
    sent: turns.filter(({ mine }) => mine).length,
    left: clock(deadline - now),
    pick_title: picked()?.title,
    pick_sentence: picked()?.sentence,
    reason: refusals.get(thisTurn()),
  });
}

function draw() {
  const { state } = connection;
  if (state && !LIVE_STEPS.includes(state.step)) return goOn();
  const facts = currentFacts();
  const holds = (fact) => (fact.startsWith("!") ? !facts[fact.slice(1)] : facts[fact]);
  for (const part of $$("[data-when]")) part.hidden = !part.dataset.when.split(" ").every(holds);
  if (!state) return;
  const texts = currentTexts(facts);
  for (const slot of $$("[data-text]")) {
    const text = String(texts[slot.dataset.text] ?? "");
    if (slot.textContent !== text) slot.textContent = text;
  }
  const began = (fact) => facts[fact] && !shown[fact];
  if (facts.seated) drawDialogue(state.dialogue, facts, began);
  if (["asked", "dialogue", "write", "rating"].some(began)) attention.call();
  if (began("asked")) $("#ready").focus();
  if (began("rating")) $("#rating h2").focus();
  const checking = began("check");
  shown = facts;
  if (checking) connection.submit("ready"); // The answer shows that both directions work.
}

function drawDialogue(current, facts, began) {
  const fresh = chat.draw(current, (title) => connection.submit("topic", { title }));
  if (fresh) typingUntil = 0;
  if (fresh || ["write", "typing", "told", "picked", "refused", "rating"].some(began)) chat.scrollToLast();
  if (began("write")) turnBeganAt = Date.now();
  if (facts.wizard && facts.write) panel.draw(current.panel, thisTurn(), picks.get(thisTurn())?.value);
  composer.draw(current.id, { sending: facts.sending, sendable: facts.write && !facts.sending });
  rating.draw(current.id);
  $("#clock").classList.toggle("over", current.deadline - connection.now < HURRY_MS);
  if (began("write") && facts.apprentice && document.hasFocus()) composer.focus();
}

// The other steps are pages that the server renders.
function goOn() {
  if (leaving || connection.outbox.length) return;
  leaving = true;
  for (const name of ["draft", "pick", "refusal", "scores"]) store.set(name, null);
  location.replace(location.pathname);
}

function refuse(reason) {
  refusals.set(thisTurn(), reason);
  draw();
}

function send() {
  const { text, began, pasted = 0 } = composer.written();
  if (!shown.write || !text.trim()) return;
  if (shown.must_pick) return refuse(word("pick_first"));
  const timings = { typing_ms: Math.max(0, Date.now() - began), pasted_characters: pasted };
  if (shown.wizard) timings.pick_ms = picks.get(thisTurn()).after;
  refusals.set(thisTurn(), null);
  connection.submit("say", { number: dialogue().turns.length, text, pick: picked()?.pick, timings });
}

connection.addEventListener("change", draw);
connection.addEventListener("typing", () => (typingUntil = Date.now() + TYPING_SHOWN_MS));
connection.addEventListener("refused", ({ detail }) => refuse(detail.reason));
connection.addEventListener("ack", ({ detail: { command } }) => {
  if (command.type === "say") composer.acknowledged(command);
  if (command.type === "rate") rating.acknowledged(command);
});
composer.listen({
  onSend: send,
  onEdit: draw,
  onTyping: () => shown.write && connection.signal("typing"),
  onEscape: () => shown.wizard && shown.write && panel.focus(),
});
panel.listen({
  onPick(value) {
    picks.set(thisTurn(), { value, after: Math.max(0, Date.now() - turnBeganAt) });
    refuse(null);
  },
  onDone: composer.focus,
});
rating.listen((scores) => connection.submit("rate", { scores }));
$("#search")?.addEventListener("submit", (event) => {
  event.preventDefault();
  connection.submit("search", { number: dialogue().turns.length, query: event.target.query.value });
});
$("#ready").addEventListener("click", () => connection.submit("ready"));
$("#finish").addEventListener("click", () => connection.submit("finish"));
$("#leave").addEventListener("click", () => $("#leaving").showModal());
$("#leaving").addEventListener("submit", ({ submitter, target }) => {
  if (submitter.value === "leave") connection.submit("leave");
  if (submitter.value === "report") connection.submit("leave", { report: target.report.value });
});

// Safari's keyboard covers the page, and does not make it shorter.
function fit() {
  const height = visualViewport.height * visualViewport.scale;
  document.body.style.height = `${height}px`;
  document.body.classList.toggle("short", height < 460);
  if (visualViewport.scale === 1) scrollTo(0, 0);
  chat.scrollToLast();
}
visualViewport.addEventListener("resize", fit);
$("#message").addEventListener("focus", chat.scrollToLast);
fit();
store.onOtherTab(draw);
setInterval(draw, 500);
connection.open();
