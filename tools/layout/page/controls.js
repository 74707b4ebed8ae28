// Controls, and the other parts of the page that are text.

const byId = (id) => document.getElementById(id);

function html(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const hasOptions = ({ values }) => !values || values.length > 1;

function newControl({ name, values, title, isSwitch, placeholder, meaning }) {
  const text = name.replaceAll("_", " ");
  const caption = html("span", {}, title ?? text[0].toUpperCase() + text.slice(1));
  const input = isSwitch
    ? html("input", { type: "checkbox", onchange: () => change({ [name]: input.checked ? "1" : "0" }) })
    : values
      ? html("select", { onchange: () => change({ [name]: input.value }) })
      : html("input", { type: "search", placeholder, oninput: () => change({ [name]: input.value }, true) });
  input.id = name;
  const parts = isSwitch ? [input, caption] : [caption, input];
  return html("label", { className: isSwitch ? "switch" : "" }, ...parts, ...(meaning ? [html("small", {}, meaning)] : []));
}

function showOptions(select, { values, textOf = String, groupOf }) {
  if ([...select.options].map(({ value }) => value).join() === values.join()) return;
  const optionsFor = (some) => some.map((value) => html("option", { value }, textOf(value)));
  const groups = groupOf && Object.entries(Object.groupBy(values, groupOf));
  select.replaceChildren(
    ...(groups?.map(([label, some]) => html("optgroup", { label }, ...optionsFor(some))) ?? optionsFor(values)),
  );
}

/**
 * Shows each control in the element that its `area` names. A control that is there already is neither replaced nor
 * moved, so it keeps the focus and the letters that are being typed into it.
 */
function showControls(controls) {
  for (const area of document.querySelectorAll(".controls")) {
    const wanted = controls.filter((control) => (control.area ?? "choices") === area.id && hasOptions(control));
    for (const label of [...area.children]) {
      if (!wanted.some(({ name }) => name === label.control.id)) label.remove();
    }
    wanted.forEach((control, index) => {
      if (area.children[index]?.control.id !== control.name) {
        area.insertBefore(newControl(control), area.children[index] ?? null);
      }
      const input = area.children[index].control;
      if (input.options) showOptions(input, control);
      if (control.isSwitch) input.checked = control.value === 1;
      else if (input.value !== String(control.value)) input.value = control.value;
    });
  }
}

function showTerms(id, terms) {
  const known = Object.entries(terms).filter(([, value]) => value !== null);
  byId(id).replaceChildren(...known.map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))));
}

function showTable(id, headings, rows) {
  const line = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell ?? "–")));
  byId(id).replaceChildren(html("thead", {}, line("th", headings)), html("tbody", {}, ...rows.map((row) => line("td", row))));
}

/** Each note is a subject and its text. One without text is left out. */
function showNotes(notes) {
  const itemFor = ([subject, text]) => html("li", {}, html("strong", {}, subject), " ", text);
  byId("notes").replaceChildren(...notes.filter(([, text]) => text).map(itemFor));
}

function showFormulas(operands) {
  const listing = (formulas) => html("pre", {}, Object.entries(formulas).map((sides) => sides.join(" = ")).join("\n"));
  const about = ({ title, summary, to_place, to_element }) =>
    html("div", {}, html("h3", {}, `${title} `, html("span", {}, summary)), listing(to_place), listing(to_element));
  byId("formulas").replaceChildren(...operands.map(about));
}

function copyOnClick(button, textOf) {
  const caption = button.textContent;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(textOf());
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused";
    }
    setTimeout(() => (button.textContent = caption), 2000);
  };
}
