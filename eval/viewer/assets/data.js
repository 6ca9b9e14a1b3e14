// Reads the blocks that eval/viewer/packing.py writes. A block is inflated when a step needs it.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const board = content.board;
const NONE = -1;
const CACHED_BLOCKS = 24;

class Block {
  static async inflate(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
    const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
    return new Block(await new Response(stream).arrayBuffer());
  }

  constructor(buffer) {
    const length = new DataView(buffer).getUint32(0, true);
    this.content = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
    this.bytes = new Uint8Array(buffer, 4 + length);
  }

  planes([offset, count, planes]) {
    const numbers = new Int32Array(count);
    for (let plane = 0; plane < planes; plane++) {
      const bytes = this.bytes.subarray(offset + plane * count);
      for (let at = 0; at < count; at++) numbers[at] |= bytes[at] << (8 * plane);
    }
    return numbers;
  }

  integers(reference) {
    const numbers = this.planes(reference);
    for (let at = 0; at < numbers.length; at++) numbers[at] = (numbers[at] >>> 1) ^ -(numbers[at] & 1);
    return numbers;
  }

  sums(reference) {
    const numbers = this.integers(reference);
    for (let at = 1; at < numbers.length; at++) numbers[at] += numbers[at - 1];
    return numbers;
  }

  floats(reference) {
    return new Float32Array(this.planes(reference).buffer);
  }

  /** Returns a function from a step of this block to that step's rows. */
  tables(references) {
    const ends = this.sums(references.counts);
    const back = this.sums(references.back);
    const rows = references.rows.map((reference) => this.integers(reference));
    for (const row of rows) {
      for (let at = 0; at < row.length; at++) if (back[at]) row[at] += row[at - back[at]];
    }
    return (step) => rows.map((row) => row.subarray(ends[step - 1] ?? 0, ends[step]));
  }
}

/** Returns a function from a block's number to a promise of `read(block)`. Recently used blocks stay cached. */
function blockCache(id, read) {
  const texts = byId(id).textContent.split(" ");
  const kept = new Map();
  const blockAt = (number) => {
    const promise = kept.get(number) ?? Block.inflate(texts[number]).then(read);
    kept.delete(number);
    kept.set(number, promise);
    if (kept.size > CACHED_BLOCKS) kept.delete(kept.keys().next().value);
    return promise;
  };
  blockAt.replaceFrom = (first, newer) => {
    texts.splice(first, Infinity, ...newer);
    kept.delete(first);
  };
  return blockAt;
}

function byStep(blocks) {
  return async (step) => (await blocks(Math.floor(step / content.stepsPerBlock)))(step % content.stepsPerBlock);
}

let turns, scores, lastStep;
/** By player and cell: the steps that pass before the player first sees the cell. */
let unexploredSteps;
/** Every unit of the game, sorted by owner and id. `first` and `last` are the steps between which it is on the board. */
let units;

/** Reads the block that spans the whole game. A running game gets a longer one from time to time. */
function readWholeGame(block) {
  const table = (name) => block.content[name].map((row) => block.sums(row));
  const unitRows = table("units");
  [turns, ...scores] = table("series");
  [lastStep, unexploredSteps] = [turns.length - 1, table("unexploredSteps")];
  units = Array.from(unitRows[0], (_, index) => {
    const [owner, id, slot, first, last] = unitRows.map((row) => row[index]);
    return { index, owner, id, slot, first, last };
  });
}

readWholeGame(await Block.inflate(byId("series").textContent));

function stepOfTurn(turn) {
  const step = turns.findIndex((each) => each >= turn);
  return step < 0 ? lastStep : step;
}

const sceneBlocks = blockCache("scenes", (block) => {
  const layers = block.content.layers.map((references) => block.tables(references));
  const { columns, scales } = board;
  const [cells, changes] = board.ground
    ? [block.sums(block.content.ground[0]), block.integers(block.content.ground[1])]
    : [];

  function groundAt(step) {
    const ground = new Int32Array(board.width * board.height);
    for (let at = 0; cells[at] < (step + 1) * ground.length; at++) {
      ground[cells[at] % ground.length] += changes[at];
    }
    return ground;
  }

  function marksOf(rows, kind) {
    return Array.from(rows[0], (_, at) => {
      const mark = { kind };
      for (let row = 0; row < rows.length; row++) mark[columns[row]] = rows[row][at] / scales[row];
      return mark;
    });
  }

  return (step) => {
    const marks = layers.map((rowsAt, layer) => marksOf(rowsAt(step), board.kinds[layer]));
    const vision = board.fog ? marks.pop() : [];
    const [caption, ...statuses] = block.content.texts[step];
    return { marks: marks.flat(), vision, caption, statuses, ground: board.ground && groundAt(step) };
  };
});
const storedSceneAt = byStep(sceneBlocks);

