// What the page shows, worked out from the catalogue that mfmafrag-layout wrote into it. No fact about any
// GPU is here: a layout arrives as digits, and the kernel as a template with its values.

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);

const range = (count) => Array.from({ length: count }, (_, i) => i);
const distinct = (items) => [...new Set(items)];

// A digit is [extent, axis, stride], and the lowest comes first.
const sizeOf = (digits) => digits.reduce((size, [extent]) => size * extent, 1);

function advance(element, digits, index) {
  for (const [extent, axis, stride] of digits) {
    if (axis) element[axis] += (index % extent) * stride;
    index = Math.floor(index / extent);
  }
}

/** An operand's view, with every place where the instruction reads or writes one of its elements. */
function placeOperand(view) {
  const { digits } = view;
  const lanes = sizeOf(digits.lane);
  const used = (count, [mask, value]) => range(count).filter((index) => (index & mask) === value);
  const places = [];
  for (const lane of used(lanes, view.used_lanes)) {
    for (const slot of used(view.slots, view.used_slots)) {
      for (const shared of range(sizeOf(digits.shared))) {
        const register = Math.floor((slot * view.bits) / 32);
        const place = { row: 0, col: 0, block: 0, lane: (lane + view.rotation) % lanes, slot, register };
        advance(place, digits.lane, lane);
        advance(place, digits.slot, slot);
        advance(place, digits.shared, shared);
        places.push(place);
      }
    }
  }
  return { ...view, title: view.name, lanes, places, slot_names: catalogue.pool[view.slot_names] };
}

/** Each operand's view, which is undefined if the instruction does not take these modifiers together. */
function viewsOf(entry, modifiers) {
  return entry.operands.map((number) => {
    const operand = catalogue.pool[number];
    return catalogue.pool[operand.views[operand.modifiers.map((name) => modifiers[name] ?? 0).join(",")]];
  });
}

/** C is drawn apart from D only where their formats differ. */
function operandsOf(entry, modifiers) {
  const operands = viewsOf(entry, modifiers).map(placeOperand);
  const [c, d] = ["C", "D"].map((name) => operands.find((operand) => operand.name === name));
  if (c.format !== d.format) return operands;
  d.title = "C and D";
  return operands.filter((operand) => operand !== c);
}

/**
 * Turns wishes, as a URL gives them, into a choice that exists. Returns it with `controls`, which list what each
 * part of it may be, and `refused`, the wishes that could not be met.
 */
function resolve(wishes) {
  const controls = [];
  const refused = [];
  function choose(name, values, fallback = values[0]) {
    const found = values.find((value) => String(value) === wishes[name]);
    if (found === undefined && wishes[name] !== undefined) refused.push(`${name}=${wishes[name]}`);
    controls.push({ name, values, value: found ?? fallback });
    return found ?? fallback;
  }

  const targetName = choose(
    "target",
    catalogue.targets.map(({ name }) => name),
    "gfx942",
  );
  const target = catalogue.targets.find(({ name }) => name === targetName);
  let entries = target.by_wave_size[choose("wave_size", Object.keys(target.by_wave_size))];
  const names = distinct(entries.map(({ name }) => name));
  const name = choose(
    "instruction",
    names,
    names.find((each) => /f32_16x\d+x16_?f16/.test(each)),
  );
  entries = entries.filter((entry) => entry.name === name);
  for (const key of ["a_format", "b_format"]) {
    const format = choose(key, distinct(entries.map(({ formats }) => formats[key])));
    entries = entries.filter(({ formats }) => formats[key] === format);
  }

  const [entry] = entries;
  const modifiers = {};
  for (const { name } of catalogue.modifiers) {
    const isLegal = (value) => viewsOf(entry, { ...modifiers, [name]: value }).every(Boolean);
    modifiers[name] = choose(name, range((entry.highest[name] ?? 0) + 1).filter(isLegal));
  }
  const operands = operandsOf(entry, modifiers);
  const block = choose("block", range(entry.facts.blocks));
  return { entry, modifiers, operands, block, controls, refused };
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

/** The same rules as `expand` in text.hpp. */
function expand(pattern, values) {
  const keeping = [true];
  const pieces = pattern.replace(/^(\{\{[#^/]\w+\}\})\n/gm, "$1").split(/\{\{([#^/]?)(\w+)\}\}/);
  let text = pieces[0];
  for (let i = 1; i < pieces.length; i += 3) {
    const [mark, name, following] = pieces.slice(i, i + 3);
    if (mark === "/") keeping.pop();
    else if (mark)
      keeping.push(keeping.at(-1) && ["", "0"].includes(String(values[name])) === (mark === "^"));
    else if (keeping.at(-1)) text += values[name];
    if (keeping.at(-1)) text += following;
  }
  return text;
}

function kernelOf({ entry, modifiers, operands }) {
  const chosen = catalogue.modifiers.filter(({ name }) => modifiers[name] !== 0);
  const { lane, slot } = operands.find(({ name }) => name === "B").to_place;
  return expand(catalogue.kernel_template, {
    ...entry.kernel,
    ...modifiers,
    flags: chosen
      .map(({ name, flag, is_switch }) => ` ${flag}${is_switch ? "" : ` ${modifiers[name]}`}`)
      .join(""),
    options: chosen
      .map(({ name, is_switch }) => `option::${name}${is_switch ? "" : `<${modifiers[name]}>`}`)
      .join(", "),
    b_lane: lane,
    b_slot: slot,
  });
}
