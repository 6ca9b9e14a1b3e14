// The panel of the selected unit: what it did, and why. Its controls last from step to step, above all that changes.

const MANY_ACTIONS = 10;

const heading = (text) => element("h3", {}, text);
const note = (text, className = "") => element("p", { className }, text);
const overlayButtons = new Map();

/** The overlays on offer: those that a unit's agent has in any turn, and those of this decision. */
function overlayNames({ unit, decision }) {
  return [...new Set([...(content.overlays?.[unit?.owner] ?? []), ...(decision?.detail?.fields.keys() ?? [])])];
}

function showPanel(shown) {
  const { unit, decision } = shown;
  [byId("unit").hidden, byId("help").hidden] = [!unit, Boolean(unit)];
  if (!unit) return;
  Object.assign(byId("owner"), { textContent: playerName(unit.owner), style: `color: ${playerColour(unit.owner)}` });
  showOverlayButtons(shown);
  showThinning(shown);
  byId("decision").replaceChildren(...[note(whereabouts(shown)), ...account(shown)].filter(Boolean));
  showObservation(decision?.detail);
}

function showOverlayButtons(shown) {
  const buttons = overlayNames(shown).map((name) => {
    const onclick = () => show({ overlay: name === wanted.overlay ? null : name });
    if (!overlayButtons.has(name)) overlayButtons.set(name, element("button", { onclick }, name));
    return Object.assign(overlayButtons.get(name), { ariaPressed: name === shown.overlay });
  });
  keepChildren(byId("choices"), buttons);
}

/** Says that the page left out some steps' details or overlays, with buttons to the nearest that have this unit's. */
function showThinning({ overlay, kept }) {
  const [things, stride] = overlay ? ["overlays", content.strides?.overlays] : ["reasons", content.strides?.details];
  byId("thinning").hidden = !(stride > 1);
  byId("stride").textContent = `To stay small, this page has ${things} for one decision in ${stride}.`;
  ["earlier", "later"].forEach((id, way) => {
    const text = kept[way] === undefined ? `No ${id} one` : `Go to turn ${turns[kept[way]]}`;
    Object.assign(byId(id), { textContent: text, ariaDisabled: kept[way] === undefined });
  });
}

function whereabouts({ scene, unit, part }) {
  if (scene.step < unit.first) return `Unit ${unit.id} is not on the board until turn ${turns[unit.first]}.`;
  if (scene.step > unit.last) return `Unit ${unit.id} was last on the board in turn ${turns[unit.last]}.`;
  if (!part) return `Unit ${unit.id} is not on the board.`;
  const count = partsOf(unit, scene.marks).length;
  const mark = describeMark(part, count > 1 ? ` (one of ${count})` : "");
  return `Unit ${unit.id}: ${mark}, at ${formatted(part.x)}, ${formatted(part.y)}`;
}

function account({ scene, unit, part, decision, overlay, field }) {
  if (!content.actions) return [note(`${served ? "A server's page" : "A contest's own replay"} holds no observations or reasons.`)];
  if (!decision) return [part && note("It makes no decision in this turn.")];
  const { step, detail, mask, action } = decision;
  const isLeftOut = !detail || field === null;
  return [
    step !== scene.step && note(`Its last decision, in turn ${turns[step]}:`),
    facts(decision),
    mask[action] === false && note("That action is illegal here, and does nothing.", "warning"),
    detail && attribution(unit.owner, detail),
    detail?.text && element("p", { id: "why" }, detail.text),
    field && element("p", { className: "scale" }, `${overlay} `, ...colourScale(VIRIDIS, field.low, field.high)),
    overlay && !field && !isLeftOut && note(`This decision has no overlay “${overlay}”.`),
    isLeftOut && note(`This decision's ${detail ? "overlays" : "reasons"} are left out. To keep them, run eval.watch with --turn ${turns[step]}.`),
    heading(detail?.values ? `Mask and ${detail.measure}` : "Mask"),
    actionList(decision),
    ...actionNotes(decision),
  ];
}

function facts({ action, controls, reward }) {
  const done = controls
    ? controls.map((control, at) => `${content.controls.names[at]} ${formatted(control)}`).join(", ")
    : content.actions[action] ?? "no answer";
  const fact = (id, text) => element("div", {}, element("dt", {}, id), element("dd", { id }, text));
  return element("dl", { className: "facts" }, fact("action", done), fact("reward", formatted(reward)));
}

/** Says whose reasons follow and for which action, unless they are the player's own for the action that it took. */
function attribution(owner, { instead }) {
  const agent = content.reasoners[owner];
  if (agent === content.names[owner] && instead === undefined) return null;
  const choice = instead === undefined ? "the same action" : content.actions[instead] ?? "another action";
  return element("p", { id: "attribution", className: "warning" }, `What follows is from ${agent}, which would choose ${choice}.`);
}

function actionList({ action: chosen, mask, detail }) {
  const values = detail?.values?.map((value) => value ?? NaN);
  const { low, high } = rasterOf(mask.length, 1, values?.filter((_, action) => mask[action]) ?? []);
  const zero = detail?.measure === "probability" ? 0 : low - 0.1 * (high - low || 1);
  const items = content.actions.map((name, action) => {
    const item = element("li", {}, element("span", { className: "action" }, name));
    item.classList.toggle("chosen", action === chosen);
    item.classList.toggle("masked", !mask[action]);
    if (values) item.append(element("span", { className: "value" }, formatted(values[action])));
    const share = (values?.[action] - zero) / (high - zero);
    if (Number.isFinite(share)) item.style.setProperty("--share", `${100 * share}%`);
    return item;
  });
  const className = !values ? "plain" : items.length > MANY_ACTIONS ? "many" : "";
  return element("ul", { id: "actions", className }, ...items);
}

/** A line for each note, with the actions that share it. A legal action without a value always gets one. */
function actionNotes({ mask, detail }) {
  const lacksValue = (action) => mask[action] && detail?.values?.[action] === null;
  const notes = mask.map((_, action) => detail?.notes?.[action] ?? (lacksValue(action) && "the agent gave no value"));
  return [...new Set(notes.filter(Boolean))].map((text) => {
    const names = content.actions.filter((_, action) => notes[action] === text);
    return element("p", { className: "note" }, element("b", {}, names.join(", ")), `: ${text}`);
  });
}
