// What is shown, and the buttons that change it. The page starts here.

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];
const THUMB = 16; // the width of the slider's thumb, in pixels

const boardView = new Board(byId("board"));
const graph = new Graph(byId("graph"));
/** `near` is a point that chooses among the parts of `unit`, and `seat` is the player that the address is about. */
const wanted = { step: 0, unit: null, near: null, overlay: null, fog: NONE, seat: NONE, cursor: null };
/** What was last drawn: the fields of `wanted`, and all that `load` found for them. */
let shown = null;
let isDrawing = false;
let isStale = false;
let stopPlaying = null;

const playerLines = content.names.map((name, player) => {
  const [score, status] = [element("span", { className: "score" }), element("span", { className: "status" })];
  const rank = element("span", { className: "rank" });
  const seat = element("span", { className: "seat", title: `Seat ${player}` }, player);
  const label = element("span", { className: "name", title: name }, name);
  const line = element("li", { style: `--own: ${playerColour(player)}` }, seat, label, score, status, rank);
  byId("players").append(line);
  byId("fog").append(new Option(`${player}: ${name}`, player));
  return { line, score, status, rank };
});

/** Applies changes to `wanted` and draws it. Changes that arrive during a drawing are merged into the next. */
async function show(changes = {}) {
  Object.assign(wanted, changes);
  wanted.step = clamp(wanted.step, 0, lastStep);
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  document.body.ariaBusy = true;
  try {
    while (isStale) {
      isStale = false;
      draw(await load({ ...wanted }));
    }
  } finally {
    isDrawing = document.body.ariaBusy = false;
  }
}

async function load(choices) {
  const { step, unit, near } = choices;
  const scene = await sceneAt(step);
  if (!unit) {
    const kept = content.kept.details;
    return { ...choices, scene, kept: [kept.findLast((each) => each < step), kept.find((each) => each > step)] };
  }
  const part = nearestTo(near ?? [0, 0], partsOf(unit, scene.marks));
  const decision = await latestDecision(step, unit);
  const overlay = overlayNames({ unit, decision }).includes(choices.overlay) ? choices.overlay : null;
  const kept = await keptAround(decision?.step ?? step, step, unit, overlay);
  return { ...choices, scene, part, decision, overlay, field: decision?.detail?.fields.get(overlay), kept };
}

function draw(loaded) {
  const [before, focused] = [shown, document.activeElement];
  const { scene, step, part, near, fog, seat } = (shown = loaded);
  if (part && wanted.near === near) wanted.near = middleOf(part); // so the next step finds the same part
  boardView.draw(shown);
  graph.draw(step, seat);
  showPanel(shown);
  showReadout();
  showTurn(turns[wanted.step]);
  writeAddress(shown);

  [byId("caption").textContent, byId("scrubber").value] = [scene.caption, wanted.step];
  playerLines.forEach(({ score, status, rank }, player) => {
    if (content.ranks?.length > 1) rank.textContent = `ends #${content.ranks[player]}`;
    [score.textContent, status.textContent] = [formatted(scores[player][step]), scene.statuses[player]];
  });
  if (fog !== before?.fog) byId("fog").value = fog;
  if (seat !== before?.seat) markSeat(seat);
  if (focused !== document.body && !focused.getClientRects().length) byId("board").focus({ preventScroll: true });
}

function markSeat(seat) {
  playerLines.forEach(({ line }, player) => (line.ariaCurrent = player === seat));
  byId("about").textContent = seat === NONE ? "" : `This link is about ${playerName(seat)}.`;
  byId("players").scrollTop = playerLines[seat]?.line.offsetTop ?? 0;
}

function goTo(step) {
  stopPlaying?.();
  if (Number.isFinite(step)) show({ step });
}

function playOrPause() {
  if (stopPlaying) return stopPlaying();
  let [position, before] = [wanted.step === lastStep && !isLive() ? 0 : wanted.step, null];
  let request = requestAnimationFrame(function advance(now) {
    position += (Math.min(now - (before ?? now), 250) / 1000) * content.speed * byId("speed").value;
    [position, before] = [Math.min(position, lastStep), now];
    request = requestAnimationFrame(advance);
    if (Math.floor(position) !== wanted.step) show({ step: Math.floor(position) });
    if (position < lastStep || isLive()) return;
    stopPlaying();
    if (wasLive) goLive();
  });
  [byId("play").textContent, byId("pointer").ariaLive] = ["Pause", "off"];
  stopPlaying = () => {
    cancelAnimationFrame(request);
    [stopPlaying, byId("play").textContent, byId("pointer").ariaLive] = [null, "Play", "polite"];
  };
}

function changeSpeed(by) {
  byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + by, 0, SPEEDS.length - 1);
}

/** The cursor or the selected unit if that is on the screen, and otherwise the middle of the screen. */
function pointOfInterest() {
  const points = [wanted.cursor, shown.part && middleOf(shown.part)];
  return points.find((point) => point && boardView.shows(point)) ?? boardView.centre;
}

function zoom(factor, point = pointOfInterest()) {
  boardView.zoomBy(factor, point);
  show();
}

/** It is not followed, since that would stop play. */
function copyLink(event) {
  event.preventDefault();
  navigator.clipboard?.writeText(event.target.href).catch(() => {});
}

const BUTTONS = {
  play: KEYS[" "],
  back: KEYS.ArrowLeft,
  forward: KEYS.ArrowRight,
  "zoom-in": KEYS["+"],
  "zoom-out": KEYS["-"],
  fit: KEYS[0],
  earlier: KEYS["["],
  later: KEYS["]"],
  "previous-unit": () => nextUnit(-1),
  "next-unit": () => nextUnit(1),
  "no-unit": KEYS.Escape,
  link: copyLink,
};
for (const [id, onclick] of Object.entries(BUTTONS)) byId(id).onclick = onclick;
for (const speed of SPEEDS) byId("speed").append(new Option(`${speed}×`, speed, speed === 1, speed === 1));
Object.assign(byId("scrubber"), { max: lastStep, oninput: ({ target }) => goTo(target.valueAsNumber) });
byId("fog").onchange = ({ target }) => show({ fog: Number(target.value) });
byId("fog-choice").hidden = !board.fog;
byId("legend").append(...legendEntries());
byId("stage").style.setProperty("--aspect", board.width / board.height);

graph.resize();
await followAddress(location.href);
addEventListener("hashchange", ({ newURL }) => followAddress(newURL));
listenToKeys();
listenToTurnBox(byId("turn"));
listenToBoard(byId("board"));
listenToTrack(byId("graph"), (x) => graph.stepAt(x));
listenToTrack(byId("track"), (x) => Math.round((lastStep * (x - THUMB / 2)) / (byId("track").clientWidth - THUMB)));
const sizes = new ResizeObserver(() => {
  graph.resize();
  boardView.pan([0, 0]);
  show();
});
for (const id of ["stage", "graph"]) sizes.observe(byId(id));
if (served) followGame();
