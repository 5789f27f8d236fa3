// A layout as a picture and as a table. The picture has bands of 16 bytes, four to a cache line, and
// leaves out the middle of a long member.

const BAND_BITS = 128, LINE_BITS = 512, DEEPEST_BODY = 12, FIRST_ROWS = 500;

// The record without a name that the member holds in place.
function bodyOf(row) {
  const inPlace = row.target && row.target.kind !== "enum" && !(row.flags & (POINTER | ARRAY));
  return inPlace && (row.target.name === null || row.kind === "variant") ? row.target : null;
}

// The gaps of a variant are left out, since they hold the tag.
function innerRows(row) {
  return layoutOf(row.target).rows.filter(inner => !inner.gap || row.kind !== "variant")
    .map(inner => ({ ...inner, offset: inner.offset === null ? null : inner.offset + row.offset }));
}

function rowName(row, depth = 0) {
  if (row.kind !== "field" && row.kind !== "variant") return row.kind.endsWith("base") ? row.text : row.kind;
  const body = bodyOf(row);
  if (row.name !== null || !body || depth > 3) return row.name ?? "";
  return layoutOf(body).rows.filter(inner => !inner.gap).map(inner => rowName(inner, depth + 1))
    .join(body.kind === "union" ? " | " : ", ");
}

function rowDetail(row) {
  if (row.kind.endsWith("base")) return row.kind;
  return row.kind === "field" ? row.text : bitsText(row.bits);
}

function blockClass(row) {
  if (row.gap) return "hole";
  if (row.kind !== "field") return "base";
  if (row.flags & BIT_FIELD) return "bits";
  return row.flags & POINTER || row.text.endsWith("*") ? "pointer" : "field";
}

function flattened(rows, depth = 0) {
  return rows.flatMap(row => {
    const body = depth < DEEPEST_BODY && bodyOf(row);
    const opens = body && (row.kind === "variant" || (row.name === null && body.kind !== "union"));
    return opens ? flattened(innerRows(row), depth + 1) : [row];
  });
}

function drawBlock(row, name, band) {
  const from = Math.max(row.offset, band * BAND_BITS), to = Math.min(row.offset + row.bits, (band + 1) * BAND_BITS);
  const first = from === row.offset;
  const block = element(row.target ? "a" : "span", {
    class: `block ${blockClass(row)}`, href: row.target ? `#${row.target.id}` : null, tabindex: row.target ? -1 : null,
    title: `${name}${row.text ? ": " + row.text : ""}\n${bitsText(row.bits)} at byte ${Math.floor(row.offset / 8)}`,
  }, to - from < 4 ? null : [element("span", { class: first ? null : "dim" }, name),
                             first ? element("span", { class: "dim" }, rowDetail(row)) : null]);
  block.style.left = `${from % BAND_BITS / BAND_BITS * 100}%`;
  block.style.width = `${(to - from) / BAND_BITS * 100}%`;
  return block;
}

function drawStrip(rows, marksLines) {
  const parts = [], lineOf = band => Math.floor(band * BAND_BITS / LINE_BITS);
  let current = -1, end = 0;
  for (const row of flattened(rows)) {
    if (row.offset === null || !row.bits || row.offset < end) continue;
    end = row.offset + row.bits;
    const first = Math.floor(row.offset / BAND_BITS), last = Math.floor((end - 1) / BAND_BITS), name = rowName(row);
    for (let band = first; band <= last; band++) {
      if (band > first + 1 && band < last - 1) band = last;
      if (current >= 0 && band > current + 1)
        parts.push(element("div", { class: "caption" }, `⋮ ${bitsText((band - current - 1) * BAND_BITS)} more`));
      if (marksLines && lineOf(band) > lineOf(current))
        parts.push(element("div", { class: "caption line" }, `cache line ${lineOf(band)}`));
      if (band > current) parts.push(element("div", { class: "band", "data-offset": band * BAND_BITS / 8 }));
      current = band;
      parts.at(-1).append(drawBlock(row, name, band));
    }
  }
  return parts;
}

