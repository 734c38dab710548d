// Fetches the open page again every few seconds and changes only what differs,
// so that scrolling, focus, open menus and typed text stay as they are.
"use strict";

const button = document.getElementById("live");
let chosen = null; // true or false if the reader has paused or resumed by the button
let due = false; // the reader has asked for another view of the list of runs
let wake = () => {};
let lastText = "";

// morph makes a node equal to a fresh one of the same kind.
function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.isEqualNode(fresh) || (node === document.activeElement && node.matches("select, input"))) return;
  if (node.matches("picture") && !node.lastChild.complete) {
    lastText = ""; // a figure that is still being drawn is left to arrive, or a slow one never would
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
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

// dropSpace removes the blank text between blocks, which would match in the wrong places.
function dropSpace(main) {
  for (const parent of [main, ...main.querySelectorAll("section, div, form, table, tbody, tr, figure, ul, nav, select")]) {
    for (const child of [...parent.childNodes]) {
      if (child.nodeType === Node.TEXT_NODE && !child.nodeValue.trim()) child.remove();
    }
  }
}

function ticks() {
  return Array.from(document.querySelectorAll("input[name=run]:checked"), (box) => box.value);
}

// held tells whether the page is paused: by the button, or because a change would disturb the reader.
function held() {
  const busy = !getSelection().isCollapsed || ticks().length > 0;
  if (chosen === false && !busy) chosen = null;
  return chosen ?? busy;
}

function show(state = held() ? "Paused" : "Live") {
  button.textContent = state;
  button.className = state.toLowerCase();
}

async function follow() {
  for (let pause = 2000; ; ) {
    await new Promise((resolve) => setTimeout((wake = resolve), pause));
    const start = performance.now();
    const address = location.href;
    try {
      if (due || (!document.hidden && !held())) {
        const text = await (await fetch(address)).text();
        if (address === location.href && (due || !held())) apply(text);
      }
      show();
    } catch {
      show("Offline");
    }
    // A page that is slow to make is asked for less often, to leave the cores to the sweep.
    pause = address === location.href ? Math.min(Math.max(2000, 20 * (performance.now() - start)), 10000) : 0;
  }
}

function apply(text) {
  due = false;
  if (text === lastText) return;
  lastText = text;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const focused = document.activeElement;
  dropSpace(fresh.querySelector("main"));
  morph(document.querySelector("main"), fresh.querySelector("main"));
  focused.focus({ preventScroll: true }); // an element that is moved loses the focus
  document.title = fresh.title;
}

// remember puts a query and the ticks in the page's address, without loading it.
function remember(query) {
  query.delete("run");
  for (const id of ticks()) query.append("run", id);
  history.replaceState(null, "", "?" + query);
}

// view shows the list of runs for another query, in place.
function view(query) {
  remember(query);
  due = true;
  wake();
}

document.addEventListener("input", ({ target }) => {
  const query = new URLSearchParams(location.search);
  if (target.name === "run") {
    remember(query);
    show();
  } else if (target.form?.id === "filters" && target.checkValidity()) {
    query.set(target.name, target.value);
    query.delete("page");
    view(query);
  }
});
document.addEventListener("submit", (event) => {
  if (event.target.id === "filters") event.preventDefault();
});
document.addEventListener("click", (event) => {
  if (!event.target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
  if (event.target.matches("a.view") && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    view(new URLSearchParams(event.target.search));
  }
});
document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
button.addEventListener("click", () => {
  chosen = button.textContent !== "Paused";
  show();
  wake();
});
dropSpace(document.querySelector("main"));
button.hidden = false;
show();
follow();
