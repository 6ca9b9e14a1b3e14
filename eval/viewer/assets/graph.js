// Each player's score by turn.

const MARGINS = { left: 38, top: 8, right: 10, bottom: 32 };
const shortNumbers = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Round whole numbers from `low` to `high`, about `count` of them. */
function ticks(low, high, count) {
  const rough = Math.max((high - low) / count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, at) => (first + at) * gap);
}

class Graph {
  curves = element("canvas");
  seat = NONE;

  constructor(canvas) {
    this.canvas = canvas;
  }

  x(step) {
    return MARGINS.left + (step / (lastStep || 1)) * (this.width - MARGINS.left - MARGINS.right);
  }

  y(score) {
    const share = (this.high - score) / (this.high - this.low);
    return MARGINS.top + share * (this.height - MARGINS.top - MARGINS.bottom);
  }

  stepAt(x) {
    return Math.round(((x - this.x(0)) / (this.x(lastStep) - this.x(0) || 1)) * lastStep);
  }

  resize() {
    this.low = scores.reduce((least, row) => row.reduce((a, b) => Math.min(a, b), least), 0);
    this.high = scores.reduce((most, row) => row.reduce((a, b) => Math.max(a, b), most), 1);
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const context = freshContext(this.curves, this.width, this.height);
    [context.font, context.textBaseline, context.textAlign] = ["11px system-ui, sans-serif", "middle", "right"];
    for (const score of ticks(this.low, this.high, 5)) {
      context.fillStyle = "#2b3750";
      context.fillRect(this.x(0), this.y(score), this.x(lastStep) - this.x(0), 1);
      context.fillStyle = "#a3aec2";
      context.fillText(shortNumbers.format(score), MARGINS.left - 5, this.y(score));
    }
    context.textAlign = "center";
    for (const turn of ticks(turns[0], turns[lastStep], 5)) {
      context.fillText(shortNumbers.format(turn), this.x(stepOfTurn(turn)), this.height - MARGINS.bottom + 11);
    }
    context.fillText("turn", this.x(lastStep / 2), this.height - 7);
    const stride = Math.ceil(turns.length / (4 * this.width || 1));
    scores.forEach((row, player) => {
      context.beginPath();
      for (let step = 0; step < lastStep; step += stride) context.lineTo(this.x(step), this.y(row[step]));
      context.lineTo(this.x(lastStep), this.y(row[lastStep]));
      [context.strokeStyle, context.lineWidth, context.lineJoin] = [playerColour(player), player === this.seat ? 3.5 : 1.6, "round"];
      context.stroke();
    });
  }

  /** The curve of `seat` is drawn thicker. */
  draw(step, seat) {
    if (seat !== this.seat) {
      this.seat = seat;
      this.resize();
    }
    if (!this.curves.width) return; // it is not on the screen
    const context = freshContext(this.canvas);
    context.drawImage(this.curves, 0, 0, this.width, this.height);
    context.fillStyle = "#eef1f7";
    context.fillRect(this.x(step) - 0.5, MARGINS.top, 1, this.y(this.low) - MARGINS.top);
    scores.forEach((row, player) => {
      context.beginPath();
      circle(context, this.x(step), this.y(row[step]), 3);
      context.fillStyle = playerColour(player);
      context.fill();
    });
  }
}
