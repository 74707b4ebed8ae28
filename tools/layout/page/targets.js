// Targets and their names. Those of one family share their instructions and layouts.

const TARGETS = catalogue.targets.map((target) => ({ ...target, ...catalogue.families[target.family] }));
const SPELLINGS = new Map(catalogue.target_spellings);

const targetNamed = (wanted) => TARGETS.find(({ name, aliases }) => name === wanted || aliases.includes(wanted));
const REPRESENTATIVES = catalogue.representatives.map(targetNamed);
const waveSizesOf = (target) => Object.keys(target.by_wave_size);
const entriesOf = (target) => Object.values(target.by_wave_size).flat();

/** The same rules as `bare_name` in targets.hpp. */
function bareName(name) {
  const without = (bare, brand) => (bare !== brand && bare.startsWith(brand) ? bare.slice(brand.length) : bare);
  return catalogue.brands.reduce(without, simplified(name.split(":")[0]));
}

/** Takes what the command line takes: "MI300X", "AMD Radeon RX 7900 XTX", "gfx942:xnack-", "gfx1100-wave64". */
function chooseTarget(chooser) {
  const { wishes } = chooser;
  const wanted = bareName(wishes.target ?? "");
  if (wanted.endsWith("wave64")) wishes.wave_size ??= "64";
  wishes.target = SPELLINGS.get(wanted.replace(/wave64$/, "")) ?? wishes.target;

  const groups = {
    Families: catalogue.representatives,
    "Products and other names": TARGETS.flatMap(({ aliases }) => aliases),
    "Other targets": TARGETS.map(({ name }) => name),
  };
  const textOf = (name) => {
    const target = targetNamed(name);
    return [name, ...(name === target.name ? target.aliases.slice(0, 2) : [target.name])].join(" · ");
  };
  const groupOf = (name) => Object.keys(groups).find((group) => groups[group].includes(name));
  const names = distinct(Object.values(groups).flat());
  const target = targetNamed(chooser.choose("target", names, { usual: "gfx942", isAlwaysSaid: true, textOf, groupOf }));
  return { target, waveSize: chooser.choose("wave_size", waveSizesOf(target)) };
}
