// The list of instructions, with a search and filters.

/** An opcode that selects its formats has an entry for each pair of them, and one row. */
function rowsOf(target, waveSize) {
  const byName = Object.groupBy(target.by_wave_size[waveSize], ({ name }) => name);
  return Object.values(byName).map((entries) => ({ target, waveSize, entries }));
}

const VOCABULARY = new Map(catalogue.vocabulary);

/** The same rules as `parse_search` in search.hpp. */
function parseSearch(text) {
  const typed = text.toLowerCase().replaceAll("×", "x").split(/[\s,]+/).filter(Boolean).map((word) => word.replace(/^(gfx[^:]*):.*/, "$1"));
  const meaningOf = (count) => VOCABULARY.get(bareName(simplified(typed.slice(0, count).join(""))));
  const meanings = [];
  while (typed.length) {
    const count = range(typed.length + 1).findLast(meaningOf);
    meanings.push(count ? meaningOf(count) : { words: [typed[0]] });
    typed.splice(0, count ?? 1);
  }
  const all = (part) => distinct(meanings.flatMap((meaning) => meaning[part] ?? []));
  return { named: all("targets").map(targetNamed), formats: all("formats"), words: all("words") };
}

function chooseList(chooser, { target, waveSize }) {
  const everything = REPRESENTATIVES.flatMap(entriesOf);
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

  const { named, formats, words } = parseSearch(search);
  const matches = (entry) =>
    formats.every((format) => [...entry.inputs, entry.result].includes(format)) &&
    words.every((word) => entry.text.includes(word)) &&
    filters.every((passes) => passes(entry));

  const targets = named.length ? named : everywhere ? REPRESENTATIVES : [target];
  const all = targets.flatMap((each) => rowsOf(each, each.family === target.family ? waveSize : waveSizesOf(each)[0]));
  const rows = all.map((row) => ({ ...row, entries: row.entries.filter(matches) })).filter(({ entries }) => entries.length);
  return { rows, total: all.length, targets, elsewhere: REPRESENTATIVES.filter((each) => entriesOf(each).some(matches)) };
}

function lineFor({ target, waveSize, entries }, chosen) {
  // Of the pairs of formats that match, one with both alike is the likeliest to be meant.
  const entry = entries.find(({ formats }) => formats.a_format === formats.b_format) ?? entries[0];
  const { facts } = entry;
  const name = target === chosen.target ? valueOf("target") : target.name;
  const href = urlOf({ target: name, wave_size: waveSize, instruction: entry.name, ...entry.formats, ...only(currentWishes(), ["theme"]) });
  return [
    html("a", { href }, entry.name),
    target.name,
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
    const { rows, total, targets, elsewhere } = chosen;
    const namesOf = (some) => listed(some.map(({ name }) => name), "conjunction");
    const advice = elsewhere.length ? `There are some on ${namesOf(elsewhere)}.` : "Try fewer words or filters.";
    const count = `${rows.length} of ${counted(total, "instruction")} on ${targets === REPRESENTATIVES ? "all targets" : namesOf(targets)}.`;
    const found = total ? count : targets.map(noMatrixCores).join(" ");
    byId("list-count").textContent = rows.length ? found : `${found} ${advice}`;
    const headings = ["Instruction", "Target", "Kind", "M×N×K", "Formats", "Operations", "Cycles", "Operations a cycle"];
    showTable("list", headings, rows.map((row) => lineFor(row, chosen)));
    return [];
  },
};
