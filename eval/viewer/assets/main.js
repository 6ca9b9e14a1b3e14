// What is shown, the controls that change it, and its link.

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];
const ZOOM_STEP = 1.5;
const DRAG_PIXELS = 4;

const boardView = new Board(byId("board"));
const graph = new Graph(byId("graph"));
const wanted = { step: 0, unit: null, overlay: null, fog: NONE };
let shown = null;
let isDrawing = false;
let isStale = false;
let stopPlaying = null;

const playerLines = content.names.map((name, player) => {
  const [score, status] = [element("span", { className: "score" }), element("span", { className: "status" })];
  const rank = element("span", { className: "rank" }, content.names.length > 1 && `ends #${content.ranks[player]}`);
  const label = element("span", { className: "name", title: name }, name);
  byId("players").append(element("li", { style: `color: ${playerColour(player)}` }, label, score, status, rank));
  byId("fog").append(new Option(`${player}: ${name}`, player));
  return { score, status };
});

/** Applies changes to `wanted` and draws it. Changes that arrive during a drawing are merged into the next. */
async function show(changes = {}) {
  Object.assign(wanted, changes);
  wanted.step = Math.min(Math.max(wanted.step, 0), lastStep);
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  document.body.ariaBusy = true;
  try {
    while (isStale) {
      isStale = false;
      await draw({ ...wanted });
    }
  } finally {
    isDrawing = document.body.ariaBusy = false;
  }
}

/** Where players move in turn, a unit's latest decision may be a few steps old. */
async function latestDecision(step, unit) {
  for (let back = 0; back < content.names.length; back++) {
    const decision = await decisionAt(step - back, unit.owner, unit.slot);
    if (decision) return decision;
  }
  return null;
}

async function draw({ step, unit, overlay, fog }) {
  const scene = await sceneAt(step);
  let isSelected = (mark) => mark.owner === unit?.owner && mark.slot === unit.slot;
  let decision = scene.marks.some(isSelected) ? await latestDecision(step, unit) : null;
  if (decision && (unit.id ??= decision.id) !== decision.id) {
    [decision, isSelected] = [null, () => false]; // another unit has its slot now
  }
  const field = decision?.detail?.fields.get(overlay);
  shown = { scene, decision, field };
  boardView.draw(scene, fog, isSelected, field, decision?.detail?.paths ?? []);
  graph.draw(step);

  byId("caption").textContent = scene.caption;
  playerLines.forEach(({ score, status }, player) => {
    [score.textContent, status.textContent] = [formatted(scores[player][step]), scene.statuses[player]];
  });
  [byId("scrubber").value, byId("turn").value, byId("fog").value] = [wanted.step, turns[step], fog];
  const callbacks = { step: goTo, overlay: (name) => show({ overlay: name }) };
  const panel = unit ? unitPanel(step, unit, scene.marks.findLast(isSelected), decision, overlay, callbacks) : [];
  byId("unit").replaceChildren(...panel.filter(Boolean));
  byId("help").hidden = Boolean(unit);
  writeLink({ step, unit, overlay, fog });
}

let linkTimer = null;

function writeLink({ step, unit, overlay, fog }) {
  const parts = new URLSearchParams({ turn: turns[step] });
  if (unit) parts.set("unit", `${unit.owner}.${unit.slot}`);
  if (overlay) parts.set("overlay", overlay);
  if (fog !== NONE) parts.set("fog", fog);
  byId("link").href = `#${parts}`;
  clearTimeout(linkTimer); // browsers limit how often the address may change
  linkTimer = setTimeout(() => history.replaceState(null, "", `#${parts}`), 250);
}

function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [owner, slot] = (parts.get("unit") ?? "").split(".").map((text) => parseInt(text, 10));
  const fog = parseInt(parts.get("fog"), 10);
  return show({
    step: stepOfTurn(parseInt(parts.get("turn") ?? content.turn, 10) || 0),
    unit: owner in content.names && slot >= 0 ? { owner, slot } : null,
    overlay: parts.get("overlay"),
    fog: board.fog && fog in content.names ? fog : NONE,
  });
}

function goTo(step) {
  stopPlaying?.();
  if (Number.isFinite(step)) show({ step });
}

function playOrPause() {
  if (stopPlaying) return stopPlaying();
  let [position, before] = [wanted.step === lastStep ? 0 : wanted.step, null];
  let request = requestAnimationFrame(function advance(now) {
    position += (Math.min(now - (before ?? now), 250) / 1000) * content.speed * byId("speed").value;
    before = now;
    request = requestAnimationFrame(advance);
    if (Math.floor(position) !== wanted.step) show({ step: Math.floor(position) });
    if (position >= lastStep) stopPlaying();
  });
  byId("play").textContent = "Pause";
  stopPlaying = () => {
    cancelAnimationFrame(request);
    [stopPlaying, byId("play").textContent] = [null, "Play"];
  };
}

function changeSpeed(by) {
  byId("speed").selectedIndex = Math.min(Math.max(byId("speed").selectedIndex + by, 0), SPEEDS.length - 1);
}

function zoom(factor, point) {
  const { owner, slot } = wanted.unit ?? {};
  const mark = boardView.marks.findLast((each) => each.owner === owner && each.slot === slot);
  boardView.zoomBy(factor, point ?? (mark && [mark.x + MIDDLE, mark.y + MIDDLE]));
  show();
}

