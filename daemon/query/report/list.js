// The list of types, and the page's controls. Only the rows in sight exist as elements.

const ROW_HEIGHT = 26, SPARE_ROWS = 10;
const list = byId("list"), search = byId("search");
const order = { key: "name", reversed: false };
let sorted = types, shown = types, chosen, steppedSinceTyping = false;

const nameCounts = new Map();
for (const type of types) nameCounts.set(label(type), (nameCounts.get(label(type)) ?? 0) + 1);

// A long name is cut at its end, so its last part comes first and its scope after it.
function rowLabel(type) {
  const name = label(type), scope = type.name?.match(/^(?:(?:\w+|\(anonymous namespace\))::)+/)?.[0] ?? "";
  const file = nameCounts.get(name) > 1 && type.file ? `${type.file.slice(type.file.lastIndexOf("/") + 1)}:${type.line}` : "";
  return { text: name.slice(scope.length), context: `${scope.slice(0, -2)} ${file}`.trim() || null };
}

function drawRow(type, position) {
  const number = (value, emphasis) => element("span", { class: value ? emphasis : "dim" }, value === 0 ? "·" : figure(value));
  const conflicted = conflictsByType.get(type.number)?.some(conflict => conflict.severity === "error");
  const { text, context } = rowLabel(type);
  const row = element("a", {
    href: `#${type.id}`, id: `row-${type.id}`, role: "option", tabindex: -1, "aria-selected": type === chosen,
    "aria-posinset": position + 1, "aria-setsize": shown.length, title: `${type.kind} ${label(type)}\n${place(type)}`,
  }, element("span", { class: conflicted ? "warn" : type.name === null || type.size === null || type.system ? "dim" : null,
                       "data-context": context }, text),
  element("span", {}, figure(type.size)), number(type.padding, null), number(type.saved, "warn"), number(type.modules, "dim"));
  row.style.top = `${position * ROW_HEIGHT}px`;
  return row;
}

function drawRows() {
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  const first = Math.max(Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
  const count = Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  byId("rows").replaceChildren(...shown.slice(first, first + count).map((type, i) => drawRow(type, first + i)));
  for (const control of [list, search]) control.setAttribute("aria-activedescendant", chosen ? `row-${chosen.id}` : "");
}

// Exact matches come first in any order, and in the order of names the closer ones follow.
function rank(type, word) {
  const exact = search.value.trim();
  if (label(type) === exact) return 0;
  if (type.typedefs.includes(exact)) return 1;
  if (type.names.includes(`\n${word}\n`) || lastName(type).toLowerCase() === word) return type.system ? 3 : 2;
  return order.key !== "name" || lastName(type).toLowerCase().includes(word) ? 4 : 5;
}

// Every word must occur.
function filter() {
  const query = search.value.trim().toLowerCase(), words = query.split(/\s+/), kind = byId("kind").value;
  const ranks = [[], [], [], [], [], []];
  for (const type of sorted) {
    if (kind && type.kind !== kind) continue;
    if (query) {
      type.names ??= `\n${[label(type), ...type.typedefs].join("\n")}\n`.toLowerCase();
      type.text ??= `${type.names}${type.file?.slice(type.file.lastIndexOf("/") + 1) ?? ""}`.toLowerCase();
      if (!words.every(word => word === type.kind || type.text.includes(word) || word === type.id ||
                               (word.includes("/") && type.file?.toLowerCase().includes(word)))) continue;
    }
    ranks[query ? rank(type, words.at(-1)) : 0].push(type);
  }
  shown = ranks.flat();
  steppedSinceTyping = false;
  byId("count").textContent = `${figure(shown.length)} of ${counted(types.length, "type")}`;
  list.scrollTop = 0;
  drawRows();
}

function compareNames(a, b) {
  a.folded ??= label(a).toLowerCase();
  b.folded ??= label(b).toLowerCase();
  return (a.folded > b.folded) - (a.folded < b.folded);
}

// Numbers sort largest first. Unknown numbers and missing names come last, and system types after all own ones.
function sort() {
  const { key, reversed } = order, sign = reversed ? -1 : 1;
  sorted = [...types].sort((a, b) => a.system - b.system || (a[key] === null) - (b[key] === null) ||
                                     sign * (key === "name" ? compareNames(a, b) : b[key] - a[key]));
  for (const button of byId("columns").children) {
    button.setAttribute("aria-pressed", button.dataset.key === key);
    button.dataset.arrow = (key === "name") === reversed ? " ↓" : " ↑";
  }
  filter();
}

function navigate() {
  const focusWasInside = byId("detail").contains(document.activeElement);
  chosen = typesById.get(location.hash.slice(1));
  showDetail(chosen);
  if (focusWasInside) byId("detail").focus();
  const top = shown.indexOf(chosen) * ROW_HEIGHT;
  const nearest = Math.min(Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight), top);
  if (top >= 0) list.scrollTop = Math.abs(nearest - list.scrollTop) > ROW_HEIGHT ? top - list.clientHeight / 2 : nearest;
  drawRows();
}

function onListKey(event) {
  const at = event.key === "Enter" && event.target === search && !steppedSinceTyping ? 0 : shown.indexOf(chosen);
  const page = Math.floor(list.clientHeight / ROW_HEIGHT);
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page, Enter: at,
                  ...event.target === list && { Home: 0, End: shown.length } };
  if (!(event.key in moves) || !shown.length) return;
  event.preventDefault();
  const type = shown[Math.min(Math.max(moves[event.key], 0), shown.length - 1)];
  // A series of steps is one entry of the history, after that of the view which it started from.
  steppedSinceTyping = true;
  if (type !== chosen)
    history[history.state?.stepping ? "replaceState" : "pushState"]({ stepping: event.key !== "Enter" }, "", `#${type.id}`);
  else if (event.key === "Enter")
    history.replaceState({ ...history.state, stepping: false }, "");
  navigate();
  if (event.key === "Enter") byId("detail").focus();
}

for (const button of byId("columns").children)
  button.onclick = () => {
    order.reversed = order.key === button.dataset.key && !order.reversed;
    order.key = button.dataset.key;
    sort();
  };
search.oninput = byId("kind").onchange = filter;
search.onkeydown = list.onkeydown = onListKey;
list.onscroll = window.onresize = drawRows;
window.onpopstate = navigate;
byId("rows").onclick = () => list.focus();
byId("detail").onscroll = () => void remember({ scroll: byId("detail").scrollTop });
byId("detail").onclick = byId("detail").onscroll; // a link may be followed before the scroll event comes
window.onbeforeprint = () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
  for (const more of document.querySelectorAll("#detail button:not(.toggle)")) more.click();
};
document.onkeydown = event => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.select();
};

// A browser may refuse storage to a local file.
function storedTheme(choice) {
  try {
    return choice ? localStorage.setItem("typelink-theme", choice) : localStorage.getItem("typelink-theme");
  } catch {
    return null;
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)"), root = document.documentElement;
prefersDark.onchange = () => root.classList.toggle("dark", storedTheme() ? storedTheme() === "dark" : prefersDark.matches);
prefersDark.onchange();
byId("theme").onclick = () => storedTheme(root.classList.toggle("dark") ? "dark" : "light");

byId("title").textContent = program.title;
byId("totals").textContent = `${counted(types.length, "type")} in ${counted(program.modules, "module")}`;
byId("conflicts-link").append(` (${figure(program.conflicts.length)})`);
sort();
navigate();
