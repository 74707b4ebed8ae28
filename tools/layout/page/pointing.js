// Pointing at cells, with a mouse, a finger or the keyboard. The view says what a cell means.

let grids = [];
let kept = null; // The cell that was clicked.
let pointed = null; // The cell that is shown: under the pointer, under the keyboard's cursor, or kept.

function nameElements({ name, blocks, corner = [0, 0] }, places) {
  const [rows, cols] = ["row", "col"].map((axis, i) => spans(places.map((place) => corner[i] + place[axis])));
  return `${name}[${rows}][${cols}]${blocks > 1 ? ` of block ${spans(places.map(({ block }) => block))}` : ""}`;
}

const nameLanes = (lanes) => `lane${distinct(lanes).length > 1 ? "s" : ""} ${spans(lanes)}`;

function namePlaces(operand, places) {
  const [lanes, slots] = ["lane", "slot"].map((key) => distinct(places.map((place) => place[key])));
  const lastRegisters = slots.map((slot) => Math.ceil(((slot + 1) * operand.bits) / 32) - 1);
  const registers = spans([...places.map(({ register }) => register), ...lastRegisters], operand.slot_names[0][0]);
  return `${slots.length > 1 ? registers : operand.slot_names[slots[0]]} of ${nameLanes(lanes)}`;
}

/** Lights the cells that have any of the `lit` places, and outlines `cursor` and those with one of its places. */
function highlight(lit, cursor) {
  for (const node of document.querySelectorAll(".cursor")) node.remove();
  for (const node of document.querySelectorAll(".lit")) node.classList.remove("lit");
  document.body.classList.toggle("pointing", lit.size > 0);
  for (const cell of grids.flatMap((grid) => grid.cells.flat())) {
    if (cell.places.some((place) => lit.has(place))) {
      cell.node.classList.add("lit");
      cell.label?.classList.add("lit");
    }
    if (cell === cursor || cell.places.some((place) => cursor?.places.includes(place))) {
      svg(cell.grid.node, "rect", { ...cell.box, class: "cursor" });
    }
  }
}

function say({ headline, detail = "" }) {
  byId("readout").replaceChildren(html("p", {}, html("strong", {}, headline)), html("p", {}, detail));
}

const HINT = "Click to keep it. Or reach a grid with Tab and use the arrow keys, Enter and Escape.";

const answerFor = (cell) => (cell ? choice.view.explain(cell, choice) : { detail: HINT, ...choice.view.invitation(choice) });

function point(cell) {
  pointed = cell;
  const answer = answerFor(cell);
  highlight(new Set(answer.lit), cell);
  say(answer);
}

/** Makes room for a long answer beforehand, or the drawings would move under the pointer. */
function reserveReadout() {
  document.documentElement.style.removeProperty("--readout-height");
  const heights = [null, ...grids.map(({ cells }) => cells.at(-1).at(-1))].map((cell) => {
    say(answerFor(cell));
    return byId("readout").offsetHeight;
  });
  document.documentElement.style.setProperty("--readout-height", `${Math.max(...heights)}px`);
}

/** Scrolls each drawing sideways until it shows where the cell's element is. */
function revealInDrawings() {
  for (const drawing of document.querySelectorAll(".drawing")) {
    const [outer, inner] = [drawing, drawing.querySelector(".cursor")].map((node) => node?.getBoundingClientRect());
    if (inner && (inner.left < outer.left || inner.right > outer.right)) {
      drawing.scrollLeft += inner.left - outer.left - outer.width / 2;
    }
  }
}

function reveal(cell) {
  revealInDrawings();
  cell.node.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const nameOfCell = ({ grid, y, x }) => [grid.kind, grid.operand.name, y, x].join("-");

/** Another layout has the element in another register or bank, so this is the name that follows it there. */
function nameOfElement(cell) {
  const [place] = cell.places;
  return place ? ["matrix", cell.grid.operand.name, place.row, place.col].join("-") : nameOfCell(cell);
}

const AXES = { matrix: ["rows", "columns"], registers: ["slots", "lanes"], banks: ["turns", "banks"] };

/** The cell of that name, or else the reason why there is none. */
function findCell(name) {
  const [isWellFormed, kind, operand, y, x] = name.match(/^(\w+)-(\w+)-(\d+)-(\d+)$/) ?? [];
  if (!isWellFormed) return { reason: `a cell is written as ${nameOfCell(grids[0].cells[0][1])}` };
  const gridOf = (wanted) => grids.find((grid) => grid.kind === kind && grid.operand.name === wanted);
  const grid = gridOf(operand) ?? (operand === "C" && gridOf("D")); // C is mostly drawn as one with D.
  if (!grid) return { reason: `it starts with ${listed(grids.map(({ kind, operand }) => `${kind}-${operand.name}`), "disjunction")}` };
  const [down, across] = AXES[kind];
  const { cells } = grid;
  const reason = `${operand} has ${down} 0 to ${cells.length - 1} and ${across} 0 to ${cells[0].length - 1} here`;
  return { cell: cells[Number(y)]?.[Number(x)], reason };
}

/** Keeps a cell, or lets it go if it was kept. The view may turn to the block or the read that it belongs to. */
function keep(cell) {
  kept = cell === kept ? null : cell;
  const changes = kept && choice.view.turnTo?.(kept, choice);
  if (changes) change({ ...changes, cell: nameOfCell(kept) });
  else history.replaceState(null, "", urlOf(currentWishes()));
  showTabs();
  point(kept ?? cell);
  if (kept) reveal(kept);
}

function listenTo(grid) {
  const cursor = () => [pointed, kept].find((cell) => cell?.grid === grid) ?? grid.cells[0][0];
  const clamp = (index, { length }) => Math.max(0, Math.min(index, length - 1));
  grid.node.addEventListener("pointerover", ({ target }) => target.cell && point(target.cell));
  const leave = () => grids.includes(grid) && point(kept); // A grid is also left when it is taken away.
  grid.node.addEventListener("pointerleave", leave);
  grid.node.addEventListener("click", ({ target }) => target.cell && keep(target.cell));
  grid.node.addEventListener("focus", () => point(cursor()));
  grid.node.addEventListener("blur", leave);
  grid.node.addEventListener("keydown", (event) => {
    const move = (across, down) => {
      const [dx, dy] = grid.turned ? [down, across] : [across, down];
      const { x, y } = cursor();
      point(grid.cells[clamp(y + dy, grid.cells)][clamp(x + dx, grid.cells[0])]);
      reveal(pointed);
    };
    const action = {
      ArrowLeft: () => move(-1, 0),
      ArrowRight: () => move(1, 0),
      ArrowUp: () => move(0, -1),
      ArrowDown: () => move(0, 1),
      Home: () => move(-Infinity, 0),
      End: () => move(Infinity, 0),
      Enter: () => keep(cursor()),
      " ": () => keep(cursor()),
      Escape: () => keep(null),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

/** Takes over newly drawn grids, and keeps the cell that the URL names. */
function startPointing(drawn, { wishes, refused }) {
  grids = drawn;
  grids.forEach(listenTo);
  if (!grids.length) return;
  if (wishes.cell !== undefined) {
    const { cell, reason } = findCell(wishes.cell);
    kept = cell ?? null;
    if (!kept) refused.push(`cell=${wishes.cell}: ${reason}`);
  }
  reserveReadout();
  point(kept);
}
