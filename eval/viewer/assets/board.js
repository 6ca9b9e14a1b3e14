// Draws a scene as envs/core/painter/__init__.py does, with zoom, a selected unit and its agent's overlays.

const MIDDLE = board.ground ? 0.5 : 0;
const MAX_ZOOM = 24;
const MIN_READABLE = 7;
const REACH = 9; // pixels within which a click finds a small unit
const LEAST_RADIUS = 4; // pixels within which a point is on a tiny mark
const FOG = "rgb(0 0 0 / 0.5)";
const VIRIDIS = ["#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725"];

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const groundColours = board.ground?.table.map(channels);
const heatColours = Array.from({ length: 256 }, (_, level) => {
  const position = (level / 256) * (VIRIDIS.length - 1);
  const [low, high] = VIRIDIS.slice(Math.floor(position)).map(channels);
  return low.map((channel, at) => channel + (high[at] - channel) * (position % 1));
});

const middleOf = ({ x, y }) => [x + MIDDLE, y + MIDDLE];
const cellAt = ([x, y]) => Math.floor(y) * board.width + Math.floor(x);
const distanceTo = (mark, [x, y]) => Math.hypot(mark.x + MIDDLE - x, mark.y + MIDDLE - y);
const isOnBoard = ([x, y]) => x >= 0 && y >= 0 && x < board.width && y < board.height;

/** The marks that stand for a unit: those of its topmost kind, such as a snake's head or a player's fragments. */
function partsOf(unit, marks) {
  const own = marks.filter((mark) => mark.unit === unit);
  return own.filter(({ kind }) => kind === own.at(-1).kind);
}

function nearestTo(point, marks) {
  return marks.reduce((best, mark) => (distanceTo(mark, point) < distanceTo(best, point) ? mark : best), marks[0]);
}

