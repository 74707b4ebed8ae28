// The URL holds the whole state, as wishes. Each change is a step in the history, so Back undoes it.
//
// A view has `choose`, which turns wishes into a choice, `show`, which draws that and returns its grids, and
// `invitation` and `explain`, which say what the readout shows without a cell and with one.

const VIEWS = [instructionView, listView, fragmentView, tileView];
let choice;
let typing = null; // The control that is being typed into, when it last changed, and the wishes before that began.
let lastLetter = -Infinity;
const remembered = {}; // The last wishes of each view, for its tab.
let lastWaveSize; // On a target that had a choice.

const urlOf = (wishes) => `#${new URLSearchParams(wishes)}`;
const only = (wishes, names) => Object.fromEntries(Object.entries(wishes).filter(([name]) => names.includes(name)));
const without = (wishes, names) => only(wishes, Object.keys(wishes).filter((name) => !names.includes(name)));
const valueOf = (wanted) => choice.controls.find(({ name }) => name === wanted).value;

function currentWishes() {
  const isWorthSaying = ({ isAlwaysSaid, value, usual }) => isAlwaysSaid || value !== usual;
  const said = choice.controls.filter(isWorthSaying).map(({ name, value }) => [name, String(value)]);
  return { ...Object.fromEntries(said), ...(kept && { cell: nameOfCell(kept) }) };
}

/** The manual keeps its theme under this key too, and says "auto" for the system's. */
function storedTheme(newTheme) {
  try {
    if (newTheme) localStorage.setItem("theme", newTheme.replace("system", "auto"));
    return localStorage.getItem("theme")?.replace("auto", "system");
  } catch {
    return undefined; // The browser denies storage, so the theme stays in the URL.
  }
}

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

/** A tab leads to its view as it was left, on the present target. A tile and its fragment share their type and cell. */
function showTabs() {
  const wishes = currentWishes();
  const common = ["target", "wave_size", "theme"];
  const own = { ...without(wishes, common), ...(kept && { cell: nameOfElement(kept) }) };
  remembered[choice.view.name] = own;
  const partner = { fragment: "tile", tile: "fragment" }[choice.view.name];
  const shared = [...FRAGMENT_WISHES, "cell"];
  if (partner) remembered[partner] = { ...without(remembered[partner] ?? {}, shared), ...only(own, shared) };
  for (const tab of byId("tabs").children) {
    const { view } = tab.dataset;
    const isCurrent = view === choice.view.name;
    tab.href = urlOf(isCurrent ? wishes : { ...remembered[view], view, ...only(wishes, common) });
    tab.ariaCurrent = isCurrent ? "page" : null;
  }
}

function show(next, earlierRemarks = []) {
  choice = next;
  const { view, refused, remarks, isEmpty } = choice;
  if (waveSizesOf(choice.target).length > 1) lastWaveSize = choice.waveSize;
  document.documentElement.dataset.theme = choice.theme;
  document.title = `${view.titleOf(choice)} · mfmafrag layout explorer`;
  byId("subject").textContent = view.titleOf(choice);
  if (catalogue.manual) byId("guide").href = new URL(view.guide, byId("manual").href);
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = isEmpty || !part.dataset.views.split(" ").includes(view.name);
  }
  for (const key of document.querySelectorAll(".colour-key")) key.textContent = choice.colourBy || "bank";
  byId("views").classList.toggle("wide", !isEmpty && view.isWide?.(choice) === true);
  showControls(choice.controls);

  grids = [];
  kept = null;
  for (const id of ["matrices", "registers", "banks"]) byId(id).replaceChildren();
  startPointing(isEmpty ? [] : view.show(choice), choice);
  const warnings = [...earlierRemarks, ...remarks, ...refused.map((refusal) => `Left out ${refusal}.`)];
  byId("warning").replaceChildren(...warnings.map((warning) => html("div", {}, warning)));
  showTabs();
}

/**
 * Letters typed into a control pass through entries that nobody wanted. They make one step, which starts from
 * the wishes before the first of them, so that those entries cost nothing.
 */
function change(changes, isTyped = performance.now() - lastLetter < 100) {
  const [name] = Object.keys(changes);
  const goesOn = isTyped && typing?.name === name && performance.now() - typing.time < 2000;
  const staysInItsPlace = [...OWN_WISHES, "colour", "theme"].includes(name);
  const present = { ...currentWishes(), ...(kept && !staysInItsPlace && { cell: nameOfElement(kept) }) };
  const before = goesOn ? typing.before : present;
  const wishes = { ...before };
  let remarks = [];
  if (name === "theme") storedTheme(changes.theme);
  if (name === "target" && lastWaveSize && waveSizesOf(targetNamed(changes.target)).length > 1) wishes.wave_size = lastWaveSize;
  if (name === "instruction" && changes.instruction !== before.instruction) {
    remarks = dropModifiers(wishes);
    const offers = (key) => ({ name, formats }) => name === changes.instruction && formats[key] === wishes[key];
    for (const key of ["a_format", "b_format"]) if (!entriesOf(choice.target).some(offers(key))) delete wishes[key];
  }

  const { grid } = document.activeElement.dataset;
  show(resolve({ ...wishes, ...changes }), remarks);
  revealInDrawings();
  document.querySelector(`[data-grid="${grid}"]`)?.focus({ preventScroll: true });
  const url = urlOf(currentWishes());
  if (goesOn || name === "theme") history.replaceState(null, "", url);
  else history.pushState(null, "", url);
  typing = isTyped ? { name, before, time: performance.now() } : null;
}

/** The choice that a URL's parameters make. It also refuses those that its view does not take, and repeated ones. */
function resolveUrl(parameters) {
  const given = [...new URLSearchParams(parameters)];
  const next = resolve(Object.fromEntries(given));
  const known = distinct([...next.controls.map(({ name }) => name), ...(next.view.explain ? ["cell"] : [])]);
  given.forEach(([name, value], index) => {
    if (!known.includes(name)) next.refused.push(`${name}=${value}: this view takes ${listed(known, "conjunction")}`);
    else if (given.findLastIndex(([other]) => other === name) !== index) next.refused.push(`${name}=${value}: it is given again`);
  });
  return next;
}

function readUrl() {
  const earlier = choice?.view;
  typing = null;
  show(resolveUrl(location.hash.slice(1)));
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
