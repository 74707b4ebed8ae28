// The view of a fragment: which x[i] of which lane holds each element, and how it loads.

function chooseFragment(chooser, { family, waveSize }) {
  const { uses, sides, depths, types, element_sizes, schedulers } = catalogue.fragment_options;
  const use = chooser.choose("use", uses);
  const [m, n] = ["m", "n"].map((name) => chooser.choose(name, sides, { usual: 32 }));
  const k = chooser.choose("k", depths, { usual: 32 });
  const type = chooser.choose("type", Object.keys(types), { usual: "float16_t" });
  const layout = chooser.choose("layout", ["row_major", "col_major"]);
  const scheduler = chooser.choose("scheduler", schedulers);

  const row = use === "matrix_b" ? depths.indexOf(k) : sides.indexOf(m);
  const col = use === "matrix_a" ? depths.indexOf(k) : sides.indexOf(n);
  const bySize = family.fragments[waveSize][uses.indexOf(use)][row][col];
  const parts = catalogue.pool[bySize[element_sizes.indexOf(types[type])][schedulers.indexOf(scheduler)]];
  const [accesses, tile] = parts.slice(layout === "row_major" ? 1 : 3).map((number) => catalogue.pool[number]);

  const operand = placeOperand(catalogue.pool[parts[0]]);
  operand.summary = `${operand.rows}x${operand.cols}, ${counted(operand.slots, "element")} a lane`;
  const last = scheduler === schedulers[0] ? [] : [`fragment_scheduler::${scheduler}`];
  const spelling = `fragment<${[use, m, n, k, type, layout, ...last].join(", ")}>`;
  return { operand, spelling, accesses, tile, turned: layout === "col_major" };
}

/** The same question on the command line, which takes any size and scheduler. */
function showCommand(command, { family, waveSize }, subject, ...flags) {
  const isUsual = waveSize === Object.keys(family.by_wave_size)[0];
  const words = [command, family.name + (isUsual ? "" : `-wave${waveSize}`), `'${subject}'`, ...flags];
  byId("command").textContent = `mfmafrag-layout ${words.join(" ")}`;
}

const fragmentView = {
  name: "fragment",
  guide: "docs/guide.html",
  choose: chooseFragment,
  titleOf: ({ spelling }) => spelling,
  isWide: ({ operand }) => operand.cols > 32,

  show(chosen) {
    const { operand, accesses, colourBy } = chosen;
    showTerms("figures", {
      Matrix: `${operand.rows}×${operand.cols}`,
      "Elements a lane": operand.slots,
      "Registers a lane": operand.registers,
      Lanes: operand.lanes,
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
    if (!cell.places.length) return { headline: `x[${cell.y}] of lane ${cell.x} is padding` };
    const lit = operand.places.filter((place) => cell.places.some(({ lane }) => lane === place.lane));
    return {
      lit,
      headline: `${nameElements(operand, cell.places)} is ${namePlaces(operand, cell.places)}`,
      detail: `Lane ${cell.places[0].lane} holds ${nameElements(operand, lit)}`,
    };
  },
};
