// The view of a shared tile: the bank that each lane reads when a fragment loads from it. The plan is the
// library's, and this carries it out as banks.hpp does. A line is a row of a row-major tile, or else a column.

/** Gives each element of the fragment's block its byte, and returns each read's lanes with what they address. */
function planReads({ operand, wave, tile, turned, rows, cols, corner, swizzle }) {
  const [interleaving, slotDigits, laneDigits, banking] = ["interleaving", "slot", "lane", "banking"].map((key) => catalogue.pool[tile[key]]);
  const bytes = operand.bits / 8;
  const chunk = 16 / bytes;
  const inLines = (row, col) => (turned ? { row: col, col: row } : { row, col });
  const size = inLines(rows, cols);
  const order = catalogue.fragment_options.tile_orders[size.row][size.col];
  const offsetOf = (interleaved) => {
    const plain = indexOf(order, interleaved) * bytes;
    return swizzle.reduce((offset, [from, flips]) => (plain & from ? offset ^ flips : offset), plain);
  };

  const elements = new Map();
  for (const row of range(operand.rows)) {
    for (const col of range(operand.cols)) {
      const at = inLines(corner[0] + row, corner[1] + col);
      const [line, position] = [at.row % tile.depth, at.col % chunk];
      const offset = offsetOf(advance({ row: at.row - line, col: at.col - position }, interleaving, line * chunk + position));
      elements.set(offset, { row, col, block: 0, offset, bank: (offset >> 2) % banking.banks, readers: [] });
    }
  }
  const share = advance(inLines(...corner), catalogue.pool[tile.wave], wave);
  const reads = range(sizeOf(slotDigits) / tile.width).map((read) =>
    banking.phases.map((phase, lane) => {
      const offset = offsetOf(advance(advance({ ...share }, slotDigits, read * tile.width), laneDigits, lane));
      const places = range(tile.width).map((i) => elements.get(offset + i * bytes));
      const reader = { read, lane, phase, offset, places };
      for (const place of places) place.readers.push(reader);
      return reader;
    }),
  );
  return { reads, places: [...elements.values()], banks: banking.banks, readBytes: tile.width * bytes };
}

/** Each phase of a read, as a list for each bank of the words that are wanted from it. Each takes a turn. */
function queuesOf(readers, { banks, readBytes }) {
  return Object.values(Object.groupBy(readers, ({ phase }) => phase)).map((together) => {
    const queues = range(banks).map(() => new Map());
    for (const reader of together) {
      for (let word = reader.offset >> 2; word * 4 < reader.offset + readBytes; ++word) {
        queues[word % banks].set(word, [...(queues[word % banks].get(word) ?? []), reader]);
      }
    }
    return queues.map((queue) => [...queue]);
  });
}

const turnsOf = (queues) => Math.max(...queues.map(({ length }) => length));
const extraTurns = (plan) =>
  plan.reads.flatMap((readers) => queuesOf(readers, plan)).reduce((sum, queues) => sum + turnsOf(queues) - 1, 0);

function chooseTile(chooser, target) {
  const fragment = chooseFragment(chooser, target);
  const { operand, tile, turned } = fragment;
  const { tile_sides } = catalogue.fragment_options;
  const choose = (name, values, look) => chooser.choose(name, values, { area: "tile-choices", ...look });
  const rows = choose("tile_rows", tile_sides.filter((side) => side >= operand.rows), { usual: 128 });
  const cols = choose("tile_cols", tile_sides.filter((side) => side >= operand.cols), { usual: 64, title: "Tile columns" });
  const spelling = `shared_tile<${fragment.spelling}, ${rows}, ${cols}>`;
  if (!tile) {
    chooser.remarks.push("This fragment is too small for a shared tile on this target. Choose a larger one.");
    chooser.hold("down", "across", "read", "no_swizzle", "cell");
    return { spelling, isEmpty: true };
  }
  const down = choose("down", range(rows / operand.rows), { title: "Fragments down" });
  const across = choose("across", range(cols / operand.cols), { title: "Fragments across" });
  const read = choose("read", range(sizeOf(catalogue.pool[tile.slot]) / tile.width));
  const isPlain = choose("no_swizzle", [0, 1], { isSwitch: true, title: "Without the swizzle" });

  const swizzle = catalogue.pool[tile.swizzles][tile_sides.indexOf(turned ? rows : cols)];
  const corner = [down * operand.rows, across * operand.cols];
  const [swizzled, plain] = [swizzle, []].map((each) => planReads({ ...fragment, rows, cols, corner, swizzle: each }));
  const plan = isPlain ? plain : swizzled;
  const block = { ...operand, corner, places: plan.places };
  return { ...fragment, operand: block, spelling, rows, cols, down, across, read, isPlain, swizzle, plan, plain };
}

