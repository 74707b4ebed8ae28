// The view of one instruction.

/** Each operand's view, which is undefined if the instruction does not take these modifiers together. */
function viewsOf(entry, modifiers) {
  return entry.operands.map((number) => {
    const operand = catalogue.pool[number];
    return catalogue.pool[operand.views[operand.modifiers.map((name) => modifiers[name] ?? 0).join(",")]];
  });
}

/** C is drawn apart from D only where their formats differ. */
function operandsOf(entry, modifiers) {
  const operands = viewsOf(entry, modifiers).map((view) => placeOperand(view));
  const [c, d] = ["C", "D"].map((name) => operands.find((operand) => operand.name === name));
  if (c.format !== d.format) return operands;
  d.title = "C and D";
  return operands.filter((operand) => operand !== c);
}

/** What belongs to one instruction, and means something else or nothing on the next. */
const OWN_WISHES = [...catalogue.modifiers.map(({ name }) => name), "block"];

/** Forgets those wishes, and returns a remark on the modifiers among them. */
function dropModifiers(wishes) {
  const set = catalogue.modifiers.filter(({ name }) => wishes[name] && wishes[name] !== "0");
  const remarks = set.length ? [`Modifiers were reset: ${set.map(({ name }) => `${name}=${wishes[name]}`).join(", ")}.`] : [];
  for (const name of OWN_WISHES) delete wishes[name];
  return remarks;
}

/** The same instruction is nearest, then one of the same formats and kind, and then one of a similar shape. */
function nearestTo(wanted, entries) {
  const shapeOf = ({ facts }) => facts.MxNxK.split("x").map(Math.log2);
  const kindOf = (format) => format.replace("_fnuz", "");
  const distanceTo = (entry) =>
    1000 * (entry.facts.type !== wanted.facts.type) +
    100 * !entry.inputs.some((input) => wanted.inputs.includes(input)) +
    40 * (entry.kind !== wanted.kind) +
    20 * (entry.result !== wanted.result) +
    8 * Object.entries(wanted.formats).filter(([key, format]) => kindOf(format) !== kindOf(entry.formats[key])).length +
    shapeOf(entry).reduce((sum, side, i) => sum + Math.abs(side - shapeOf(wanted)[i]), 0);
  return entries.reduce((best, entry) => (distanceTo(entry) < distanceTo(best) ? entry : best));
}

/** An instruction of another target gives way to this target's name for it, or else to the one most like it. */
function findStandIn(chooser, target, entries) {
  const { wishes } = chooser;
  const isWanted = ({ name, formats }) =>
    name === wishes.instruction && Object.entries(formats).every(([key, format]) => (wishes[key] ?? format) === format);
  const wanted = REPRESENTATIVES.flatMap(entriesOf).find(isWanted);
  if (!wanted || entries.some(({ name }) => name === wanted.name)) return;
  const nearest = nearestTo(wanted, entries);
  Object.assign(wishes, { instruction: nearest.name }, nearest.formats);
  if (nearest.facts.type === wanted.facts.type) return;
  chooser.remarks.push(`${target.name} has no ${wanted.name}, so this is the nearest.`, ...dropModifiers(wishes));
}

const noMatrixCores = ({ name }) => `${name} has no matrix cores. Its fragments and shared tiles have layouts all the same.`;

function chooseInstruction(chooser, { target, waveSize }) {
  let entries = target.by_wave_size[waveSize];
  if (!entries.length) {
    chooser.remarks.push(noMatrixCores(target));
    chooser.hold("instruction", "a_format", "b_format", ...OWN_WISHES, "cell");
    return { isEmpty: true };
  }
  findStandIn(chooser, target, entries);
  const names = distinct(entries.map(({ name }) => name));
  const usual = names.find((each) => /f32_16x\d+x16_?f16/.test(each));
  const name = chooser.choose("instruction", names, { usual, isAlwaysSaid: true });
  entries = entries.filter((entry) => entry.name === name);
  for (const key of ["a_format", "b_format"]) {
    const format = chooser.choose(key, distinct(entries.map(({ formats }) => formats[key])));
    entries = entries.filter(({ formats }) => formats[key] === format);
  }

  const [entry] = entries;
  const modifiers = {};
  for (const { name, meaning, is_switch } of catalogue.modifiers) {
    const isLegal = (value) => viewsOf(entry, { ...modifiers, [name]: value }).every(Boolean);
    const values = range((entry.highest[name] ?? 0) + 1).filter(isLegal);
    modifiers[name] = chooser.choose(name, values, { area: "modifiers", title: name, meaning, isSwitch: is_switch });
  }
  const block = chooser.choose("block", range(entry.facts.blocks), { title: "Block shown" });
  return { entry, modifiers, block, operands: operandsOf(entry, modifiers) };
}

