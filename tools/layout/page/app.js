// Controls, pointing and the URL, which holds the whole state.

const byId = (id) => document.getElementById(id);

function html(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

let choice; // See `resolve`.
let grids = [];
let kept = null; // The cell that was clicked.
let pointed = null; // The cell that is shown: under the pointer, under the keyboard's cursor, or kept.

// The URL

const hasOptions = ({ values }) => values.length > 1;

function currentWishes() {
  const isWorthSaying = (control) => hasOptions(control) && control.value !== 0;
  const wishes = Object.fromEntries(
    choice.controls.filter(isWorthSaying).map(({ name, value }) => [name, String(value)]),
  );
  for (const id of ["colour", "theme"]) if (byId(id).selectedIndex > 0) wishes[id] = byId(id).value;
  if (kept) wishes.cell = [kept.grid.kind, kept.grid.operand.name, kept.y, kept.x].join("-");
  return wishes;
}

const writeUrl = () => history.replaceState(null, "", `#${new URLSearchParams(currentWishes())}`);

function readUrl() {
  show(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  if (choice.refused.length)
    byId("warning").textContent = `Not available here, so left out: ${choice.refused.join(", ")}`;
}

function change(changes) {
  const focused = document.activeElement;
  const [id, grid] = [focused.id, focused.dataset.grid];
  show({ ...currentWishes(), ...changes });
  writeUrl();
  (byId(id) ?? document.querySelector(`[data-grid="${grid}"]`))?.focus({ preventScroll: true });
}

// Pointing

/** "0–15", "1, 17, 33, 49" or "2–3, 18–19". */
function spans(numbers, prefix = "") {
  const sorted = distinct(numbers).sort((a, b) => a - b);
  const firsts = sorted.filter((number, i) => sorted[i - 1] !== number - 1);
  const lasts = sorted.filter((number, i) => sorted[i + 1] !== number + 1);
  return firsts
    .map((first, i) => prefix + first + (lasts[i] > first ? `–${prefix}${lasts[i]}` : ""))
    .join(", ");
}

function nameElements(operand, places) {
  const [rows, cols, blocks] = ["row", "col", "block"].map((axis) =>
    spans(places.map((place) => place[axis])),
  );
  return `${operand.name}[${rows}][${cols}]${operand.blocks > 1 ? ` of block ${blocks}` : ""}`;
}

function namePlaces(operand, places) {
  const [lanes, slots] = ["lane", "slot"].map((key) => distinct(places.map((place) => place[key])));
  const lastRegisters = slots.map((slot) => Math.ceil(((slot + 1) * operand.bits) / 32) - 1);
  const registers = spans(
    [...places.map(({ register }) => register), ...lastRegisters],
    operand.slot_names[0][0],
  );
  return `${slots.length > 1 ? registers : operand.slot_names[slots[0]]} of lane${lanes.length > 1 ? "s" : ""} ${spans(lanes)}`;
}

function say(headline, detail) {
  byId("readout").replaceChildren(html("p", {}, html("strong", {}, headline)), html("p", {}, detail));
}

function point(cell) {
  pointed = cell;
  if (!cell?.places.length) {
    highlight(grids, new Set(), [], cell);
    if (cell) say(`${cell.grid.operand.slot_names[cell.y]} of lane ${cell.x} is not used`, "");
    else
      say(
        "Point at an element of D to see what feeds it.",
        "Click to keep it. Or reach a grid with Tab and use the arrow keys, Enter and Escape.",
      );
    return;
  }
  const { operand } = cell.grid;
  const related = choice.operands
    .filter((other) => other !== operand)
    .map((other) => {
      const tests = cell.places.map((element) => sharesSum(operand, element, other));
      return [other, other.places.filter((place) => tests.some((test) => test(place)))];
    })
    .filter(([, places]) => places.length);
  highlight(grids, new Set([...cell.places, ...related.flatMap(([, places]) => places)]), cell.places, cell);
  const others = related.map(
    ([other, places]) => `${nameElements(other, places)} in ${namePlaces(other, places)}`,
  );
  say(
    `${nameElements(operand, cell.places)} is in ${namePlaces(operand, cell.places)}`,
    `${operand.name === "D" ? "Fed by" : "Feeds"} ${others.join("; ")}`,
  );
}

/** Keeps a cell, or lets it go if it was kept. The matrices turn to the block that it belongs to. */
function keep(cell) {
  kept = cell === kept ? null : cell;
  const blocks = kept?.places.map(({ block }) => block) ?? [];
  if (blocks.length && !blocks.includes(choice.block)) return change({ block: String(blocks[0]) });
  point(cell);
  writeUrl();
}

function listenTo(grid) {
  const cursor = () => [pointed, kept].find((cell) => cell?.grid === grid) ?? grid.cells[0][0];
  const clamp = (index, { length }) => Math.max(0, Math.min(index, length - 1));
  grid.node.addEventListener("pointerover", ({ target }) => point(target.cell));
  grid.node.addEventListener("pointerleave", () => point(kept));
  grid.node.addEventListener("click", ({ target }) => target.cell && keep(target.cell));
  grid.node.addEventListener("focus", () => point(cursor()));
  grid.node.addEventListener("blur", () => point(kept));
  grid.node.addEventListener("keydown", (event) => {
    const { x, y } = cursor();
    const moveTo = (column, line) => {
      point(grid.cells[clamp(line, grid.cells)][clamp(column, grid.cells[0])]);
      pointed.node.scrollIntoView({ block: "nearest", inline: "nearest" });
    };
    const action = {
      ArrowLeft: () => moveTo(x - 1, y),
      ArrowRight: () => moveTo(x + 1, y),
      ArrowUp: () => moveTo(x, y - 1),
      ArrowDown: () => moveTo(x, y + 1),
      Home: () => moveTo(0, y),
      End: () => moveTo(Infinity, y),
      Enter: () => keep(cursor()),
      " ": () => keep(cursor()),
      Escape: () => keep(null),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

// Everything else on the page

function controlFor({ name, values, value }) {
  const text = name.replaceAll("_", " ");
  const title = text[0].toUpperCase() + text.slice(1);
  const modifier = catalogue.modifiers.find((each) => each.name === name);
  const set = (wish) => change({ [name]: wish, ...(modifier ? {} : { cell: undefined }) });
  if (modifier?.is_switch) {
    const onchange = ({ target }) => set(target.checked ? "1" : "0");
    return html(
      "label",
      { title: modifier.meaning },
      html("input", { id: name, type: "checkbox", checked: value === 1, onchange }),
      name,
    );
  }
  const describe = (option) => {
    const aliases = catalogue.targets.find((target) => target.name === option)?.aliases ?? [];
    return [option, ...aliases.slice(0, 2)].join(" · ");
  };
  const options = values.map((option) =>
    html("option", { value: option, selected: option === value }, describe(option)),
  );
  const select = html("select", { id: name, onchange: ({ target }) => set(target.value) }, ...options);
  return html("label", { title: modifier?.meaning ?? "" }, modifier ? name : title, select);
}

function showTerms(id, terms) {
  const known = Object.entries(terms).filter(([, value]) => value !== null);
  byId(id).replaceChildren(
    ...known.map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))),
  );
}

function formulasFor(operand) {
  const listing = (formulas) =>
    html(
      "pre",
      {},
      Object.entries(formulas)
        .map((sides) => sides.join(" = "))
        .join("\n"),
    );
  const heading = html("h3", {}, `${operand.title} `, html("span", {}, operand.summary));
  return html(
    "div",
    {},
    heading,
    html("p", {}, operand.note),
    listing(operand.to_place),
    listing(operand.to_element),
  );
}

function showFacts({ entry: { facts }, operands }) {
  const [a, b, d] = ["A", "B", "D"].map((name) => operands.find((operand) => operand.name === name).format);
  showTerms("figures", {
    "M×N×K": facts.MxNxK.replaceAll("x", "×"),
    Formats: `${a} × ${b} → ${d}`,
    Blocks: facts.blocks,
    Operations: facts.operations,
    Cycles: facts.cycles,
    "Operations a cycle": facts.operations_per_cycle,
    "Cycles open to the VALU": facts.VALU_coexecution_cycles,
  });
  showTerms("names", { Mnemonic: facts.mnemonic, Builtin: facts.builtin, Type: facts.type });
  byId("formulas").replaceChildren(...operands.map(formulasFor));
}

function showKernel() {
  const source = kernelOf(choice);
  byId("kernel").textContent = source;
  byId("download").href = `data:text/plain;charset=utf-8,${encodeURIComponent(source)}`;
  byId("download").download = `kernel.${choice.entry.kernel.nvidia ? "cu" : "hip"}`;
}

function show(wishes) {
  choice = resolve(wishes);
  for (const select of [byId("colour"), byId("theme")]) {
    select.selectedIndex = Math.max(
      0,
      [...select.options].findIndex(({ value }) => value === wishes[select.id]),
    );
  }
  const colourBy = byId("colour").value;
  document.documentElement.dataset.theme = byId("theme").value;
  document.title = `${choice.entry.name} · mfmafrag layout explorer`;
  byId("warning").textContent = "";
  byId("matrices-key").textContent = `a label is the ${colourBy}, or the first of several`;
  byId("choices").replaceChildren(...choice.controls.filter(hasOptions).map(controlFor));
  showFacts(choice);
  showKernel();

  grids = [
    ...drawMatrices(byId("matrices"), choice, colourBy),
    ...drawRegisters(byId("registers"), choice, colourBy),
  ];
  grids.forEach(listenTo);
  const [kind, name, y, x] = (wishes.cell ?? "").split("-");
  kept =
    grids.find((grid) => grid.kind === kind && grid.operand.name === name)?.cells[Number(y)]?.[Number(x)] ??
    null;
  point(kept);
}

async function copyLink({ target }) {
  writeUrl();
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Copy the address bar";
  }
  setTimeout(() => (target.textContent = "Copy link"), 2000);
}

byId("colour").onchange = byId("theme").onchange = () => change({});
byId("share").onclick = copyLink;
window.onhashchange = readUrl;
readUrl();