/** A step's scene. Each mark that is part of a unit has it as its `unit`. */
async function sceneAt(step) {
  const place = ({ owner, slot }) => slot * content.names.length + owner;
  const present = new Map(units.filter(({ first, last }) => first <= step && step <= last).map((unit) => [place(unit), unit]));
  const scene = await storedSceneAt(step);
  for (const mark of scene.marks) if (mark.slot !== NONE) mark.unit = present.get(place(mark));
  return { ...scene, step };
}

const decisionRowsAt = byStep(blockCache("decisions", (block) => block.tables(block.content)));

/** Returns a function from a step to its block, or to null if the page left that step out. */
function thinnedBlocks(id) {
  const blocks = blockCache(id, (block) => block);
  return (step) => (content.kept[id].includes(step) ? blocks(content.kept[id].indexOf(step)) : null);
}

const [detailBlockAt, overlayBlockAt] = ["details", "overlays"].map(thinnedBlocks);

/** A unit's row among a step's decisions, or NONE if it did not decide. */
async function rowOf(unit, step) {
  if (!content.actions || step < unit.first || step > unit.last || step >= lastStep) return NONE;
  const [owners, ids] = await decisionRowsAt(step);
  return owners.findIndex((owner, at) => owner === unit.owner && ids[at] === unit.id);
}

/** What a unit did in a step, or null if it did not decide. */
async function decisionAt(step, unit) {
  const row = await rowOf(unit, step);
  if (row === NONE) return null;
  const [, , actions, rewards, ...rest] = await decisionRowsAt(step);
  const { names, steer, scale } = content.controls;
  return {
    step,
    action: actions[row],
    reward: new Float32Array(Int32Array.of(rewards[row]).buffer)[0],
    mask: content.actions.map((_, action) => Boolean((rest[action >> 3][row] >> (action & 7)) & 1)),
    controls: actions[row] === steer && rest.slice(-names.length).map((control) => control[row] / scale),
    detail: await detailAt(step, row),
  };
}

/** Where players move in turn, a unit's latest decision may be a few steps old. */
async function latestDecision(step, unit) {
  for (let back = 0; back < content.names.length && step <= unit.last; back++) {
    const decision = await decisionAt(step - back, unit);
    if (decision) return decision;
  }
  return null;
}

/** The nearest steps before one step and after another in which the page has a unit's details, or its overlay. */
function keptAround(before, after, unit, overlay) {
  async function firstOf(steps) {
    for (const step of steps) {
      if (await rowOf(unit, step) === NONE) continue;
      if (!overlay || (await decisionAt(step, unit)).detail.fields.has(overlay)) return step;
    }
  }
  const kept = content.kept[overlay ? "overlays" : "details"];
  return Promise.all([kept.filter((step) => step < before).reverse(), kept.filter((step) => step > after)].map(firstOf));
}

/** A row's observation and explanation, or null if the page does not have this step's. */
async function detailAt(step, row) {
  const [block, overlays] = await Promise.all([detailBlockAt(step), overlayBlockAt(step)]);
  if (!block) return null;
  const agent = block.content.findIndex(({ rows }) => rows.includes(row));
  const { rows, bytes, floats, instead, explanations } = block.content[agent];
  const at = rows.indexOf(row);
  const view = content.views[agent];
  const observations = bytes ? block.planes(bytes) : block.floats(floats);
  const { fields: named = [], ...explanation } = explanations[at] ?? {};
  return {
    ...explanation,
    view,
    observation: Array.from({ length: view.size }, (_, index) => observations[index * rows.length + at]),
    instead: instead[at],
    fields: new Map(named.map(([name, field]) => [name, overlays && fieldOf(overlays, field)])),
  };
}

function fieldOf(block, number) {
  const { shape: [height, width], numbers } = block.content[number];
  return rasterOf(width, height, block.floats(numbers));
}

function rasterOf(width, height, values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return { width, height, values, low, high };
}

const wholeNumbers = new Intl.NumberFormat("en");
const fractions = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

function formatted(number) {
  if (!Number.isFinite(number)) return "–";
  if (Number.isInteger(number)) return wholeNumbers.format(number);
  return Math.abs(number) < 1e-4 ? number.toExponential(3) : fractions.format(number);
}

function playerColour(player) {
  const { players, neutral } = board.colours;
  return player < 0 ? neutral : players[player % players.length];
}

const playerName = (player) => `${content.names[player]} (seat ${player})`;
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

/** Strings among the children become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

/** Like `replaceChildren`, but children that stay are not touched, so that they keep the focus and get their clicks. */
function keepChildren(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null));
}

/** Gives a canvas a pixel for each of the screen's, and returns a cleared context that counts CSS pixels. */
function freshContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