/** The test that another operand's place must pass to take part in a sum with `element` of `operand`. */
function sharesSum(operand, element, other) {
  const isSum = ({ name }) => name === "C" || name === "D";
  const isRight = ({ name }) => name === "B" || name === "b_scale";
  if (operand.name !== "D" && other.name !== "D") return () => false;
  const byRow = !isRight(operand) && !isRight(other);
  const byCol = [operand, other].every((each) => isSum(each) || isRight(each));
  return ({ row, col, block }) =>
    block === element.block && (!byRow || row === element.row) && (!byCol || col === element.col);
}

/** What a reader must know about operands beyond their pictures. Those with the same note share it. */
function notesOn(operands) {
  const notes = operands.map((operand) => {
    const { places, lanes, slots, rotation, slot_names } = operand;
    const [usedLanes, usedSlots] = ["lane", "slot"].map((key) => distinct(places.map((place) => place[key])));
    const copies = places.filter(({ row, col, block }) => row + col + block === 0).map(({ lane }) => lane);
    const sharing = sizeOf(operand.digits.shared);
    const someSlots = usedSlots.slice(0, 2).map((slot) => slot_names[slot]).join(", ");
    const sentences = [
      operand.note,
      copies.length > 1 && `A label names the first: 0 stands for ${nameLanes(copies)}.`,
      usedLanes.length < lanes && `Only ${nameLanes(usedLanes)} are read${sharing > 1 ? `, each in place of ${sharing}` : ""}.`,
      usedSlots.length < slots && `Of the registers it uses only ${someSlots}${usedSlots.length > 2 ? " and so on" : ""}.`,
      rotation > 0 && `Each element is read ${rotation} lanes further on than usual.`,
    ];
    return { subject: operand.title, text: sentences.filter(Boolean).join(" ") };
  });
  const groups = Object.entries(Object.groupBy(notes, ({ text }) => text));
  return groups.map(([text, group]) => [`${group.map(({ subject }) => subject).join(" and ")}:`, text]);
}

const formatsOf = ({ formats, result }) => `${formats.a_format} × ${formats.b_format} → ${result}`;

function showKernel(chosen) {
  const source = kernelOf(chosen);
  byId("kernel").textContent = source;
  byId("download").href = `data:text/plain;charset=utf-8,${encodeURIComponent(source)}`;
  byId("download").download = `kernel.${chosen.entry.kernel.nvidia ? "cu" : "hip"}`;
}

const unusedSlot = ({ grid, x, y }) => ({ headline: `${grid.operand.slot_names[y]} of lane ${x} is not used` });

const instructionView = {
  name: "instruction",
  guide: "docs/instructions.html",
  choose: chooseInstruction,
  titleOf: ({ entry }) => entry?.name ?? "No instruction",
  isWide: ({ operands }) => hasLongK(operands),

  show(chosen) {
    const { entry, operands, block, colourBy } = chosen;
    const { facts } = entry;
    showTerms("figures", {
      "M×N×K": facts.MxNxK.replaceAll("x", "×"),
      Formats: formatsOf(entry),
      Blocks: facts.blocks,
      Operations: facts.operations,
      Cycles: facts.cycles,
      "Operations a cycle": facts.operations_per_cycle,
      "Cycles open to the VALU": facts.VALU_coexecution_cycles,
    });
    showTerms("names", { Mnemonic: facts.mnemonic, Builtin: facts.builtin, Type: facts.type });
    showNotes(notesOn(operands));
    showFormulas(operands);
    showKernel(chosen);
    const colours = colouring(colourBy, facts.wave_size);
    return [
      ...drawMatrices(byId("matrices"), operands, colours, block),
      ...operands.map((operand) => drawRegisterFile(byId("registers"), operand, colours)),
    ];
  },

  invitation: () => ({ headline: "Point at an element of D to see what feeds it." }),

  explain(cell, { operands, entry }) {
    if (!cell.places.length) return unusedSlot(cell);
    const { operand } = cell.grid;
    const related = operands
      .filter((other) => other !== operand)
      .map((other) => {
        const tests = cell.places.map((element) => sharesSum(operand, element, other));
        return [other, other.places.filter((place) => tests.some((test) => test(place)))];
      })
      .filter(([, places]) => places.length);
    const others = related.map(([other, places]) => `${nameElements(other, places)} in ${namePlaces(other, places)}`);
    const group = 4 * Math.floor(cell.places[0].col / 2);
    const isKept = entry.kind === "sparse" && operand.name === "A";
    return {
      lit: [...cell.places, ...related.flatMap(([, places]) => places)],
      headline: `${nameElements(operand, cell.places)} is in ${namePlaces(operand, cell.places)}`,
      detail:
        (isKept ? `Kept from columns ${group}–${group + 3} of the dense A. ` : "") +
        `${operand.name === "D" ? "Fed by" : "Feeds"} ${others.join("; ")}`,
    };
  },

  turnTo({ places }, { block }) {
    return places.length && places.every((place) => place.block !== block) ? { block: String(places[0].block) } : null;
  },
};
