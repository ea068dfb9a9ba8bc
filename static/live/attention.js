// Calls back someone who is in another tab or window.

import { word } from "../dom.js";

const title = document.title;
let flashing = null;
let audio = null;

// Browsers allow sound only after a gesture.
for (const gesture of ["pointerdown", "keydown"]) {
  addEventListener(gesture, () => (audio ??= new AudioContext()), { once: true });
}
addEventListener("focus", calm);

export function calm() {
  clearInterval(flashing);
  document.title = title;
}

export function call() {
  if (document.hasFocus() || window !== top) return;
  calm();
  const urgent = `● ${word("attention")}`;
  document.title = urgent;
  flashing = setInterval(() => (document.title = document.title === title ? urgent : title), 1000);
  beep((audio ??= new AudioContext()));
}

function beep(context) {
  const tone = new OscillatorNode(context, { frequency: 660 });
  const volume = new GainNode(context, { gain: 0.15 });
  volume.gain.setTargetAtTime(0, context.currentTime + 0.1, 0.05);
  tone.connect(volume).connect(context.destination);
  tone.start();
  tone.stop(context.currentTime + 0.4);
}
