// Keeps the view in the address, after its "#", so that it can be linked to and Back returns to the one before.

const FILTERS = ["search", "verdict", "found", "benchmark", "subject", "source", "state"]; // The ids of controls.
const DEFAULT_VIEW = { ...Object.fromEntries(FILTERS.map((name) => [name, ""])), sort: "verdict", order: "", item: "" };

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.entries(DEFAULT_VIEW).map(([name, unset]) => [name, given.get(name) ?? unset]));
}

/** With `isStep`, Back returns to the view before this one. Otherwise this one takes its place in the history. */
function putInAddress(view, isStep) {
  const changed = Object.entries(view).filter(([name, value]) => value !== DEFAULT_VIEW[name]);
  const address = `#${new URLSearchParams(changed).toString().replaceAll("%3A", ":")}`;
  if (address === (location.hash || "#")) return;
  if (isStep) {
    history.pushState(null, "", address);
  } else {
    history.replaceState(null, "", address);
  }
}
