// The view of a fragment: which x[i] of which lane holds each element, and how it loads.

function chooseScheduler(chooser) {
  const { schedulers, cooperative_schedulers, block_sizes } = catalogue.fragment_options;
  const name = chooser.choose("scheduler", [...schedulers, ...cooperative_schedulers]);
  if (schedulers.includes(name)) return name;
  const size = chooser.choose("block_size", block_sizes, { usual: "128x2", title: "Block's threads" });
  return `${name}<${size.replace("x", ", ")}>`;
}

/** The wishes that say which fragment it is, and whose share of it. */
const FRAGMENT_WISHES = ["use", "m", "n", "k", "type", "layout", "scheduler", "block_size", "wave"];

function chooseFragment(chooser, { target, waveSize }) {
  const { uses, sides, depths, types, element_sizes, schedulers } = catalogue.fragment_options;
  const use = chooser.choose("use", uses);
  const [m, n] = ["m", "n"].map((name) => chooser.choose(name, sides, { usual: 32 }));
  const k = chooser.choose("k", depths, { usual: 32 });
  const type = chooser.choose("type", Object.keys(types), { usual: "float16_t" });
  const layout = chooser.choose("layout", ["row_major", "col_major"]);
  const scheduler = chooseScheduler(chooser);

  const row = use === "matrix_b" ? depths.indexOf(k) : sides.indexOf(m);
  const col = use === "matrix_a" ? depths.indexOf(k) : sides.indexOf(n);
  const { by_use, arrangements } = target.fragments[waveSize];
  const byArrangement = by_use[uses.indexOf(use)][row][col][element_sizes.indexOf(types[type])];
  const [view, ...byLayout] = catalogue.pool[byArrangement[arrangements[scheduler][layout]]].map((number) => catalogue.pool[number]);
  const [accesses, tile] = byLayout.slice(layout === "row_major" ? 0 : -2);

  const waves = sizeOf(view.digits.wave);
  const wave = chooser.choose("wave", range(waves), { title: "Wave shown" });
  const operand = placeOperand(view, wave);
  operand.summary = `${operand.rows}x${operand.cols}, ${counted(operand.slots, "element")} a lane`;
  const last = scheduler === schedulers[0] ? [] : [`fragment_scheduler::${scheduler}`];
  const spelling = `fragment<${[use, m, n, k, type, layout, ...last].join(", ")}>`;
  return { operand, waves, wave, spelling, accesses, tile, turned: layout === "col_major" };
}

/** The same question on the command line, which takes any size. */
function showCommand(command, { target, waveSize }, subject, ...flags) {
  const isUsual = waveSize === waveSizesOf(target)[0];
  const words = [command, target.name + (isUsual ? "" : `-wave${waveSize}`), `'${subject}'`, ...flags];
  byId("command").textContent = `mfmafrag-layout ${words.join(" ")}`;
}

/** The wave whose share has the element in a cell of the matrix. */
const waveOf = ({ grid, x, y }) => indexOf(grid.operand.digits.wave, { row: y, col: x });

const fragmentView = {
  name: "fragment",
  guide: "docs/guide.html",
  choose: chooseFragment,
  titleOf: ({ spelling }) => spelling,
  isWide: ({ operand }) => operand.cols > 32,

  show(chosen) {
    const { operand, waves, accesses, colourBy } = chosen;
    showTerms("figures", {
      Matrix: `${operand.rows}×${operand.cols}`,
      "Elements a lane": operand.slots,
      "Registers a lane": operand.registers,
      Lanes: operand.lanes,
      "Waves that share it": waves > 1 ? waves : null,
    });
    const copies = operand.places.filter(({ row, col }) => row + col === 0).map(({ lane }) => lane);
    const duplicates = `Each element is in ${copies.length} lanes, which must agree. A label names the first: 0 stands for ${nameLanes(copies)}.`;
    showNotes([["Duplicates:", copies.length > 1 && duplicates], ["Padding:", operand.note]]);
    showFormulas([operand]);
    showTable("accesses", ["Call", "Kind", "Accesses a lane", "Bytes each", "Adjacent bytes in a wave"], accesses);
    showCommand("matrix", chosen, chosen.spelling);
    const colours = colouring(colourBy, operand.lanes);
    return [drawOneMatrix(byId("matrices"), operand, colours), drawRegisterFile(byId("registers"), operand, colours)];
  },

  invitation: () => ({ headline: "Point at an element to see all that its lane holds." }),

  explain(cell, { operand }) {
    if (!cell.places.length && cell.grid.kind === "matrix") {
      return { headline: `${operand.name}[${cell.y}][${cell.x}] is in wave ${waveOf(cell)}`, detail: "Click to show that wave." };
    }
    if (!cell.places.length) return { headline: `x[${cell.y}] of lane ${cell.x} is padding` };
    const lit = operand.places.filter((place) => cell.places.some(({ lane }) => lane === place.lane));
    return {
      lit,
      headline: `${nameElements(operand, cell.places)} is ${namePlaces(operand, cell.places)}`,
      detail: `Lane ${cell.places[0].lane} holds ${nameElements(operand, lit)}`,
    };
  },

  turnTo: (cell) => (!cell.places.length && cell.grid.kind === "matrix" ? { wave: String(waveOf(cell)) } : null),
};
