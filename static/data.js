// The plots read many rows, so the overview does not wait for them.
const plots = document.getElementById("plots");
try {
  const answer = await fetch(plots.dataset.from, { redirect: "error" });
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  plots.replaceChildren(...page.body.children);
} catch {
  plots.textContent = "The plots could not be loaded. Reload the page.";
}
