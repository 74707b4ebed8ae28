// The generated program, from the same template as `mfmafrag-layout kernel`.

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

function kernelOf({ target, entry, modifiers, operands }) {
  const chosen = catalogue.modifiers.filter(({ name }) => modifiers[name] !== 0);
  const { lane, slot } = operands.find(({ name }) => name === "B").to_place;
  return expand(catalogue.kernel_template, {
    ...entry.kernel,
    ...target.kernel,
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
