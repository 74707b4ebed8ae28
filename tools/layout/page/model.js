// What all views share: layouts and choices. No fact about any GPU is in these scripts. mfmafrag-layout
// wrote them into the page as the catalogue, where a layout is a list of digits.

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);

const range = (count) => Array.from({ length: count }, (_, i) => i);
const distinct = (items) => [...new Set(items)];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** Letters in lower case and digits, which is all that tells two names apart. */
const simplified = (name) => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** "0–15", "1, 17, 33, 49" or "2–3, 18–19". */
function spans(numbers, prefix = "") {
  const sorted = distinct(numbers).sort((a, b) => a - b);
  const firsts = sorted.filter((number, i) => sorted[i - 1] !== number - 1);
  const lasts = sorted.filter((number, i) => sorted[i + 1] !== number + 1);
  return firsts.map((first, i) => prefix + first + (lasts[i] > first ? `–${prefix}${lasts[i]}` : "")).join(", ");
}

// A digit is [extent, axis, stride], and the lowest comes first.
const sizeOf = (digits) => digits.reduce((size, [extent]) => size * extent, 1);

function advance(element, digits, index) {
  for (const [extent, axis, stride] of digits) {
    if (axis) element[axis] += (index % extent) * stride;
    index = Math.floor(index / extent);
  }
  return element;
}

/** The inverse of `advance`. */
function indexOf(digits, element) {
  const digitOf = ([extent, axis, stride]) => (axis ? Math.floor(element[axis] / stride) % extent : 0);
  return digits.reduceRight((index, digit) => index * digit[0] + digitOf(digit), 0);
}

/** The view of an operand or a fragment, with every place in one wave that holds one of its elements. */
function placeOperand(view, wave = 0) {
  const { digits } = view;
  const lanes = sizeOf(digits.lane);
  const used = (count, [mask, value]) => range(count).filter((index) => (index & mask) === value);
  const places = [];
  for (const lane of used(lanes, view.used_lanes)) {
    for (const slot of used(view.slots, view.used_slots)) {
      for (const shared of range(sizeOf(digits.shared))) {
        const register = Math.floor((slot * view.bits) / 32);
        const place = { row: 0, col: 0, block: 0, lane: (lane + view.rotation) % lanes, slot, register };
        advance(place, digits.wave, wave);
        advance(place, digits.lane, lane);
        advance(place, digits.slot, slot);
        advance(place, digits.shared, shared);
        if (place.row < view.rows && place.col < view.cols) places.push(place);
      }
    }
  }
  return { ...view, title: view.name, lanes, places, slot_names: catalogue.pool[view.slot_names] };
}

const listed = (items, conjunction) => new Intl.ListFormat("en-GB", { type: conjunction }).format(items.map(String));

/** What a refusal says of the legal values. */
function describeValues(name, values) {
  if (values.length === 1) return `it can only be ${values[0]} here`;
  if (values.length > 2 && values.every((value, i) => value === i)) return `it goes from 0 to ${values.at(-1)}`;
  return values.length > 20 ? `choose one of the ${values.length} in the list of ${name}s` : `it is ${listed(values, "disjunction")}`;
}

/** Turns wishes, as a URL gives them, into a choice that exists, one part after another. */
class Chooser {
  controls = []; // What each part may be, and is.
  refused = []; // The wishes that could not be met, each with what could.
  remarks = []; // What was done instead.

  constructor(wishes) {
    this.wishes = { ...wishes };
  }

  /** `look` says how the control is shown; see `showControls`. */
  choose(name, values, look = {}) {
    const wish = this.wishes[name];
    const found = values.find((value) => String(value) === wish);
    if (found === undefined && wish !== undefined) this.refused.push(`${name}=${wish}: ${describeValues(name, values)}`);
    const usual = values.includes(look.usual) ? look.usual : values[0];
    this.controls.push({ name, values, ...look, usual, value: found ?? usual });
    return found ?? usual;
  }

  /** Any text. */
  read(name, look) {
    const value = this.wishes[name] ?? "";
    this.controls.push({ name, ...look, usual: "", value });
    return value;
  }

  /** Where there is nothing to show, these wishes wait for a choice that has a use for them. */
  hold(...names) {
    for (const name of names) this.controls.push({ name, values: [], value: this.wishes[name] });
  }
}
