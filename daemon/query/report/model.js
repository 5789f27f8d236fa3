// The data that report.c wrote, and the one way in which it gets onto the page.

const byId = id => document.getElementById(id);

// Strings become text nodes, never markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== null) made.setAttribute(name, value);
  for (const child of children.flat(Infinity))
    if (child !== null) made.append(child);
  return made;
}

const numbers = new Intl.NumberFormat("en");
const figure = value => value === null ? "?" : numbers.format(value);
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

function bitsText(bits) {
  if (bits === null) return "size not known";
  if (bits % 8) return counted(bits, "bit");
  return counted(bits / 8, "byte");
}

const program = JSON.parse(byId("program-data").textContent);
const types = JSON.parse(byId("type-data").textContent).map(
  ([id, name, kind, size, align, padding, saved, modules, file, line, typedefs, bases, embeds, pointsTo, system], number) =>
    ({ number, id, name, kind, size, align, padding, saved, modules, file: program.files[file] ?? null, line, typedefs,
       bases, embeds, pointsTo, system }));
// A class without data takes a byte all the same, which no order of members could save.
for (const type of types)
  if (type.size === 1 && type.padding === 1) type.padding = 0;
const typesById = new Map(types.map(type => [type.id, type]));

const conflictsByType = new Map();
for (const conflict of program.conflicts)
  for (const { type } of conflict.variants)
    conflictsByType.set(type, [...conflictsByType.get(type) ?? [], conflict]);

for (const type of types)
  for (const held of type.embeds)
    if (types[held].name === null) types[held].holder ??= type;

// A type without a name counts as part of the named one around it.
function owner(type) {
  for (let depth = 0; type.holder && depth < 100; depth++) type = type.holder;
  return type;
}

function label(type) {
  if (type.name !== null) return type.name;
  return owner(type).name === null ? `(anonymous ${type.kind})` : `(${type.kind} in ${owner(type).name})`;
}

// "Box" for store::Box<ns::item>.
function lastName(type) {
  let name = label(type);
  while (name !== (name = name.replace(/<[^<>]*>/g, "")));
  return name.slice(name.lastIndexOf(":") + 1);
}

const place = type => type.file === null ? "" : `${type.file}:${type.line}`;
const link = (type, text = label(type)) => element("a", { href: `#${type.id}`, title: place(type) }, text);

const MEMBER_KINDS = ["field", "base", "virtual base", "vtable pointer", "enumerator", "variant"];
const DEAD_STATES = [null, "untouched", "never written", "never read"];
const POINTER = 1, ARRAY = 2, BIT_FIELD = 4;
let layoutLines;

// Members, holes and tail padding, by offset.
function rowsOf([members, holes, tail], size) {
  const rows = members.map(([kind, name, text, offset, bits, flags, target, readers, writers, dead, targetCount, ...targets]) =>
    ({ kind: MEMBER_KINDS[kind], name, text, offset, bits, flags, target: types[target], readers, writers,
       dead: DEAD_STATES[dead], targetCount, targets }));
  for (const [offset, bits] of holes) rows.push({ kind: "hole", offset, bits, gap: true });
  if (tail) rows.push({ kind: size === 1 && tail === 8 ? "empty" : "padding", offset: size * 8 - tail, bits: tail, gap: true });
  return rows.sort((a, b) => (a.offset ?? Number.MAX_VALUE) - (b.offset ?? Number.MAX_VALUE));
}

function layoutOf(type) {
  layoutLines ??= byId("layout-data").textContent.split("\n");
  const [declared, best, remark, bestPadding] = JSON.parse(layoutLines[type.number]);
  return { rows: rowsOf(declared, type.size), best: best && rowsOf(best, type.size - type.saved), remark, bestPadding };
}

function relations(type) {
  const inner = [type];
  for (const part of inner)
    for (const held of new Set(part.embeds))
      if (types[held].name === null && !inner.includes(types[held])) inner.push(types[held]);
  const outward = key => inner.flatMap(part => part[key]).map(number => types[number]).filter(other => other.name);
  const inward = key => types.filter(other => other[key].includes(type.number)).map(owner);
  return [
    ["Derives from", outward("bases")], ["Base of", inward("bases")],
    ["Embeds", outward("embeds")], ["Embedded in", inward("embeds")],
    ["Points to", outward("pointsTo")], ["Pointed to by", inward("pointsTo")],
  ].map(([heading, found]) => [heading, [...new Set(found)].sort((a, b) => a.number - b.number)]);
}

// What Back restores of a view. Browsers limit how often history may be written, so an entry holds only a key.
const viewStates = new Map();
function viewState() {
  if (!history.state?.key) history.replaceState({ ...history.state, key: Math.random() + 1 }, "");
  if (!viewStates.has(history.state.key)) viewStates.set(history.state.key, {});
  return viewStates.get(history.state.key);
}
const remember = change => Object.assign(viewState(), change);
