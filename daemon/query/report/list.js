// The list of types, and the page's controls. Only the rows in sight exist as elements.

const ROW_HEIGHT = 26, SPARE_ROWS = 10;
const list = byId("list"), search = byId("search");
const order = { key: "name", reversed: false };
let sorted = types, shown = types, chosen;

function drawRow(type, position) {
  const number = (value, emphasis) => element("span", { class: value ? emphasis : "dim" }, value === 0 ? "·" : figure(value));
  const conflicted = conflictsByType.get(type.number)?.some(conflict => conflict.severity === "error");
  const row = element("a", {
    href: `#${type.id}`, id: `row-${type.id}`, role: "option", tabindex: -1, "aria-selected": type === chosen,
    "aria-posinset": position + 1, "aria-setsize": shown.length, title: `${type.kind} ${label(type)}\n${place(type)}`,
  }, element("span", { class: conflicted ? "warn" : type.name === null || type.size === null ? "dim" : null }, label(type)),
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

// Every word must occur. In the order of names, the closer matches come first.
function filter() {
  const query = search.value.trim().toLowerCase(), words = query.split(/\s+/), kind = byId("kind").value;
  const ranks = [[], [], []], ranked = query && order.key === "name";
  for (const type of sorted) {
    if (kind && type.kind !== kind) continue;
    if (query) {
      type.names ??= `\n${[label(type), ...type.typedefs].join("\n")}\n`.toLowerCase();
      type.text ??= `${type.names}${type.file?.slice(type.file.lastIndexOf("/") + 1) ?? ""}`.toLowerCase();
      if (!words.every(word => word === type.kind || type.text.includes(word) || word === type.id ||
                               (word.includes("/") && type.file?.toLowerCase().includes(word)))) continue;
    }
    ranks[!ranked || type.names.includes(`\n${words.at(-1)}\n`) ? 0 : type.names.includes(words.at(-1)) ? 1 : 2].push(type);
  }
  shown = ranks.flat();
  byId("count").textContent = `${figure(shown.length)} of ${counted(types.length, "type")}`;
  list.scrollTop = 0;
  drawRows();
}

function compareNames(a, b) {
  a.folded ??= label(a).toLowerCase();
  b.folded ??= label(b).toLowerCase();
  return (a.folded > b.folded) - (a.folded < b.folded);
}

// Numbers sort largest first. Unknown numbers and missing names always come last.
function sort() {
  const { key, reversed } = order, sign = reversed ? -1 : 1;
  sorted = [...types].sort((a, b) => (a[key] === null) - (b[key] === null) ||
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
  const at = shown.indexOf(chosen), page = Math.floor(list.clientHeight / ROW_HEIGHT);
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page, Enter: at,
                  ...event.target === list && { Home: 0, End: shown.length } };
  if (!(event.key in moves) || !shown.length) return;
  event.preventDefault();
  const type = shown[Math.min(Math.max(moves[event.key], 0), shown.length - 1)];
  history[chosen ? "replaceState" : "pushState"](null, "", `#${type.id}`);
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
window.onhashchange = navigate;
document.onkeydown = event => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.select();
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => document.documentElement.classList.toggle("dark", prefersDark.matches);
prefersDark.onchange();
byId("theme").onclick = () => document.documentElement.classList.toggle("dark");

byId("title").textContent = program.title;
byId("totals").textContent = `${counted(types.length, "type")} in ${counted(program.modules, "module")}`;
byId("conflicts-link").append(` (${figure(program.conflicts.length)})`);
sort();
navigate();
