// The visit's socket. It keeps `state` equal to the server's, and sends each command until it
// is answered. docs/design.md describes the frames.

import * as store from "./store.js";

const SILENCE_MS = 15000;
const LONGEST_PAUSE_MS = 3000;

export class Connection extends EventTarget {
  state = null;
  offline = false;
  #socket = null;
  #skew = 0;
  #pause = 0;
  #timer = null;

  open() {
    this.#connect();
    addEventListener("online", () => this.offline && this.#connect());
    addEventListener("offline", () => this.#lost());
  }

  // Deadlines are on the server's clock.
  get now() {
    return Date.now() + this.#skew;
  }

  get outbox() {
    return store.get("outbox") ?? [];
  }

  signal(type) {
    this.#send({ type });
  }

  submit(type, fields = {}) {
    if (this.outbox.some((waiting) => waiting.type === type)) return;
    const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const command = { type, key, dialogue: this.state?.dialogue?.id, ...fields };
    store.set("outbox", [...this.outbox, command]);
    this.#send(command);
    this.#tell("change");
  }

  #send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  #later(action, milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }

  #drop() {
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
    this.#socket = null;
  }

  #connect() {
    this.#drop();
    const url = `${location.origin.replace(/^http/, "ws")}${location.pathname}socket`;
    this.#socket = new WebSocket(url);
    this.#socket.onopen = () => this.outbox.forEach((command) => this.#send(command));
    this.#socket.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    this.#socket.onclose = () => this.#lost();
    this.#later(() => this.#lost(), SILENCE_MS);
  }

  #lost() {
    this.#drop();
    this.offline = true;
    this.#pause = Math.min(2 * this.#pause + 200, LONGEST_PAUSE_MS);
    // At random, so that a restarted server is not met by everyone at once.
    this.#later(() => this.#connect(), this.#pause * (0.5 + Math.random()));
    this.#tell("change");
  }

  #hear(frame) {
    this.#later(() => this.#lost(), SILENCE_MS);
    this.offline = false;
    if (frame.now) this.#skew = frame.now - Date.now();
    if (frame.type === "state") this.state = frame;
    else if (frame.type === "event") this.#apply(frame.change);
    else if (frame.type === "heartbeat") this.#beat(frame);
    else if (frame.type === "typing") this.#tell("typing");
    else this.#answered(frame);
    this.#tell("change");
  }

  #apply({ turn, ...change }) {
    const dialogue = this.state?.dialogue;
    if (change.id !== dialogue?.id || change.number > dialogue.number + 1) this.signal("sync");
    else if (change.number > dialogue.number) {
      Object.assign(dialogue, change);
      if (turn) dialogue.turns.push(turn);
    }
  }

  #beat({ version, number }) {
    this.#pause = 0;
    const behind = version !== this.state?.version || number > (this.state.dialogue?.number ?? 0);
    this.signal(behind ? "sync" : "alive");
    // A command may be left over from a tab that has closed.
    this.outbox.forEach((command) => this.#send(command));
  }

  #answered(answer) {
    const command = this.outbox.find(({ key }) => key === answer.key);
    if (!command) return;
    const rest = this.outbox.filter(({ key }) => key !== answer.key);
    store.set("outbox", rest.length ? rest : null);
    this.#tell(answer.type, { command, ...answer });
  }
}
