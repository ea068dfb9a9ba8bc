// What a participant has written and the server does not have yet. A visit's tabs share it.

const prefix = `wizardlab:${location.pathname}:`;
const unsaved = new Map(); // For browsers that refuse storage.

export function get(name) {
  if (unsaved.has(name)) return unsaved.get(name);
  try {
    return JSON.parse(localStorage.getItem(prefix + name));
  } catch {
    return null;
  }
}

export function set(name, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

// A value that holds for one turn or one dialogue only.
export const scoped = (name) => ({
  get: (scope) => (get(name)?.scope === scope ? get(name).value : null),
  set: (scope, value) => set(name, value === null ? null : { scope, value }),
});

export function onOtherTab(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(prefix) && listener());
}
