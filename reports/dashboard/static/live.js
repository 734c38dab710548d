// Fetches the open page again every few seconds and changes only what differs,
// so that scrolling, focus, open menus and typed text stay as they are.
"use strict";

const button = document.getElementById("live");
let paused = false;
let lastText = "";

// morph makes a node equal to a fresh one of the same kind.
function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.isEqualNode(fresh) || (node === document.activeElement && node.matches("select, input"))) return;
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    // A figure that is still being drawn is left to arrive, or a slow one never would.
    const loading = name === "src" && !node.complete;
    if (node.getAttribute(name) !== value && !loading) node.setAttribute(name, value);
    if (loading) lastText = "";
  }
  const wanted = new Set(Array.from(fresh.children, (child) => child.id));
  for (const child of [...node.children]) {
    if (child.id && !wanted.has(child.id)) child.remove();
  }
  let next = node.firstChild;
  for (const child of [...fresh.childNodes]) {
    // An element with an id is found wherever it is; other nodes match in order.
    let twin = next;
    while (twin && (twin.id || "") !== (child.id || "")) twin = twin.nextSibling;
    if (twin?.nodeName !== child.nodeName) {
      node.insertBefore(child, next);
      continue;
    }
    if (twin === next) next = next.nextSibling;
    else node.insertBefore(twin, next);
    morph(twin, child);
  }
  while (next) {
    const stale = next;
    next = next.nextSibling;
    stale.remove();
  }
}

// held tells whether a change now would disturb the reader.
function held() {
  return paused || !getSelection().isCollapsed || document.querySelector("input[name=run]:checked") !== null;
}

function show(state) {
  button.textContent = state;
  button.className = state.toLowerCase();
}

async function refresh() {
  const start = performance.now();
  try {
    if (!document.hidden && !held()) {
      const text = await (await fetch(location.href)).text();
      if (text !== lastText && !held()) {
        lastText = text;
        const fresh = new DOMParser().parseFromString(text, "text/html");
        dropSpace(fresh.querySelector("main"));
        morph(document.querySelector("main"), fresh.querySelector("main"));
        document.title = fresh.title;
      }
    }
    show(held() ? "Paused" : "Live");
  } catch {
    show("Offline");
  }
  // A page that is slow to make is asked for less often, to leave the cores to the sweep.
  setTimeout(refresh, Math.min(Math.max(2000, 20 * (performance.now() - start)), 10000));
}

// dropSpace removes the blank text between blocks, which would match in the wrong places.
function dropSpace(main) {
  for (const parent of [main, ...main.querySelectorAll("section, div, form, table, tbody, tr, figure")]) {
    for (const child of [...parent.childNodes]) {
      if (child.nodeType === Node.TEXT_NODE && !child.nodeValue.trim()) child.remove();
    }
  }
}

button.addEventListener("click", () => {
  paused = !paused;
  show(held() ? "Paused" : "Live");
});
document.addEventListener("change", (event) => {
  if (event.target.form?.id === "filters") event.target.form.submit();
  else show(held() ? "Paused" : "Live");
});
dropSpace(document.querySelector("main"));
button.hidden = false;
show("Live");
setTimeout(refresh, 2000);
