import { $$ } from "./dom.js";

for (const button of $$("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    // Without TLS there is no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else document.execCommand("copy");
    button.textContent = "Copied";
  });
}

addEventListener("submit", (event) => {
  const { confirm: question, busy } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  else if (busy) event.submitter.textContent = busy;
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea, select")) return;
  $$("[aria-keyshortcuts]").find((one) => one.ariaKeyShortcuts === event.key.toLowerCase())?.click();
});

// A part with data-refresh is fetched again, for as long as the new one has it too.
async function refresh() {
  const [part] = $$("[data-refresh]");
  if (!part) return;
  try {
    if (!document.hidden && !part.contains(document.activeElement)) {
      const page = new DOMParser().parseFromString(await (await fetch("")).text(), "text/html");
      const fresh = page.getElementById(part.id);
      part.classList.remove("stale");
      if (fresh.outerHTML !== part.outerHTML) part.replaceWith(fresh);
    }
  } catch {
    part.classList.add("stale");
  }
  setTimeout(refresh, 1500);
}
setTimeout(refresh, 1000);
