// The URL holds the whole state, as wishes. Each change is a step in the history, so Back undoes it.
//
// A view has `choose`, which turns wishes into a choice, `show`, which draws that and returns its grids, and
// `invitation` and `explain`, which say what the readout shows without a cell and with one.

const VIEWS = [instructionView, listView, fragmentView, tileView];
let choice;
let typing = null; // The control that is being typed into, when it last changed, and the wishes before that began.
let lastLetter = -Infinity;
const remembered = {}; // The last wishes of each view, for its tab.

const urlOf = (wishes) => `#${new URLSearchParams(wishes)}`;

function currentWishes() {
  const isWorthSaying = ({ isAlwaysSaid, value, usual }) => isAlwaysSaid || value !== usual;
  const said = choice.controls.filter(isWorthSaying).map(({ name, value }) => [name, String(value)]);
  return { ...Object.fromEntries(said), ...(kept && { cell: nameOfCell(kept) }) };
}

/** The manual keeps its theme under this key too, and says "auto" for the system's. */
const storedTheme = () => localStorage.getItem("theme")?.replace("auto", "system");

function resolve(wishes) {
  const chooser = new Chooser(wishes);
  const viewName = chooser.choose("view", VIEWS.map(({ name }) => name), { area: "tabs" });
  const view = VIEWS.find(({ name }) => name === viewName);
  const target = chooseTarget(chooser);
  const chosen = view.choose(chooser, target);
  const hasColours = view === instructionView || view === fragmentView;
  const colourBy = hasColours && chooser.choose("colour", ["lane", "register"], { area: "looks", title: "Colour by" });
  const theme = chooser.choose("theme", ["system", "light", "dark"], { area: "looks", usual: storedTheme() });
  return { ...chooser, view, ...target, ...chosen, colourBy, theme };
}

/** A tab leads to its view as it was left, on the present target. A tile and its fragment share their type. */
function showTabs() {
  const only = (wishes, names) => Object.fromEntries(Object.entries(wishes).filter(([name]) => names.includes(name)));
  const wishes = currentWishes();
  const { target, wave_size, cell, ...own } = wishes;
  remembered[choice.view.name] = own;
  if (choice.view === fragmentView || choice.view === tileView) {
    const type = only(own, ["use", "m", "n", "k", "type", "layout", "scheduler"]);
    remembered.fragment = type;
    remembered.tile = choice.view === tileView ? own : type;
  }
  for (const tab of byId("tabs").children) {
    const { view } = tab.dataset;
    tab.href = urlOf({ ...remembered[view], view, ...only(wishes, ["target", "wave_size"]) });
    tab.ariaCurrent = view === choice.view.name ? "page" : null;
  }
}

function show(wishes, earlierRemarks = []) {
  choice = resolve(wishes);
  const { view, refused, remarks, isEmpty } = choice;
  document.documentElement.dataset.theme = choice.theme;
  document.title = `${view.titleOf(choice)} · mfmafrag layout explorer`;
  byId("subject").textContent = view.titleOf(choice);
  const leftOut = refused.length ? [`Not available here, so left out: ${refused.join(", ")}.`] : [];
  byId("warning").textContent = [...earlierRemarks, ...remarks, ...leftOut].join(" ");
  if (catalogue.manual) byId("guide").href = new URL(view.guide, byId("manual").href);
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = isEmpty || !part.dataset.views.split(" ").includes(view.name);
  }
  for (const key of document.querySelectorAll(".colour-key")) key.textContent = choice.colourBy || "bank";
  byId("views").classList.toggle("wide", !isEmpty && view.isWide?.(choice) === true);
  showControls(choice.controls);

  grids = [];
  for (const id of ["matrices", "registers", "banks"]) byId(id).replaceChildren();
  startPointing(isEmpty ? [] : view.show(choice), choice.wishes.cell);
  showTabs();
}

/**
 * Letters typed into a control pass through entries that nobody wanted. They make one step, which starts from
 * the wishes before the first of them, so that those entries cost nothing.
 */
function change(changes, isTyped = performance.now() - lastLetter < 100) {
  const [name] = Object.keys(changes);
  const goesOn = isTyped && typing?.name === name && performance.now() - typing.time < 2000;
  const before = goesOn ? typing.before : currentWishes();
  const wishes = { ...before };
  let remarks = [];
  if (name === "theme") localStorage.setItem("theme", changes.theme.replace("system", "auto"));
  if (name === "instruction" && changes.instruction !== before.instruction) {
    remarks = dropModifiers(wishes);
    const offers = (key) => ({ name, formats }) => name === changes.instruction && formats[key] === wishes[key];
    for (const key of ["a_format", "b_format"]) if (!entriesOf(choice.family).some(offers(key))) delete wishes[key];
  }
  if (![...OWN_WISHES, "colour", "theme", "no_swizzle"].includes(name)) delete wishes.cell;

  const { grid } = document.activeElement.dataset;
  show({ ...wishes, ...changes }, remarks);
  document.querySelector(`[data-grid="${grid}"]`)?.focus({ preventScroll: true });
  const url = urlOf(currentWishes());
  if (goesOn || name === "theme") history.replaceState(null, "", url);
  else history.pushState(null, "", url);
  typing = isTyped ? { name, before, time: performance.now() } : null;
}

function readUrl() {
  const earlier = choice?.view;
  typing = null;
  show(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  if (choice.view !== earlier) scrollTo(0, 0);
  if (kept) reveal(kept);
}

for (const link of [byId("manual"), byId("guide")]) link.hidden = !catalogue.manual;
if (catalogue.manual) byId("home").href = byId("manual").href = catalogue.manual;
copyOnClick(byId("share"), () => new URL(urlOf(currentWishes()), location).href);
copyOnClick(byId("copy-kernel"), () => byId("kernel").textContent);
copyOnClick(byId("copy-command"), () => byId("command").textContent);
addEventListener("keypress", () => (lastLetter = performance.now()), true);
addEventListener("resize", () => grids.length && (reserveReadout(), point(kept)));
addEventListener("hashchange", readUrl);
readUrl();
