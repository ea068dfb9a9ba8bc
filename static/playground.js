import { $ } from "./dom.js";

async function refresh() {
  const response = await fetch(`?since=${$("main").dataset.version}`, { redirect: "error" });
  if (response.status !== 200) return;
  const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  // Turns that are already shown stay, so that what the reader has unfolded stays open.
  for (const turn of main.querySelectorAll("section")) {
    const shown = document.getElementById(turn.id);
    if (shown) turn.replaceWith(shown);
  }
  $("main").replaceWith(main);
}

async function poll() {
  if (!document.hidden) await refresh().catch(() => {}); // The chat beside it says when it is offline.
  setTimeout(poll, 700);
}

poll();
