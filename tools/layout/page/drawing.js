// The two views, as SVG. Each is made of grids; a grid is one operand, and each of its cells has some places.

function svg(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent.append(node);
  return node;
}

const caption = (parent, x, y, text, style) => svg(parent, "text", { x, y, class: style }, text);

function paint(operand, { lane, register }, colourBy) {
  if (colourBy === "lane") return `--hue: ${250 + (lane * 300) / operand.lanes}; --shade: ${lane % 2}`;
  return `--hue: ${250 + register * 137.5}; --shade: ${(lane >> 4) % 2}`;
}

/** `cells[y][x]` starts as a list of places, and `boxOf(x, y)` says where that cell is drawn. */
function drawGrid(parent, kind, operand, cells, boxOf, colourBy) {
  const node = svg(parent, "g", {
    tabindex: 0,
    role: "application",
    "aria-label": `${operand.title} as ${kind}. The arrow keys move, and Enter keeps a cell.`,
    "data-grid": `${kind} ${operand.name}`,
    class: Math.min(boxOf(0, 0).width, boxOf(0, 0).height) < 9 ? "thin" : "",
  });
  const grid = { kind, operand, node };
  grid.cells = cells.map((line, y) =>
    line.map((places, x) => {
      const box = boxOf(x, y);
      const look = places.length
        ? { class: "cell", style: paint(operand, places[0], colourBy) }
        : { class: "cell unused" };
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
    const [x, y] = [(first.x + last.x + last.width) / 2, (first.y + last.y + last.height) / 2];
    const label = caption(run[0].grid.node, x, y, textOf(run[0].places[0]), "label");
    if (label.textContent.length > 4) {
      label.setAttribute("textLength", first.width - 3);
      label.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
    for (const cell of run) cell.label = label;
  }
}

const columnsOf = (cells) => cells[0].map((_, x) => cells.map((line) => line[x]));
const emptyCells = (height, width) => range(height).map(() => range(width).map(() => []));
/** The least power of two of steps that make up `room`. */
const stepsIn = (room, step) => 2 ** Math.max(0, Math.ceil(Math.log2(room / step)));

function drawMatrix(parent, operand, { left, top, width, height }, block, colourBy) {
  const cells = emptyCells(operand.rows, operand.cols);
  for (const place of operand.places) if (place.block === block) cells[place.row][place.col].push(place);
  const boxOf = (x, y) => ({ x: left + x * width, y: top + y * height, width, height });
  const grid = drawGrid(parent, "matrix", operand, cells, boxOf, colourBy);

  // Cells too thin for a label share one if it is true of them all, and otherwise have none.
  const [lines, count] =
    width < height ? [grid.cells, stepsIn(12, width)] : [columnsOf(grid.cells), stepsIn(9, height)];
  const textOf = (place) => place[colourBy];
  const agrees = (cell, i, line) => textOf(cell.places[0]) === textOf(line[i - (i % count)].places[0]);
  for (const line of lines) if (line.every(agrees)) labelRuns(line, count, textOf);

  caption(parent, left, top - 23, operand.title, "title");
  for (let col = 0; col < operand.cols; col += stepsIn(operand.cols > 100 ? 24 : 17, width)) {
    caption(parent, left + (col + 0.5) * width, top - 7, col, "middle");
  }
  for (let row = 0; row < operand.rows; row += stepsIn(12, height)) {
    caption(parent, left - 4, top + (row + 0.5) * height, row, "end");
  }
  return grid;
}

function replaceDrawing(container) {
  container.replaceChildren();
  return svg(container, "svg", { role: "group" });
}

/** B is above D and A is to its left, so that an element of D lines up with the row and column that feed it. */
function drawMatrices(container, { operands, block }, colourBy) {
  const root = replaceDrawing(container);
  const [a, b, d] = ["A", "B", "D"].map((name) => operands.find((operand) => operand.name === name));
  const [margin, headroom, side] = [26, 38, 272];
  const size = Math.min(40, Math.max(13, side / Math.max(d.rows, d.cols)));
  const [aWidth, bHeight] = [Math.min(size, side / a.cols), Math.min(size, side / b.rows)];
  const right = 2 * margin + Math.max(a.cols * aWidth, 40);
  const lower = 2 * headroom + b.rows * bHeight;
  const frames = new Map([
    [a, { left: margin, top: lower, width: aWidth, height: size }],
    [b, { left: right, top: headroom, width: size, height: bHeight }],
    [d, { left: right, top: lower, width: size, height: size }],
  ]);
  let bottom = lower + d.rows * size;
  for (const operand of operands.filter((each) => !frames.has(each))) {
    const belowD = operand.name === "b_scale" || operand.name === "C";
    const top = lower + d.rows * size + headroom;
    const width = belowD ? size : Math.min(size, side / operand.cols);
    frames.set(operand, { left: belowD ? right : margin, top, width, height: size });
    bottom = Math.max(bottom, top + operand.rows * size);
  }
  root.setAttribute("viewBox", `0 0 ${Math.max(right + d.cols * size + 4, 480)} ${bottom + 4}`);
  return operands.map((operand) => drawMatrix(root, operand, frames.get(operand), block, colourBy));
}

/** Lanes run across, 32 to a line. Each slot has a row, but in a large operand those of a register share one. */
function drawRegisterFile(parent, operand, top, colourBy) {
  const [left, width, lanesInLine, headroom] = [68, 23, 32, 15];
  const isSmall = (operand.slots * operand.lanes) / lanesInLine <= 16;
  const height = isSmall ? 15 : Math.max(3.5, 15 / Math.ceil(32 / operand.bits));
  const slotsInLabel = stepsIn(11, height);
  const lineTop = (lane) =>
    top + headroom + Math.floor(lane / lanesInLine) * (operand.slots * height + headroom + 2);
  const boxOf = (lane, slot) => ({
    x: left + (lane % lanesInLine) * width,
    y: lineTop(lane) + slot * height,
    width,
    height,
  });

  const cells = emptyCells(operand.slots, operand.lanes);
  for (const place of operand.places) cells[place.slot][place.lane].push(place);
  const grid = drawGrid(parent, "registers", operand, cells, boxOf, colourBy);
  columnsOf(grid.cells).forEach((column, lane) => {
    labelRuns(column, slotsInLabel, ({ row, col }) => `${row},${col}`);
    caption(parent, column[0].box.x + width / 2, lineTop(lane) - 7, lane, "middle");
    if (lane % lanesInLine !== 0) return;
    caption(parent, left - 5, lineTop(lane) - 7, "lane", "end");
    for (let slot = 0; slot < operand.slots; slot += slotsInLabel) {
      const name = operand.slot_names[slot];
      const text = slotsInLabel > 1 ? name.split("[")[0] : name;
      caption(parent, left - 5, lineTop(lane) + (slot + slotsInLabel / 2) * height, text, "end");
    }
  });
  const title = caption(parent, 0, top - 9, operand.title, "title");
  const remark = slotsInLabel > 1 ? `; a label names the first of ${slotsInLabel} slots` : "";
  caption(parent, title.getComputedTextLength() + 8, top - 9, operand.summary + remark, "caption");
  return { grid, bottom: lineTop(operand.lanes - 1) + operand.slots * height };
}

function drawRegisters(container, { operands }, colourBy) {
  const root = replaceDrawing(container);
  let top = 20;
  const grids = operands.map((operand) => {
    const { grid, bottom } = drawRegisterFile(root, operand, top, colourBy);
    top = bottom + 34;
    return grid;
  });
  root.setAttribute("viewBox", `0 0 810 ${top - 30}`);
  return grids;
}

/** Lights the cells that have any of the `lit` places, and outlines `cursor` and those with a `chosen` one. */
function highlight(grids, lit, chosen, cursor) {
  for (const node of document.querySelectorAll(".cursor")) node.remove();
  for (const node of document.querySelectorAll(".lit")) node.classList.remove("lit");
  document.body.classList.toggle("pointing", lit.size > 0);
  for (const cell of grids.flatMap((grid) => grid.cells.flat())) {
    if (cell.places.some((place) => lit.has(place))) {
      cell.node.classList.add("lit");
      cell.label?.classList.add("lit");
    }
    if (cell === cursor || cell.places.some((place) => chosen.includes(place))) {
      svg(cell.grid.node, "rect", { ...cell.box, class: "cursor" });
    }
  }
}
