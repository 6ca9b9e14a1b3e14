// A unit's observation, as planes and numbers.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A plane whose caption gives its range, or the value of the cell that the pointer, a tap or the arrows chose. */
class Plane {
  cell = null;

  constructor(name, [height, width]) {
    this.canvas = element("canvas", { width, height, tabIndex: 0, ariaLabel: name });
    this.marker = element("div", { className: "marker", style: `width: ${100 / width}%; height: ${100 / height}%` });
    this.reading = element("div", { className: "reading" });
    const picture = element("div", { className: "picture" }, this.canvas, this.marker);
    this.figure = element("figure", {}, picture, element("figcaption", {}, name, this.reading));

    const choose = (cell) => {
      this.cell = cell && [clamp(Math.floor(cell[0]), 0, width - 1), clamp(Math.floor(cell[1]), 0, height - 1)];
      this.read();
    };
    this.canvas.onpointerdown = this.canvas.onpointermove = ({ offsetX, offsetY, target }) => {
      choose([(offsetX / target.clientWidth) * width, (offsetY / target.clientHeight) * height]);
    };
    this.canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && choose(null);
    this.canvas.onblur = this.canvas.onpointercancel = () => choose(null);
    this.canvas.onfocus = () => choose(this.cell ?? [width / 2, height / 2]);
    this.canvas.onkeydown = (event) => {
      if (!ARROWS[event.key] || !this.cell) return;
      event.preventDefault();
      choose(this.cell.map((place, axis) => place + ARROWS[event.key][axis]));
    };
  }

  show(values) {
    const { width, height } = this.canvas;
    this.raster = rasterOf(width, height, values);
    const context = this.canvas.getContext("2d");
    context.clearRect(0, 0, width, height);
    context.drawImage(heatCanvas(this.raster), 0, 0);
    this.read();
  }

  read() {
    const { width, values, low, high } = this.raster;
    const [x, y] = this.cell ?? [];
    const range = low === high ? `all ${formatted(low)}` : `${formatted(low)} to ${formatted(high)}`;
    this.reading.textContent = this.cell ? `${formatted(values[y * width + x])} at ${x}, ${y}` : range;
    this.marker.hidden = !this.cell;
    this.marker.style.translate = `${100 * x}% ${100 * y}%`;
  }
}

/** The planes of each view. They last from step to step, and so do their focus and their chosen cells. */
const planesOfViews = new Map((content.views ?? []).map((view) => {
  return [view, view.parts.map(([name, shape]) => shape.length === 2 && new Plane(name, shape))];
}));

function showObservation(detail) {
  byId("observation").hidden = !detail;
  if (!detail) return;
  const { view, observation } = detail;
  const [planes, numbers] = [planesOfViews.get(view), []];
  view.parts.forEach(([name, , indices], part) => {
    const values = indices.map((index) => observation[index] ?? NaN);
    if (planes[part]) planes[part].show(values);
    else numbers.push(element("dt", {}, name), element("dd", {}, values.map(formatted).join(" ")));
  });
  keepChildren(byId("planes"), planes.filter(Boolean).map(({ figure }) => figure));
  byId("numbers").replaceChildren(...numbers);
  byId("inputs").textContent = view.scale === 1 ? "as they are" : `divided by ${formatted(1 / view.scale)}`;
}