/** Banks run across, and each turn has a row. A conflict shows as a phase with more than one. */
function drawBanks(container, { operand, plan, read }, colours) {
  const turns = queuesOf(plan.reads[read], plan).flatMap((queues, phase) =>
    range(turnsOf(queues)).map((turn) => ({ phase, turn, words: queues.map((queue) => queue[turn] ?? [0, []]) })),
  );
  const isIn = (word) => ({ offset }) => offset >> 2 <= word && word * 4 < offset + operand.bits / 8;
  const cells = turns.map(({ words }) =>
    words.map(([word, readers]) => distinct(readers.flatMap(({ places }) => places.filter(isIn(word))))),
  );
  const [width, height] = [plan.banks > 32 ? 12 : 20, turns.length > 32 ? 13 : 22];
  const boxOf = (x, y) => ({ x: x * width, y: y * height + 5 * turns[y].phase, width, height });
  return newDrawing(container, (root) => {
    const grid = drawGrid(root, "banks", operand, cells, boxOf, colours);
    grid.cells.forEach((line, y) => {
      const { phase, turn, words } = turns[y];
      for (const cell of line) cell.readers = words[cell.x][1];
      labelRuns(line, Math.ceil(plan.readBytes / 4), (_, { readers }) => spans(readers.map(({ lane }) => lane)));
      caption(root, -6, line[0].box.y + height / 2, turn ? "conflict" : `phase ${phase}`, turn ? "end conflict" : "end");
    });
    caption(root, -6, -8, "bank", "end");
    for (let x = 0; x < plan.banks; x += stepsIn(17, width)) caption(root, (x + 0.5) * width, -8, x, "middle");
    return grid;
  });
}

const banksOf = ({ offset }, { banks, readBytes }) => spans(range(Math.ceil(readBytes / 4)).map((i) => ((offset >> 2) + i) % banks));

function notesOnTile({ tile, turned, swizzle, isPlain }) {
  const bitsOf = (mask) => `bit${mask & (mask - 1) ? "s" : ""} ${range(32).filter((bit) => (mask >> bit) & 1).join(" and ")}`;
  const rules = swizzle.map(([from, flips]) => `${bitsOf(from)} flips ${bitsOf(flips)}`).join("; ");
  return [
    ["Swizzle:", !rules ? "This tile needs none." : `In an element's byte offset, ${rules}.${isPlain ? " It is off here." : ""}`],
    ["Interleaving:", tile.depth > 1 && `The tile keeps the elements of ${tile.depth} ${turned ? "columns" : "rows"} side by side, so that reads along K are wide.`],
    ["Sharing:", tile.kind !== "plain" && "The lanes trade what they read, so a lane addresses other elements than it gets."],
  ];
}

const tileView = {
  name: "tile",
  guide: "docs/shared-tiles.html",
  choose: chooseTile,
  titleOf: ({ spelling }) => spelling,
  isWide: ({ operand }) => operand.cols > 32,

  show(chosen) {
    const { operand, tile, plan, plain, read, rows, cols, down, across, isPlain } = chosen;
    const conflictsIn = (each) => (extraTurns(each) ? counted(extraTurns(each), "extra turn") : "none");
    showTerms("figures", {
      Size: `${(rows * cols * operand.bits) / 8} bytes`,
      Banks: plan.banks,
      "A load takes": `${counted(plan.reads.length, `${tile.kind} read`)} of ${counted(plan.readBytes, "byte")}`,
      Conflicts: conflictsIn(plan),
      "Without the swizzle": isPlain ? null : conflictsIn(plain),
    });
    showNotes(notesOnTile(chosen));
    const lineFor = (each) => [each.lane, each.phase, each.offset, banksOf(each, plan), nameElements(operand, each.places)];
    showTable("lanes", ["Lane", "Phase", "Byte offset", "Banks", "Elements addressed"], plan.reads[read].map(lineFor));
    const flags = Object.entries({ down, across, read, "wave-index": chosen.wave }).flatMap(([name, value]) => (value ? [`--${name} ${value}`] : []));
    showCommand("banks", chosen, chosen.spelling, ...flags, ...(isPlain ? ["--no-swizzle"] : []));
    const colours = colouring("bank", plan.banks);
    return [drawOneMatrix(byId("matrices"), operand, colours), drawBanks(byId("banks"), chosen, colours)];
  },

  invitation: ({ plan, read }) => ({
    headline: `Read ${read} takes the bright elements. Point at one to see its lane and bank.`,
    lit: plan.reads[read].flatMap(({ places }) => places),
  }),

  explain(cell, { operand, plan }) {
    if (!cell.places.length) return { headline: `Bank ${cell.x} is idle in this turn` };
    const [{ offset, bank }] = cell.places;
    const readers = cell.readers ?? cell.places[0].readers;
    const [first] = readers;
    const headline = `${nameElements(operand, cell.places)} is at byte ${offset}, in bank ${cell.readers ? cell.x : bank}`;
    if (!first) return { headline, detail: `Wave ${waveOf(cell)} reads it.` };
    return {
      lit: readers.flatMap(({ places }) => places),
      headline,
      detail:
        `Read ${first.read} takes ${nameElements(operand, first.places)} from bank${plan.readBytes > 4 ? "s" : ""} ` +
        `${banksOf(first, plan)} for ${nameLanes(readers.map(({ lane }) => lane))}, in phase ${spans(readers.map(({ phase }) => phase))}`,
    };
  },

  turnTo(cell, { read }) {
    const reads = cell.places[0]?.readers.map((reader) => reader.read) ?? [read];
    if (!reads.length) return { wave: String(waveOf(cell)) };
    return reads.includes(read) ? null : { read: String(reads[0]) };
  },
};
