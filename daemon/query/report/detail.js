// The right-hand side: the overview, the conflicts, or one type.

const FIRST_LINKS = 60, WORST = 10;

const figures = entries => element("div", { class: "figures" },
  entries.map(([value, meaning]) => element("div", {}, element("b", {}, figure(value)), meaning)));

function linkList(found) {
  const list = element("div", { class: "links" }, found.slice(0, FIRST_LINKS).map(type => link(type)));
  if (found.length <= FIRST_LINKS) return list;
  const more = element("button", { type: "button" }, `show all ${figure(found.length)}`);
  more.onclick = () => {
    for (const type of found.slice(FIRST_LINKS)) list.append(link(type));
    more.nextSibling.focus();
    more.remove();
  };
  list.append(more);
  return list;
}

function conflictCard(conflict) {
  const variants = conflict.variants.map(({ type, spelling, file, line, modules, paths }, position) => {
    const names = paths.map(path => program.files[path]), at = file === null ? "" : ` at ${program.files[file]}:${line}`;
    return element("p", { class: "code" },
      type === null ? `${position ? "declared" : "defined"}${spelling ? ` as ${spelling}` : ""}${at}, `
        : [link(types[type], place(types[type]) || label(types[type])), ` ${counted(types[type].size, "byte")}, `],
      element("span", { class: "dim", title: names.join("\n") },
        `in ${names[0]}${modules > 1 ? ` and ${figure(modules - 1)} more` : ""}`));
  });
  return element("div", { class: `conflict ${conflict.severity}` },
    element("b", { class: conflict.severity === "error" ? "warn" : "dim" }, `${conflict.severity}: `),
    element("b", { class: "code" }, conflict.name),
    element("p", {}, conflict.reason), element("p", { class: "dim" }, conflict.difference), variants);
}

function conflictsView() {
  return [element("h1", {}, "Conflicts"),
          element("p", { class: "dim" }, program.conflicts.length
            ? "Names with more than one layout, and symbols that are declared otherwise than they are defined. Errors, which can break the program, come first."
            : "No name has more than one layout, and every declaration agrees with its definition."),
          program.conflicts.map(conflictCard)];
}

function worst(heading, key) {
  const found = types.filter(type => type[key] > 0).sort((a, b) => b[key] - a[key]).slice(0, WORST);
  return found.length ? [element("h2", {}, heading), table(["Type", "#Size", "#Padding", "#Saves"],
    found.map(type => ({ cells: [link(type), figure(type.size), figure(type.padding), figure(type.saved)] })))] : null;
}

function overview() {
  const count = test => types.filter(test).length;
  const errors = program.conflicts.filter(conflict => conflict.severity === "error");
  return [element("h1", {}, "Overview"),
          program.note && element("p", { class: "warn" }, program.note),
          figures([[types.length, "types"], [count(type => type.padding > 0), "with padding"],
                   [count(type => type.saved > 0), "could be smaller"], [errors.length, "conflict errors"],
                   [program.conflicts.length - errors.length, "conflict notes"]]),
          errors.slice(0, 3).map(conflictCard),
          errors.length > 3 ? element("a", { href: "#conflicts" }, "All conflicts") : null,
          worst("Most to gain from reordering", "saved"), worst("Most padding", "padding")];
}

function orderSwitch(type, layout, drawing) {
  const choices = [["As declared", layout.rows],
                   [`Reorganized: saves ${counted(type.saved, "byte")}`, layout.best, layout.remark]];
  const buttons = choices.map(([text, rows, remark], i) => {
    const button = element("button", { type: "button", class: "toggle", "aria-pressed": i === 0 }, text);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      drawing.replaceChildren(remark ? element("p", { class: "warn" }, `Note: ${remark}.`) : "",
                              ...drawLayout(type, rows));
    };
    return button;
  });
  return buttons;
}

function typeView(type) {
  const layout = layoutOf(type), drawing = element("div", {}, drawLayout(type, layout.rows));
  const facts = [place(type), type.typedefs.length && `typedef ${type.typedefs.join(", ")}`, `id ${type.id}`];
  return [
    element("h1", {}, element("span", { class: "dim" }, `${type.kind} `), label(type)),
    element("p", { class: "code dim" }, facts.filter(Boolean).join(" · ")),
    type.size === null ? element("p", {}, "Only declared: no module defines it.")
      : figures([[type.size, "size"], [type.align, "alignment"], [type.padding, "padding"], [type.modules, "modules"]]),
    (conflictsByType.get(type.number) ?? []).map(conflictCard),
    layout.best ? orderSwitch(type, layout, drawing) : null,
    drawing,
    relations(type).map(([heading, found]) => found.length ? [element("h2", {}, heading), linkList(found)] : null),
  ];
}

function showDetail(type) {
  const view = type ? typeView(type) : location.hash === "#conflicts" ? conflictsView() : overview();
  byId("detail").replaceChildren(element("div", {}, view));
  byId("detail").scrollTop = 0;
  document.title = `${type ? label(type) : program.title} · typelink`;
}
