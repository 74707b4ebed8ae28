// The drawings, as SVG. Each is made of grids; a grid is one operand, and each of its cells has some places.

function svg(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent.append(node);
  return node;
}

const caption = (parent, x, y, text, style) => svg(parent, "text", { x, y, class: style }, text);

/** A drawing grows and shrinks a little with its panel. Where it would become too small to read, it scrolls. */
function newDrawing(container, draw) {
  const root = svg(container.appendChild(html("div", { className: "drawing" })), "svg", { role: "group" });
  const grids = draw(root);
  const { x, y, width, height } = root.getBBox();
  root.setAttribute("viewBox", `${x - 2} ${y - 2} ${width + 4} ${height + 4}`);
  Object.assign(root.style, { minWidth: `${0.8 * width}px`, maxWidth: `${1.3 * width}px` });
  return grids;
}

/** How places are coloured and labelled: by their lane, their register, or one of `count` banks. */
function colouring(key, count) {
  const styleOf = (place) =>
    key === "register"
      ? `--hue: ${250 + place.register * 137.5}; --shade: ${(place.lane >> 4) % 2}`
      : `--hue: ${250 + (place[key] * 300) / count}; --shade: ${place[key] % 2}`;
  return { styleOf, textOf: (place) => place[key] };
}

/** `cells[y][x]` starts as a list of places, and `boxOf(x, y)` says where that cell is drawn. */
function drawGrid(parent, kind, operand, cells, boxOf, { styleOf }) {
  const node = svg(parent, "g", {
    tabindex: 0,
    role: "application",
    "aria-label": `${operand.title} as ${kind}. The arrow keys move, and Enter keeps a cell.`,
    "data-grid": `${kind} ${operand.name}`,
  });
  const grid = { kind, operand, node };
  grid.cells = cells.map((line, y) =>
    line.map((places, x) => {
      const box = boxOf(x, y);
      const look = places.length ? { class: "cell", style: styleOf(places[0]) } : { class: "cell unused" };
      const cell = { grid, x, y, places, box, node: svg(node, "rect", { ...box, ...look }) };
      cell.node.cell = cell;
      return cell;
    }),
  );
  return grid;
}