/** A canvas with a pixel for each cell. Cells without a colour stay clear. */
function cellCanvas(width, height, colourAt) {
  const canvas = element("canvas", { width, height });
  const image = new ImageData(width, height);
  for (let cell = 0; cell < width * height; cell++) {
    const colour = colourAt(cell);
    if (!colour) continue;
    for (let channel = 0; channel < 3; channel++) image.data[4 * cell + channel] = colour[channel];
    image.data[4 * cell + 3] = 255;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function heatCanvas({ width, height, values, low, high }) {
  const level = (value) => Math.round((255 * (value - low)) / (high - low || 1));
  return cellCanvas(width, height, (cell) => heatColours[level(values[cell])]);
}

function circle(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawMark(context, mark, x, y, radius, scale) {
  const angle = Math.atan2(mark.dy, mark.dx);
  const [cos, sin] = [radius * Math.cos(angle), radius * Math.sin(angle)];
  const at = (u, v) => [x + u * cos - v * sin, y + u * sin + v * cos];
  for (const part of mark.kind.shape) {
    const ink = part.ink === board.colours.own ? mark.kind.colour ?? playerColour(mark.hue) : part.ink;
    context.fillStyle = ink;
    context.beginPath();
    if (part.type === "Circle") {
      circle(context, ...at(part.x, part.y), part.radius * radius);
    } else if (part.type === "Polygon") {
      for (const point of part.points) context.lineTo(...at(...point));
    } else if (part.type === "Gauge") {
      const share = clamp(mark.value / mark.kind.full, 0, 1);
      context.moveTo(x, y);
      context.arc(x, y, part.radius * radius, -Math.PI / 2, Math.PI * (2 * share - 0.5));
    } else if (part.type === "Link") {
      context.arc(x, y, part.radius * radius, angle + Math.PI / 2, angle - Math.PI / 2);
      const [endX, endY] = [x + mark.dx * scale, y + mark.dy * scale];
      context.arc(endX, endY, part.radius * radius, angle - Math.PI / 2, angle + Math.PI / 2);
    } else if (part.height * radius >= MIN_READABLE) {
      context.font = `600 ${part.height * radius}px system-ui, sans-serif`;
      [context.textAlign, context.textBaseline] = ["center", "middle"];
      context.fillText(Math.round(mark.value), x, y + 0.06 * part.height * radius);
    }
    context.fill();
  }
}

/** What a player sees: a test for marks, and on a grid a flag for each cell and a test for those that it has ever seen. */
function sightOf(scene, player) {
  const discs = scene.vision.filter(({ owner }) => owner === player);
  const isKnown = (mark) => mark.kind.public || mark.owner === player;
  if (!board.ground) {
    const overlap = (a, b) => 2 * Math.hypot(a.x - b.x, a.y - b.y) < a.size + b.size;
    return { discs, shows: (mark) => isKnown(mark) || discs.some((disc) => overlap(disc, mark)) };
  }
  const { width, height, wraps } = board;
  const cells = new Uint8Array(width * height);
  for (const { x, y, size } of discs) {
    const square = (size / 2) ** 2 + 0.25; // sizes are stored rounded
    const reach = Math.floor(Math.sqrt(square));
    for (let row = y - reach; row <= y + reach; row++) {
      const across = Math.floor(Math.sqrt(square - (row - y) ** 2));
      for (let column = x - across; column <= x + across; column++) {
        const [u, v] = [(column + reach * width) % width, (row + reach * height) % height];
        if (wraps || (u === column && v === row)) cells[v * width + u] = 1;
      }
    }
  }
  return {
    cells,
    shows: (mark) => isKnown(mark) || cells[cellAt(middleOf(mark))],
    hasExplored: (cell) => scene.step >= (unexploredSteps[player]?.[cell] ?? 0),
  };
}

class Board {
  zoom = 1;
  centre = [board.width / 2, board.height / 2];
  marks = [];
  sight = null;

  constructor(canvas) {
    this.canvas = canvas;
  }

  get scale() {
    return this.zoom * Math.min(this.canvas.clientWidth / board.width, this.canvas.clientHeight / board.height);
  }

  /** The pixel of the board's top left corner. */
  get corner() {
    const sides = [this.canvas.clientWidth, this.canvas.clientHeight];
    return sides.map((side, axis) => side / 2 - this.centre[axis] * this.scale);
  }

  pointAt(pixel) {
    return this.corner.map((corner, axis) => (pixel[axis] - corner) / this.scale);
  }

  pan(pixels) {
    const sides = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.centre = [board.width, board.height].map((length, axis) => {
      const half = Math.min(sides[axis] / this.scale, length) / 2;
      return this.scale ? clamp(this.centre[axis] - pixels[axis] / this.scale, half, length - half) : this.centre[axis];
    });
  }

  look(zoom, centre) {
    [this.zoom, this.centre] = [clamp(zoom, 1, MAX_ZOOM), centre];
    this.pan([0, 0]);
  }

  /** Zooms, and keeps a point of the board where it is on the screen. */
  zoomBy(factor, point = this.centre) {
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    this.look(zoom, this.centre.map((old, axis) => point[axis] + ((old - point[axis]) * this.zoom) / zoom));
  }

  /** Whether a point of the board is within this share of the screen. */
  shows(point, share = 1) {
    const sides = [this.canvas.clientWidth, this.canvas.clientHeight];
    return sides.every((side, axis) => 2 * Math.abs(point[axis] - this.centre[axis]) * this.scale <= share * side);
  }

  /** Pans to a point that is off the screen or at its edge. */
  reveal(point) {
    if (!this.shows(point, 0.9)) this.look(this.zoom, point);
  }

  /** The shown marks that cover a point, or on a grid stand in its cell. The topmost comes last. */
  marksAt(point) {
    if (board.ground) return this.marks.filter((mark) => cellAt(middleOf(mark)) === cellAt(point));
    return this.marks.filter((mark) => distanceTo(mark, point) <= Math.max(mark.size / 2, LEAST_RADIUS / this.scale));
  }

  /** The marks of the units that a click on a point can mean, topmost first: those at the point, or else the nearest. */
  unitMarksAt(point) {
    const isUnit = ({ unit }) => unit;
    const covering = isOnBoard(point) ? this.marksAt(point).filter(isUnit) : [];
    if (covering.length) return covering.reverse();
    const nearest = nearestTo(point, this.marks.filter(isUnit));
    const isInReach = nearest && distanceTo(nearest, point) <= Math.max(nearest.size / 2, REACH / this.scale);
    return isInReach ? this.marksAt(middleOf(nearest)).filter(isUnit).reverse() : [];
  }

  /** `part` is the mark of the selected `unit` that the panel describes, and `cursor` the point that is being read. */
  draw({ scene, fog, unit, part, field, decision, cursor }) {
    const context = freshContext(this.canvas);
    const { scale, corner } = this;
    const [width, height] = [board.width * scale, board.height * scale];
    const [right, bottom] = [this.canvas.clientWidth - corner[0], this.canvas.clientHeight - corner[1]];
    context.translate(...corner);
    context.strokeStyle = "#2b3750";
    context.strokeRect(0, 0, width, height);
    context.rect(0, 0, width, height);
    context.clip();
    context.imageSmoothingEnabled = false;
    context.fillStyle = board.colours.board;
    context.fill();
    const sight = (this.sight = fog === NONE ? null : sightOf(scene, fog));
    if (board.ground) {
      const unexplored = channels(board.colours.unexplored);
      const shade = (cell) => groundColours[Math.min(scene.ground[cell], groundColours.length - 1)];
      const colourAt = (cell) => (sight && !sight.hasExplored(cell) ? unexplored : shade(cell));
      context.drawImage(cellCanvas(board.width, board.height, colourAt), 0, 0, width, height);
    }
    if (sight) this.drawFog(context, sight, width, height);
    if (field) {
      context.globalAlpha = 0.7;
      context.drawImage(heatCanvas(field), 0, 0, width, height);
      context.globalAlpha = 1;
    }

    this.marks = sight ? scene.marks.filter(sight.shows) : scene.marks;
    const inPixels = (mark) => [(mark.x + MIDDLE) * scale, (mark.y + MIDDLE) * scale, Math.max(mark.size * scale / 2, 1)];
    for (const mark of this.marks) {
      const [x, y, radius] = inPixels(mark);
      const margin = 2 * radius + scale * (Math.abs(mark.dx) + Math.abs(mark.dy));
      if (x + margin > -corner[0] && y + margin > -corner[1] && x - margin < right && y - margin < bottom) {
        drawMark(context, mark, x, y, radius, scale);
      }
    }

    context.beginPath();
    const parts = unit ? partsOf(unit, this.marks) : [];
    for (const mark of parts) {
      const [x, y, radius] = inPixels(mark);
      circle(context, x, y, radius + 4);
      if (mark === part && parts.length > 1) circle(context, x, y, radius + 9);
    }
    for (const path of decision?.detail?.paths ?? []) this.trace(context, path);
    if (cursor) {
      const [x, y] = cursor.map((length) => (board.ground ? Math.floor(length) + MIDDLE : length) * scale);
      const half = Math.max(MIDDLE * scale, LEAST_RADIUS);
      context.rect(x - half, y - half, 2 * half, 2 * half);
    }
    [context.lineCap, context.lineJoin] = ["round", "round"];
    for (const [colour, thickness] of [["#0b101b", 4.5], ["#ffffff", 2]]) {
      [context.strokeStyle, context.lineWidth] = [colour, thickness];
      context.stroke();
    }
  }

  drawFog(context, { cells, discs }, width, height) {
    context.save();
    if (cells) {
      context.globalAlpha = 0.5;
      context.drawImage(cellCanvas(board.width, board.height, (cell) => !cells[cell] && [0, 0, 0]), 0, 0, width, height);
    } else {
      for (const { x, y, size } of discs) {
        context.beginPath();
        context.rect(0, 0, width, height);
        circle(context, x * this.scale, y * this.scale, (size * this.scale) / 2);
        context.clip("evenodd");
      }
      context.fillStyle = FOG;
      context.fillRect(0, 0, width, height);
    }
    context.restore();
  }

  /** Adds a path of x, y, x, y, ... On a board that wraps, each leg goes the short way, off one edge and in at the other. */
  trace(context, path) {
    const { scale } = this;
    const pixel = (x, y) => [(x + MIDDLE) * scale, (y + MIDDLE) * scale];
    const short = (way, length) => (board.wraps ? way - length * Math.round(way / length) : way);
    for (let at = 2; at < path.length; at += 2) {
      const [x, y, toX, toY] = path.slice(at - 2, at + 2);
      const [dx, dy] = [short(toX - x, board.width), short(toY - y, board.height)];
      for (const [fromX, fromY] of [[x, y], [toX - dx, toY - dy]]) {
        context.moveTo(...pixel(fromX, fromY));
        context.lineTo(...pixel(fromX + dx, fromY + dy));
      }
    }
    if (path.length) circle(context, ...pixel(...path.slice(-2)), 2.5);
  }
}

function describeMark({ kind, value }, whose = "") {
  return `${kind.name}${whose}${kind.measure && `, ${kind.measure} ${formatted(value)}`}`;
}

function colourScale(colours, low, high) {
  const ramp = element("span", { className: "ramp" });
  ramp.style.background = `linear-gradient(90deg, ${colours.join()})`;
  return [formatted(low), ramp, formatted(high)];
}

function legendEntries() {
  const entries = board.kinds.filter(({ listed }) => listed).map((kind) => {
    const icon = element("canvas");
    drawMark(freshContext(icon, 18, 18), { kind, hue: 0, dx: 0, dy: 0, value: 0.65 * kind.full }, 9, 9, 7, 0);
    return [icon, kind.name];
  });
  const { table, tiles, amount } = board.ground ?? {};
  const tile = (colour, name) => entries.push([element("span", { className: "tile", style: `background: ${colour}` }), name]);
  tiles?.slice(1).forEach((name, at) => tile(table[at + 1], name));
  if (unexploredSteps.length) tile(board.colours.unexplored, "unexplored");
  if (amount) {
    const shades = [0, 0.25, 0.5, 0.75, 1].map((share) => table[Math.round(share * (table.length - 1))]);
    entries.push([`${amount} `, ...colourScale(shades, 0, table.length - 1)]);
  }
  return entries.map((parts) => element("li", {}, ...parts));
}
