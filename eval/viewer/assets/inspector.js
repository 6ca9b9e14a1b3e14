// The panel of the selected unit: what it saw, what it did, and why.

const MANY_ACTIONS = 10;

const heading = (text) => element("h3", {}, text);
const note = (text, className = "") => element("p", { className }, text);
const button = (text, onclick, pressed = null) => element("button", { onclick, ariaPressed: pressed }, text);

function describeMark({ kind, value }) {
  return kind.measure ? `${kind.name}, ${kind.measure} ${formatted(value)}` : kind.name;
}

/** The steps before and after this one for which the page has "details", or "overlays". */
function keptAround(step, what) {
  return [content.kept[what].findLast((each) => each < step), content.kept[what].find((each) => each > step)];
}

/** `callbacks` holds `step(number)` and `overlay(name)`, which the panel's buttons call. */
function unitPanel(step, unit, mark, decision, overlay, callbacks) {
  const title = element("h2", { style: `color: ${playerColour(unit.owner)}` }, content.names[unit.owner]);
  const where = mark ? `${describeMark(mark)}, at ${formatted(mark.x)}, ${formatted(mark.y)}` : "not on the board";
  const parts = [title, note(`Seat ${unit.owner}, ${decision ? `unit ${decision.id}: ` : ""}${where}`)];
  if (!content.actions) return [...parts, note("A contest's own replay holds no observations or reasons.")];
  if (!decision) return [...parts, note("It makes no decision in this turn.")];

  const { detail } = decision;
  if (decision.step !== step) parts.push(note(`Its last decision, in turn ${turns[decision.step]}:`));
  parts.push(facts(decision));
  if (detail?.differs) parts.push(note("The reasons below are those of an agent that would have acted otherwise.", "warning"));
  if (detail?.text) parts.push(element("p", { id: "why" }, detail.text));
  if (detail?.fields.size) parts.push(heading("Overlays"), ...overlays(detail.fields, overlay, callbacks));
  if (detail?.fields.get(overlay) === null) parts.push(...missing(step, "overlays", callbacks));
  parts.push(heading(detail?.values ? `Mask and ${detail.measure}` : "Mask"), actionList(decision));
  parts.push(heading("Observation"), ...(detail ? observation(detail) : missing(step, "details", callbacks)));
  return parts;
}

function facts({ action, controls, reward }) {
  const done = controls
    ? controls.map((control, at) => `${content.controls.names[at]} ${formatted(control)}`).join(", ")
    : content.actions[action] ?? "no answer";
  const fact = (id, text) => element("div", {}, element("dt", {}, id), element("dd", { id }, text));
  return element("dl", { className: "facts" }, fact("action", done), fact("reward", formatted(reward)));
}

function overlays(fields, overlay, callbacks) {
  const choices = [...fields.keys()].map((name) => {
    return button(name, () => callbacks.overlay(name === overlay ? null : name), name === overlay);
  });
  const field = fields.get(overlay);
  const scale = field && element("p", { className: "scale" }, ...colourScale(VIRIDIS, field.low, field.high));
  return [element("div", { className: "buttons", id: "choices" }, ...choices), scale];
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

function observation({ view, observation: stored }) {
  const [planes, numbers] = [element("div", { id: "planes" }), element("dl", { id: "numbers" })];
  for (const [name, shape, indices] of view.parts) {
    const values = indices.map((index) => stored[index] ?? NaN);
    if (shape.length === 2) planes.append(plane(name, rasterOf(shape[1], shape[0], values)));
    else numbers.append(element("dt", {}, name), element("dd", {}, values.map(formatted).join(" ")));
  }
  const scale = view.scale === 1 ? "as they are" : `divided by ${formatted(1 / view.scale)}`;
  return [note(`The observation's stored values. A network reads them ${scale}.`), planes, numbers];
}

/** The caption gives the range, and while the pointer is on a cell, that cell's value. */
function plane(name, raster) {
  const { width, height, values, low, high } = raster;
  const range = low === high ? `all ${formatted(low)}` : `${formatted(low)} to ${formatted(high)}`;
  const [canvas, reading] = [heatCanvas(raster), element("div", { className: "reading" }, range)];
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const x = Math.min(Math.floor((offsetX / canvas.clientWidth) * width), width - 1);
    const y = Math.min(Math.floor((offsetY / canvas.clientHeight) * height), height - 1);
    reading.textContent = `${formatted(values[y * width + x])} at ${x}, ${y}`;
  };
  canvas.onpointerleave = () => (reading.textContent = range);
  return element("figure", {}, canvas, element("figcaption", {}, name, reading));
}

/** Says that the page left out this step's "details" or "overlays", with buttons to the nearest steps that have them. */
function missing(step, what, callbacks) {
  const things = what === "details" ? "observations and reasons" : what;
  const jumps = keptAround(step, what).filter((each) => each !== undefined);
  return [
    note(`To stay small, this page has ${things} for one decision in ${content.strides[what]}.`),
    element("div", { className: "buttons" }, ...jumps.map((to) => button(`Go to turn ${turns[to]}`, () => callbacks.step(to)))),
    note(`For all turns near this one, run eval.watch with --turn ${turns[step]}.`),
  ];
}