/** Writes one label across each `count` adjacent cells of a line. */
function labelRuns(line, count, textOf) {
  for (let start = 0; start < line.length; start += count) {
    const run = line.slice(start, start + count).filter(({ places }) => places.length);
    if (!run.length) continue;
    const [first, last] = [run[0].box, run.at(-1).box];
    const width = last.x + last.width - first.x;
    const text = textOf(run[0].places[0], run[0]);
    const label = caption(run[0].grid.node, first.x + width / 2, first.y + first.height / 2, text, "label");
    if (label.textContent.length * 5.5 > width) {
      label.setAttribute("textLength", width - 2);
      label.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
    for (const cell of run) cell.label = label;
  }
}

const columnsOf = (cells) => cells[0].map((_, x) => cells.map((line) => line[x]));
const emptyCells = (height, width) => range(height).map(() => range(width).map(() => []));
/** The least power of two of steps that make up `room`. */
const stepsIn = (room, step) => 2 ** Math.max(0, Math.ceil(Math.log2(room / step)));

/** A `turned` matrix is drawn transposed. Its rows and columns are numbered from `operand.corner`. */
function drawMatrix(parent, operand, { left, top, width, height, turned = false }, colours, block = 0) {
  const cells = emptyCells(operand.rows, operand.cols);
  for (const place of operand.places) if (place.block === block) cells[place.row][place.col].push(place);
  const boxOf = (x, y) => ({ x: left + (turned ? y : x) * width, y: top + (turned ? x : y) * height, width, height });
  const grid = drawGrid(parent, "matrix", operand, cells, boxOf, colours);
  const lines = turned ? columnsOf(grid.cells) : grid.cells;

  // Cells too narrow for a label share one if it is true of them all.
  const count = stepsIn(12, width);
  const textAt = (line, i) => line[i].places.length && String(colours.textOf(line[i].places[0]));
  for (const line of lines) {
    const agree = line.every((_, i) => textAt(line, i) === textAt(line, i - (i % count)));
    labelRuns(line, agree ? count : 1, colours.textOf);
  }

  const [firstDown, firstAcross] = operand.corner ?? [0, 0];
  caption(parent, left, top - 23, operand.title + (turned ? ", transposed: its rows run across" : ""), "title");
  for (let x = 0; x < lines[0].length; x += stepsIn(firstAcross + lines[0].length > 100 ? 24 : 17, width)) {
    caption(parent, left + (x + 0.5) * width, top - 7, firstAcross + x, "middle");
  }
  for (let y = 0; y < lines.length; y += stepsIn(12, height)) {
    caption(parent, left - 4, top + (y + 0.5) * height, firstDown + y, "end");
  }
  return Object.assign(grid, { turned });
}

const MARGIN = 26;
const HEADROOM = 42;

/** B is above D and A is to its left, so that an element of D lines up with the row and column that feed it. */
function framesAroundD(a, b, d) {
  const size = Math.min(34, Math.max(13, 272 / Math.max(d.rows, d.cols)));
  const [aWidth, bHeight] = [Math.min(size, 288 / a.cols), Math.min(size, Math.max(11, 272 / b.rows))];
  const right = MARGIN + Math.max(a.cols * aWidth, 40);
  const lower = HEADROOM + b.rows * bHeight;
  return new Map([
    [a, { left: 0, top: lower, width: aWidth, height: size }],
    [b, { left: right, top: 0, width: size, height: bHeight }],
    [d, { left: right, top: lower, width: size, height: size }],
  ]);
}

/** A long K gets the page's whole width: it runs across in both A and B. */
function framesAlongK(a, b) {
  const cell = { width: Math.min(17, 1280 / b.rows), height: 13 };
  return new Map([
    [a, { left: 0, top: 0, ...cell }],
    [b, { left: 0, top: HEADROOM + a.rows * cell.height, ...cell, turned: true }],
  ]);
}

const hasLongK = (operands) => operands.some(({ name, rows, cols }) => name === "B" && rows + cols > 48);

function drawMatrices(container, operands, colours, block) {
  const [a, b, d] = ["A", "B", "D"].map((name) => operands.find((operand) => operand.name === name));
  const frames = hasLongK(operands) ? framesAlongK(a, b) : framesAroundD(a, b, d);
  const bottomOf = ([{ rows, cols }, { top, height, turned }]) => top + (turned ? cols : rows) * height;
  const top = HEADROOM + Math.max(...[...frames].map(bottomOf));
  let left = 0;
  for (const operand of [d, ...operands]) {
    if (frames.has(operand)) continue;
    const width = operand.cols > 16 ? 13 : 17;
    frames.set(operand, { left, top, width, height: 13 });
    left += Math.max(operand.cols * width, 60) + 2 * MARGIN;
  }
  return newDrawing(container, (root) => operands.map((each) => drawMatrix(root, each, frames.get(each), colours, block)));
}

function drawOneMatrix(container, operand, colours) {
  const size = Math.min(26, Math.max(13, 520 / Math.max(operand.rows, operand.cols)));
  const frame = { left: 0, top: 0, width: operand.cols > 64 ? 10 : size, height: size };
  return newDrawing(container, (root) => drawMatrix(root, operand, frame, colours));
}

/** Lanes run across, 32 to a line, and each slot has a row. */
function drawRegisterFile(container, operand, colours) {
  const [width, lanesInLine] = [23, 32];
  const height = operand.slots * operand.lanes <= 512 ? 15 : 11;
  const lineTop = (lane) => Math.floor(lane / lanesInLine) * (operand.slots * height + 17);
  const boxOf = (lane, slot) => ({ x: (lane % lanesInLine) * width, y: lineTop(lane) + slot * height, width, height });
  const cells = emptyCells(operand.slots, operand.lanes);
  for (const place of operand.places) cells[place.slot][place.lane].push(place);

  const panel = html("div", {}, html("h3", {}, `${operand.title} `, html("span", {}, operand.summary)));
  return newDrawing(container.appendChild(panel), (root) => {
    const grid = drawGrid(root, "registers", operand, cells, boxOf, colours);
    columnsOf(grid.cells).forEach((column, lane) => {
      labelRuns(column, 1, ({ row, col }) => `${row},${col}`);
      caption(root, column[0].box.x + width / 2, lineTop(lane) - 7, lane, "middle");
      if (lane % lanesInLine !== 0) return;
      caption(root, -5, lineTop(lane) - 7, "lane", "end");
      operand.slot_names.forEach((name, slot) => caption(root, -5, lineTop(lane) + (slot + 0.5) * height, name, "end"));
    });
    // An unseen rectangle gives all operands one margin, and so one scale.
    svg(root, "rect", { x: -56, y: 0, width: 1, height: 1, fill: "none" });
    return grid;
  });
}