function drawBytes(type, rows) {
  const overlaid = row => !row.gap && (type.kind === "union" || row.kind === "variant");
  const ruler = Array.from({ length: BAND_BITS / 8 }, (_, byte) => element("span", {}, `+${byte}`));
  return element("div", { class: "bytes", role: "img", "aria-label": "The bytes, as in the table that follows" },
    element("div", { class: "ruler" }, ruler),
    rows.filter(overlaid).map(row => [element("div", { class: "caption" }, `as ${row.name ?? row.text}`),
                                      drawStrip([row], row.bits > LINE_BITS)]),
    drawStrip(rows.filter(row => !overlaid(row)), type.kind !== "union"));
}

// A heading that starts with "#" is that of a column of numbers.
function table(headings, rows) {
  const classes = headings.map(heading => ({ class: heading.startsWith("#") ? "number" : null }));
  return element("table", {},
    element("tr", {}, headings.map((heading, i) => element("th", classes[i], heading.replace("#", "")))),
    rows.map(({ cells, gap }) =>
      element("tr", { class: gap ? "gap" : null }, cells.map((cell, i) => element("td", classes[i], cell)))));
}

function targetList(row) {
  if (!row.targetCount) return null;
  const more = row.targetCount - row.targets.length;
  return element("details", { open: row.targetCount <= 3 ? "" : null }, element("summary", {}, counted(row.targetCount, "target")),
    row.targets.join(", "), more ? ` and ${figure(more)} more` : null);
}

const legend = () => element("div", { class: "legend" },
  [["field", "field"], ["pointer", "pointer"], ["bits", "bit-field"], ["base", "base or vtable"], ["hole", "unused"]]
    .map(([style, meaning]) => element("span", {}, element("i", { class: style }), meaning)));

function memberLines(rows, depth = 0) {
  return rows.flatMap(row => {
    const inBits = row.flags & BIT_FIELD || row.offset % 8 || row.bits % 8, body = depth < DEEPEST_BODY && bodyOf(row);
    const offset = row.offset === null ? "?" : Math.floor(row.offset / 8) + (inBits ? `:${row.offset % 8}` : "");
    const size = row.bits === null ? "?" : inBits ? counted(row.bits, "bit") : figure(row.bits / 8);
    const name = row.kind === "field" || row.kind === "variant" ? row.name ?? "(anonymous)" : `(${row.kind})`;
    const cells = [offset, size, [element("span", { class: "dim" }, "│\u00a0".repeat(depth)), name],
                   [row.target ? link(row.target, row.text) : row.text ?? "", targetList(row),
                    row.dead ? element("div", { class: "warn" }, row.dead) : null],
                   ...[row.readers, row.writers].map(count => count === undefined ? "" : figure(count))];
    return [{ cells, gap: row.gap }, ...body ? memberLines(innerRows(row), depth + 1) : []];
  });
}

function drawAllRows(type, rows) {
  if (!rows.length) return [];
  if (type.kind === "enum") return [table(["#Value", "Enumerator"], rows.map(row => ({ cells: [row.text, row.name] })))];
  return [drawBytes(type, rows), legend(), element("h2", {}, "Members"),
          table(["#Offset", "#Size", "Name", "Type", "#Readers", "#Writers"], memberLines(rows)),
          element("p", { class: "dim" }, "Readers and writers count functions.",
                  program.inferred ? " The bitcode is optimised, so some may be missing." : null)];
}

function drawLayout(type, rows) {
  if (rows.length <= FIRST_ROWS || viewState().all) return drawAllRows(type, rows);
  const more = element("button", { type: "button" }, "Show all");
  const part = element("div", {}, element("p", { class: "dim" }, `The first ${FIRST_ROWS} of ${figure(rows.length)} rows. `, more),
                       drawAllRows(type, rows.slice(0, FIRST_ROWS)));
  more.onclick = () => {
    remember({ all: true });
    part.replaceChildren(...drawAllRows(type, rows));
  };
  return [part];
}
