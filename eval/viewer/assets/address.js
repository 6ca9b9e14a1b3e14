// The page's address, which says what is shown.

const ADDRESS_MS = 400; // browsers limit how often the address may change

let addressTimer = null;

/** Writes the address at once if it may, and otherwise as soon as it may. */
function writeAddress({ scene, unit, part, overlay, fog, seat }) {
  const rounded = (...numbers) => numbers.map((number) => Number(number.toFixed(2)));
  const isZoomed = boardView.zoom > 1;
  const parts = {
    turn: turns[scene.step],
    seat: seat !== NONE && seat,
    id: unit && `${unit.owner}.${unit.id}`,
    part: part && partsOf(unit, scene.marks).length > 1 && rounded(...middleOf(part)),
    overlay,
    fog: fog !== NONE && fog,
    zoom: isZoomed && rounded(boardView.zoom),
    at: isZoomed && rounded(...boardView.centre),
  };
  const query = new URLSearchParams(Object.entries(parts).filter(([, value]) => value || value === 0));
  byId("link").href = `#${query}`.replaceAll("%2C", ",");
  if (addressTimer === null) catchUp();
}

function catchUp() {
  const hash = byId("link").getAttribute("href");
  addressTimer = hash === location.hash ? null : setTimeout(catchUp, ADDRESS_MS);
  if (addressTimer !== null) history.replaceState(null, "", hash);
}

/** Shows what an address says. Whatever it leaves out or gets wrong has its default. */
function followAddress(address) {
  const parts = new URLSearchParams(new URL(address).hash.slice(1));
  const numbers = (name, separator) => (parts.get(name) ?? "").split(separator).map(parseFloat);
  const point = (name) => (numbers(name, ",").length === 2 && isOnBoard(numbers(name, ",")) ? numbers(name, ",") : null);
  const seatIn = (name) => (numbers(name)[0] in content.names ? numbers(name)[0] : NONE);
  const step = stepOfTurn(parseInt(parts.get("turn") ?? content.turn, 10) || 0);

  const [[owner, id], [slotOwner, slot]] = [numbers("id", "."), numbers("unit", ".")];
  const inSlot = units.filter((unit) => unit.owner === slotOwner && unit.slot === slot).sort((a, b) => a.first - b.first);
  const unit = units.find((each) => each.owner === owner && each.id === id) ?? inSlot.find(({ last }) => last >= step);

  stopPlaying?.();
  boardView.look(numbers("zoom")[0] || 1, point("at") ?? [board.width / 2, board.height / 2]);
  return show({
    step,
    unit: unit ?? null,
    near: point("part"),
    overlay: parts.get("overlay"),
    fog: board.fog ? seatIn("fog") : NONE,
    seat: seatIn("seat"),
  });
}