/** The choice after `present`, and none after the last. */
const after = (choices, present) => choices[choices.indexOf(present) + 1];

function nextUnit() {
  const name = ({ owner, slot }) => `${owner}.${slot}`;
  const units = new Map(boardView.marks.filter(({ slot }) => slot !== NONE).map((mark) => [name(mark), mark]));
  const names = [...units.keys()];
  const mark = units.get(after(names, wanted.unit && name(wanted.unit)) ?? names[0]);
  if (mark) show({ unit: { owner: mark.owner, slot: mark.slot } });
}

function describePoint(point) {
  const [x, y] = point;
  if (!shown || x < 0 || y < 0 || x >= board.width || y >= board.height) return "";
  const valueOf = ({ width, height }, values) => {
    return values[Math.floor((y / board.height) * height) * width + Math.floor((x / board.width) * width)];
  };
  const parts = [`${Math.floor(x)}, ${Math.floor(y)}`];
  if (board.ground) {
    const [{ tiles, amount }, value] = [board.ground, valueOf(board, shown.scene.ground)];
    parts.push(tiles ? tiles[value] : `${amount} ${formatted(value)}`);
  }
  if (shown.field) parts.push(`${wanted.overlay} ${formatted(valueOf(shown.field, shown.field.values))}`);
  return [...parts, ...boardView.marksAt(point).filter(({ kind }) => kind.listed).slice(0, 1).map(describeMark)].join(" · ");
}

function listenToBoard(canvas) {
  const pointOf = (event) => boardView.pointAt([event.offsetX, event.offsetY]);
  let drag = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, y: event.offsetY, length: 0 };
  };
  canvas.onpointermove = (event) => {
    byId("pointer").textContent = describePoint(pointOf(event));
    if (!drag) return;
    const way = [event.offsetX - drag.x, event.offsetY - drag.y];
    drag = { x: event.offsetX, y: event.offsetY, length: drag.length + Math.hypot(...way) };
    boardView.pan(way);
    show();
  };
  canvas.onpointerup = (event) => {
    if (drag?.length < DRAG_PIXELS) {
      // Another click on the same spot goes on to the unit beneath.
      const marks = boardView.marksAt(pointOf(event)).filter(({ slot }) => slot !== NONE);
      const isSelected = ({ owner, slot }) => owner === wanted.unit?.owner && slot === wanted.unit.slot;
      const beneath = marks.find((other) => !isSelected(other) && other.x === marks[0].x && other.y === marks[0].y);
      const mark = beneath ?? marks[0];
      show({ unit: mark ? { owner: mark.owner, slot: mark.slot } : null });
    }
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => (byId("pointer").textContent = "");
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), pointOf(event));
  }, { passive: false });
}

const neededBlocks = () => (wanted.overlay ? "overlays" : "details");

const KEYS = {
  " ": playOrPause,
  ArrowLeft: (event) => goTo(wanted.step - (event?.shiftKey ? 10 : 1)),
  ArrowRight: (event) => goTo(wanted.step + (event?.shiftKey ? 10 : 1)),
  Home: () => goTo(0),
  End: () => goTo(lastStep),
  ArrowUp: () => changeSpeed(1),
  ArrowDown: () => changeSpeed(-1),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: () => zoom(0),
  "[": () => goTo(keptAround(wanted.step, neededBlocks())[0]),
  "]": () => goTo(keptAround(wanted.step, neededBlocks())[1]),
  n: nextUnit,
  o: () => show({ overlay: after([...(shown.decision?.detail?.fields.keys() ?? [])], wanted.overlay) ?? null }),
  f: () => board.fog && show({ fog: after([...content.names.keys()], wanted.fog) ?? NONE }),
  Escape: () => show({ unit: null }),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#turn, select");
  if (!action || isTaken) return;
  event.preventDefault();
  action(event);
});

const BUTTONS = { play: " ", back: "ArrowLeft", forward: "ArrowRight", "zoom-in": "+", "zoom-out": "-", fit: 0 };
for (const [id, key] of Object.entries(BUTTONS)) byId(id).onclick = KEYS[key];
for (const speed of SPEEDS) byId("speed").append(new Option(`${speed}×`, speed, speed === 1, speed === 1));
Object.assign(byId("scrubber"), { max: lastStep, oninput: ({ target }) => goTo(target.valueAsNumber) });
Object.assign(byId("turn"), { min: turns[0], max: turns[lastStep] });
byId("turn").onchange = ({ target }) => goTo(stepOfTurn(target.valueAsNumber || 0));
byId("fog").onchange = ({ target }) => show({ fog: Number(target.value) });
for (const id of ["fog", "speed"]) byId(id).addEventListener("change", ({ target }) => target.blur());
byId("fog-choice").hidden = !board.fog;
byId("link").onclick = ({ target }) => navigator.clipboard?.writeText(target.href).catch(() => {});
byId("graph").onpointerdown = byId("graph").onpointermove = ({ buttons, offsetX }) => {
  if (buttons) goTo(graph.stepAt(offsetX));
};
byId("legend").append(...legendEntries());
listenToBoard(byId("board"));
addEventListener("hashchange", followLink);

graph.resize();
await followLink();
const sizes = new ResizeObserver(() => {
  graph.resize();
  boardView.pan([0, 0]);
  show();
});
for (const id of ["stage", "graph"]) sizes.observe(byId(id));
