// The mouse and fingers on the board, the slider and the graph, and the line that reads a point of the board.

const DRAG_PIXELS = { mouse: 4, other: 10 }; // a pointer that moves less has clicked

const dragPixels = ({ pointerType }) => DRAG_PIXELS[pointerType] ?? DRAG_PIXELS.other;
const pixelOf = ({ offsetX, offsetY }) => [offsetX, offsetY];

/** The pixel of the board's canvas that the mouse is over. It is read in place of the cursor. */
let hover = null;

function showReadout() {
  const point = hover ? boardView.pointAt(hover) : shown.cursor;
  byId("pointer").textContent = point && isOnBoard(point) ? describePoint(point, shown) : "";
}

function describePoint(point, { scene, overlay, field }) {
  const [x, y] = point;
  const parts = [`${Math.floor(x)}, ${Math.floor(y)}`];
  if (board.ground) {
    const [{ tiles, amount }, value] = [board.ground, scene.ground[cellAt(point)]];
    const isKnown = boardView.sight?.hasExplored(cellAt(point)) ?? true;
    parts.push(!isKnown ? "unexplored" : tiles ? tiles[value] : `${amount} ${formatted(value)}`);
  }
  if (field) {
    const cell = Math.floor((y / board.height) * field.height) * field.width + Math.floor((x / board.width) * field.width);
    parts.push(`${overlay} ${formatted(field.values[cell])}`);
  }
  const marks = boardView.marksAt(point).filter(({ kind, unit }) => kind.listed || unit);
  const texts = marks.map((mark) => describeMark(mark, mark.owner === NONE ? "" : ` of seat ${mark.owner}`));
  return [...parts, ...new Set(texts)].join(" · ");
}

/** Selects the unit at a point, or the one beneath it if it is selected already. Returns whether there is one. */
function selectAt(point) {
  const marks = boardView.unitMarksAt(point).filter(({ unit }, at, all) => all.findIndex((mark) => mark.unit === unit) === at);
  const isSelected = ({ unit, kind, x, y }) => {
    return unit === shown.unit && (kind !== shown.part.kind || (x === shown.part.x && y === shown.part.y));
  };
  const mark = marks[(marks.findIndex(isSelected) + 1) % marks.length];
  if (mark) show({ unit: mark.unit, near: middleOf(mark) });
  return Boolean(mark);
}

/** A finger cannot hover, so a tap also puts the cursor there, and keeps the selected unit and its overlay. */
function clickBoard(event) {
  const point = boardView.pointAt(pixelOf(event));
  const hasSelected = selectAt(point);
  if (event.pointerType !== "mouse") show({ cursor: point });
  else show(hasSelected ? { cursor: null } : { cursor: null, unit: null });
}

/** The middle of some pixels, and their mean distance from it. */
function gripOf(pixels) {
  const mean = (measure) => pixels.reduce((sum, pixel) => sum + measure(pixel), 0) / pixels.length;
  const middle = [mean(([x]) => x), mean(([, y]) => y)];
  return { middle, spread: mean(([x, y]) => Math.hypot(x - middle[0], y - middle[1])) };
}

function listenToBoard(canvas) {
  const pressed = new Map();
  let travel = 0;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    travel = pressed.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = (event) => {
    hover = event.pointerType === "mouse" ? pixelOf(event) : null;
    if (!pressed.has(event.pointerId)) return showReadout();
    const before = gripOf([...pressed.values()]);
    const now = gripOf([...pressed.set(event.pointerId, pixelOf(event)).values()]);
    const way = now.middle.map((length, axis) => length - before.middle[axis]);
    travel += Math.hypot(...way);
    boardView.pan(way);
    if (before.spread) boardView.zoomBy(now.spread / before.spread, boardView.pointAt(now.middle));
    show();
  };
  canvas.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travel < dragPixels(event)) clickBoard(event);
  };
  canvas.onpointercancel = ({ pointerId }) => pressed.delete(pointerId);
  canvas.onpointerleave = () => {
    hover = null;
    showReadout();
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), boardView.pointAt(pixelOf(event)));
  }, { passive: false });
}

/** A click or a sideways drag goes to a turn. A finger that moves up or down scrolls the page instead. */
function listenToTrack(track, stepAt) {
  let start = null;
  let isDragging = false;
  track.onpointerdown = (event) => {
    track.setPointerCapture(event.pointerId);
    [start, isDragging] = [pixelOf(event), false];
  };
  track.onpointermove = (event) => {
    if (!start) return;
    const [across, down] = pixelOf(event).map((length, axis) => Math.abs(length - start[axis]));
    isDragging ||= across > Math.max(dragPixels(event), down);
    if (isDragging) goTo(stepAt(event.offsetX));
  };
  track.onlostpointercapture = () => (start = null);
  track.onclick = ({ offsetX }) => goTo(stepAt(offsetX));
}
