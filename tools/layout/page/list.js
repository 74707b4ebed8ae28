// The list of instructions, with a search and filters.

/** An opcode that selects its formats has an entry for each pair of them, and one row. */
function rowsOf(family, waveSize) {
  const byName = Object.groupBy(family.by_wave_size[waveSize], ({ name }) => name);
  return Object.values(byName).map((entries) => ({ family, waveSize, entries }));
}

function chooseList(chooser, { family, waveSize }) {
  const everything = catalogue.targets.flatMap(entriesOf);
  const search = chooser.read("search", { placeholder: "32x32 bf16, or MI350 fp4" });
  const filter = (name, title, valuesOf) => {
    const wanted = chooser.choose(name, ["any", ...distinct(everything.flatMap(valuesOf)).sort()], { title });
    return (entry) => wanted === "any" || [valuesOf(entry)].flat().includes(wanted);
  };
  const filters = [
    filter("input", "Input type", ({ inputs }) => inputs),
    filter("result", "Result type", ({ result }) => result),
    filter("kind", "Kind", ({ kind }) => kind),
  ];
  const everywhere = chooser.choose("all_targets", [0, 1], { isSwitch: true });

  // A word that names a target chooses it, and one that names a format means that alone: f16 is not bf16.
  const words = search.toLowerCase().replaceAll("×", "x").split(/[\s,]+/).filter(Boolean);
  const formats = new Set(everything.flatMap(({ inputs, result }) => [...inputs, result]));
  const familyNamed = (word) => catalogue.targets.find(({ names }) => names.map(simplified).includes(simplified(word)));
  const named = distinct(words.map(familyNamed).filter(Boolean));
  const others = words.filter((word) => !familyNamed(word));
  const hasWords = ({ name, facts, inputs, result, kind }) => {
    const spellings = [name, facts.mnemonic, facts.builtin, facts.type, kind].join(" ");
    return others.every((word) => (formats.has(word) ? [...inputs, result] : spellings).includes(word));
  };

  const families = named.length ? named : everywhere ? catalogue.targets : [family];
  const all = families.flatMap((each) => rowsOf(each, each === family ? waveSize : Object.keys(each.by_wave_size)[0]));
  const matches = (entry) => hasWords(entry) && filters.every((passes) => passes(entry));
  const rows = all.map((row) => ({ ...row, entries: row.entries.filter(matches) })).filter(({ entries }) => entries.length);
  return { rows, total: all.length, families };
}

function lineFor({ family, waveSize, entries }, chosen) {
  // Of the pairs of formats that match, one with both alike is the likeliest to be meant.
  const entry = entries.find(({ formats }) => formats.a_format === formats.b_format) ?? entries[0];
  const { facts } = entry;
  const target = family === chosen.family ? chosen.wishes.target ?? family.name : family.name;
  const href = urlOf({ target, wave_size: waveSize, instruction: entry.name, ...entry.formats });
  return [
    html("a", { href }, entry.name),
    family.name,
    entry.kind + (facts.blocks > 1 ? ` (${facts.blocks})` : ""),
    facts.MxNxK.replaceAll("x", "×"),
    formatsOf(entry) + (entries.length > 1 ? `, and ${entries.length - 1} more` : ""),
    facts.operations,
    facts.cycles,
    facts.operations_per_cycle,
  ];
}

const listView = {
  name: "list",
  guide: "docs/reference/instruction-list.html",
  choose: chooseList,
  titleOf: () => "Instructions",

  show(chosen) {
    const { rows, total, families } = chosen;
    const where = families.length === catalogue.targets.length ? "all targets" : families.map(({ name }) => name).join(", ");
    byId("list-count").textContent =
      `${rows.length} of ${counted(total, "instruction")} on ${where}.` +
      (rows.length ? "" : " Try fewer words or filters, or all targets.");
    const headings = ["Instruction", "Target", "Kind", "M×N×K", "Formats", "Operations", "Cycles", "Operations a cycle"];
    showTable("list", headings, rows.map((row) => lineFor(row, chosen)));
    return [];
  },
};
