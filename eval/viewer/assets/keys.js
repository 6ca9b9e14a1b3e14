// The keyboard, and the Turn box.

const ZOOM_STEP = 1.5;
const PAN_SHARE = 0.2; // of the board's canvas
const CURSOR_STEP = board.ground ? 1 : Math.max(board.width, board.height) / 100;

/** With Shift, a key that moves goes ten times as far, and a key that cycles goes backwards. */
const times = ({ shiftKey }) => (shiftKey ? 10 : 1);
const way = ({ shiftKey }) => (shiftKey ? -1 : 1);

/** The choice after `present`, or with -1 before it. One that is not among them counts as the first. */
function cycled(choices, present, by) {
  return choices.at((Math.max(choices.indexOf(present), 0) + by) % choices.length);
}

/** Selects the next unit on the board, or with -1 the one before, and brings it onto the screen. */
function nextUnit(by) {
  const present = [...new Set(boardView.marks.map(({ unit }) => unit).filter(Boolean))].sort((a, b) => by * (a.index - b.index));
  const follows = ({ index, owner }) => (wanted.unit ? by * (index - wanted.unit.index) > 0 : owner === wanted.seat);
  const unit = present.find(follows) ?? present[0];
  if (!unit) return;
  const near = middleOf(partsOf(unit, boardView.marks)[0]);
  boardView.reveal(near);
  show({ unit, near, cursor: null });
}

function pan(dx, dy) {
  boardView.pan([-dx * PAN_SHARE * boardView.canvas.clientWidth, -dy * PAN_SHARE * boardView.canvas.clientHeight]);
  show();
}

function moveCursor(event, ...direction) {
  const from = pointOfInterest();
  const cursor = [board.width, board.height].map((length, axis) => {
    const moved = from[axis] + direction[axis] * CURSOR_STEP * times(event);
    return clamp(board.ground ? Math.floor(moved) + MIDDLE : moved, 0.5, length - 0.5);
  });
  hover = null;
  boardView.reveal(cursor);
  show({ cursor });
}

const KEYS = {
  " ": playOrPause,
  ArrowLeft: (event) => goTo(wanted.step - times(event)),
  ArrowRight: (event) => goTo(wanted.step + times(event)),
  Home: () => goTo(0),
  End: () => goTo(lastStep),
  ArrowUp: () => changeSpeed(1),
  ArrowDown: () => changeSpeed(-1),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: () => zoom(0),
  w: () => pan(0, -1),
  a: () => pan(-1, 0),
  s: () => pan(0, 1),
  d: () => pan(1, 0),
  i: (event) => moveCursor(event, 0, -1),
  j: (event) => moveCursor(event, -1, 0),
  k: (event) => moveCursor(event, 0, 1),
  l: (event) => moveCursor(event, 1, 0),
  Enter: () => wanted.cursor && selectAt(wanted.cursor),
  "[": () => goTo(shown.kept[0]),
  "]": () => goTo(shown.kept[1]),
  n: (event) => nextUnit(way(event)),
  o: (event) => show({ overlay: cycled([null, ...overlayNames(shown)], wanted.overlay, way(event)) }),
  f: (event) => board.fog && show({ fog: cycled([NONE, ...content.names.keys()], wanted.fog, way(event)) }),
  Escape: () => show({ unit: null, cursor: null }),
};

/** Whether the Turn box holds the user's text, which play must not overwrite. */
let isTyping = false;

/** Whether the control that has the focus needs a key for itself. All other keys work wherever the focus is. */
function isForControl({ target, key }) {
  if (target.matches("button")) return key === " " || key === "Enter";
  if (target.matches("a")) return key === "Enter";
  if (target.matches("select")) return /^(\d| |Enter|ArrowUp|ArrowDown|Home|End)$/.test(key);
  if (target.matches("#turn")) return /^(\d|ArrowUp|ArrowDown)$/.test(key) || (isTyping && /^(Arrow|Home|End)/.test(key));
  return false;
}

function listenToKeys() {
  addEventListener("keydown", (event) => {
    const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isForControl(event);
    if (!action || isTaken) return;
    event.preventDefault();
    isTyping = false;
    action(event);
  });
}

/** Shows a turn in the box. If that has the focus, the next digit replaces the number. */
function showTurn(turn) {
  const box = byId("turn");
  if (isTyping) return;
  if (box.valueAsNumber !== turn) box.value = turn;
  if (document.activeElement === box) box.select();
}

function listenToTurnBox(box) {
  function stopTyping(goesThere) {
    isTyping = false;
    if (goesThere && box.value) goTo(stepOfTurn(box.valueAsNumber));
    else show();
  }
  Object.assign(box, { min: turns[0], max: turns[lastStep] });
  box.onfocus = box.onclick = () => {
    if (!isTyping) box.select();
    isTyping = true;
  };
  box.oninput = () => (isTyping = true);
  box.onchange = () => stopTyping(true);
  box.onblur = () => isTyping && stopTyping(false);
  box.onkeydown = (event) => {
    if (event.key !== "Enter" && !(event.key === "Escape" && isTyping)) return;
    event.preventDefault();
    stopTyping(event.key === "Enter");
  };
}
