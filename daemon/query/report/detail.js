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
  const own = types.some(type => !type.system) ? types.filter(type => !type.system) : types;
  const found = own.filter(type => type[key] > 0).sort((a, b) => b[key] - a[key]).slice(0, WORST);
  return found.length ? [element("h2", {}, heading), table(["Type", "#Size", "#Padding", "#Saves"],
    found.map(type => ({ cells: [link(type), figure(type.size), figure(type.padding), figure(type.saved)] })))] : null;
}

function overview() {
  const count = test => types.filter(type => !type.system && test(type)).length;
  const errors = program.conflicts.filter(conflict => conflict.severity === "error");
  return [element("h1", {}, "Overview"),
          program.note && element("p", { class: "warn" }, program.note),
          figures([[count(() => true), "own types"], [types.length - count(() => true), "from system headers"],
                   [count(type => type.padding > 0), "with padding"],
                   [count(type => type.saved > 0), "could be smaller"], [errors.length, "conflict errors"],
                   [program.conflicts.length - errors.length, "conflict notes"]]),
          errors.slice(0, 3).map(conflictCard),
          errors.length > 3 ? element("a", { href: "#conflicts" }, "All conflicts") : null,
          worst("Most to gain from reordering", "saved"), worst("Most padding", "padding")];
}

function orderSwitch(type, draw) {
  const buttons = ["As declared", `Reorganized: saves ${counted(type.saved, "byte")}`].map((text, reorganized) => {
    const button = element("button", { type: "button", class: "toggle", "aria-pressed": !!reorganized === !!viewState().reorganized }, text);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      remember({ reorganized });
      draw();
    };
    return button;
  });
  return buttons;
}

function typeView(type) {
  const layout = layoutOf(type), drawing = element("div", {}), summary = element("div", {});
  const facts = [place(type), type.typedefs.length && `typedef ${type.typedefs.join(", ")}`, `id ${type.id}`];
  function draw() {
    const best = layout.best && viewState().reorganized;
    summary.replaceChildren(type.size === null ? element("p", {}, "Only declared: no module defines it.")
      : figures([[best ? type.size - type.saved : type.size, "size"], [type.align, "alignment"],
                 [best ? layout.bestPadding : type.padding, "padding"], [type.modules, "modules"]]));
    drawing.replaceChildren(best && layout.remark ? element("p", { class: "warn" }, `Note: ${layout.remark}.`) : "",
                            ...drawLayout(type, best ? layout.best : layout.rows));
  }
  draw();
  return [
    element("h1", {}, element("span", { class: "dim" }, `${type.kind} `), label(type)),
    element("p", { class: "code dim" }, facts.filter(Boolean).join(" · ")),
    summary,
    (conflictsByType.get(type.number) ?? []).map(conflictCard),
    layout.best ? orderSwitch(type, draw) : null,
    drawing,
    relations(type).map(([heading, found]) => found.length ? [element("h2", {}, heading), linkList(found)] : null),
  ];
}

function otherView() {
  if (location.hash === "#conflicts") return conflictsView();
  if (!location.hash) return overview();
  return [element("h1", {}, "No such type"),
          element("p", {}, `This report has no type with the id ${location.hash.slice(1)}. An id changes with the type's layout, so search for its name.`)];
}

function showDetail(type) {
  byId("detail").replaceChildren(element("div", {}, type ? typeView(type) : otherView()));
  byId("detail").scrollTop = viewState().scroll ?? 0;
  document.title = `${type ? label(type) : program.title} · typelink`;
}
