// The server's grids as pictures: values, class regions, uncovered cells and a rule's region.

import { CLASS_CHANNELS, VALUE_CHANNELS, channels } from "./colours.js";

/** @import { Grid } from "../panels/types.js" */

const [scratch, stretched] = [0, 1].map(() => new OffscreenCanvas(1, 1).getContext("2d"));

/**
 * @param {import("../panels/types.js").Grid} grid
 * @returns {{levels: Uint8Array, classes: Uint8Array, gaps: Uint8Array}}
 */
export function planesOf({ width, height, cells }) {
  const plane = (i) => new Uint8Array(cells, i * width * height, width * height);
  return { levels: plane(0), classes: plane(1), gaps: plane(2) };
}

/**
 * A grid of the target's values.
 * @param {Grid} grid
 * @param {Uint8Array} blanks A plane that marks the cells to leave clear.
 */
export function valueImage(grid, blanks) {
  const { levels } = planesOf(grid);
  const image = new ImageData(grid.width, grid.height);
  const { data } = image;
  for (let i = 0; i < levels.length; i += 1) {
    const colour = VALUE_CHANNELS[levels[i]];
    data[4 * i] = colour[0];
    data[4 * i + 1] = colour[1];
    data[4 * i + 2] = colour[2];
    data[4 * i + 3] = blanks[i] ? 0 : 255;
  }
  return image;
}

const classOpacity = (level) => 30 + 130 * (level / 255) * (level / 255);

/** A grid of classes, cell by cell: the likelier the class, the stronger its tint. */
export function classCellImage(grid) {
  const { levels, classes, gaps } = planesOf(grid);
  const image = new ImageData(grid.width, grid.height);
  levels.forEach((level, i) => {
    if (gaps[i]) return;
    image.data.set([...CLASS_CHANNELS[classes[i]], classOpacity(level)], 4 * i);
  });
  return image;
}

/**
 * A grid of classes as regions. Each pixel goes to the class of the surest nearby cell, by its
 * lead over an even chance, so that borders are curves and not staircases.
 * @param {import("../panels/types.js").Grid} grid
 * @param {boolean[]} continuous Whether x, and whether y, runs over numbers.
 * @param {number} detail How many times finer than the grid the borders are found.
 */
export function classRegionImage(grid, continuous, detail) {
  const { levels, classes } = planesOf(grid);
  const columns = neighbours(grid.width, continuous[0] ? detail : 1);
  const rows = neighbours(grid.height, continuous[1] ? detail : 1);
  const image = new ImageData(columns.length, rows.length);
  const { data } = image;
  const votes = new Float32Array(256);
  const vote = (cell, weight) => (votes[classes[cell]] += weight * Math.max(levels[cell] - 127, 2));
  const leader = (first, second) => (votes[second] > votes[first] ? second : first);
  let offset = 0;
  for (const row of rows) {
    const [below, above] = [row.before * grid.width, row.after * grid.width];
    for (const { before, after, past } of columns) {
      const a = below + before;
      const b = below + after;
      const c = above + before;
      const d = above + after;
      let winner = classes[a];
      if (classes[b] !== winner || classes[c] !== winner || classes[d] !== winner) {
        vote(a, (1 - past) * (1 - row.past));
        vote(b, past * (1 - row.past));
        vote(c, (1 - past) * row.past);
        vote(d, past * row.past);
        winner = leader(leader(classes[a], classes[b]), leader(classes[c], classes[d]));
        votes[classes[a]] = votes[classes[b]] = votes[classes[c]] = votes[classes[d]] = 0;
      }
      const level = mix(mix(levels[a], levels[b], past), mix(levels[c], levels[d], past), row.past);
      const tint = CLASS_CHANNELS[winner];
      data[offset++] = tint[0];
      data[offset++] = tint[1];
      data[offset++] = tint[2];
      data[offset++] = classOpacity(level);
    }
  }
  return image;
}

const mix = (from, to, share) => from + (to - from) * share;

/** For each fine pixel along an axis, the two cells that it lies between, and how far. */
function neighbours(cellCount, detail) {
  return Array.from({ length: cellCount * detail }, (_, pixel) => {
    const position = Math.max(0, (pixel + 0.5) / detail - 0.5);
    const before = Math.floor(position);
    return { before, after: Math.min(before + 1, cellCount - 1), past: position - before };
  });
}

/**
 * A veil over a grid of one plane.
 * @param {Grid} grid
 * @param {string} colour
 * @param {(level: number) => number} opacity Both run from 0 to 255.
 */
export function veilImage({ width, height, cells }, colour, opacity) {
  const image = new ImageData(width, height);
  const tint = channels(colour);
  new Uint8Array(cells).forEach((level, i) => {
    image.data.set(tint, 4 * i);
    image.data[4 * i + 3] = opacity(level);
  });
  return image;
}

/**
 * Stretch an image over a plot, its first row at the bottom.
 * @param {CanvasRenderingContext2D} context
 * @param {import("./plot.js").Plot} plot
 * @param {ImageData} image
 * @param {boolean[]} continuous Along a continuous axis, neighbouring cells blend.
 */
export function drawImage(context, plot, image, continuous) {
  resized(scratch, image.width, image.height).putImageData(image, 0, 0);
  let source = scratch.canvas;
  // Smoothing works along both axes or neither, so categories are first stretched without it.
  if (continuous[0] !== continuous[1]) {
    const [width, height] = continuous[0] ? [image.width, plot.height] : [plot.width, image.height];
    resized(stretched, width, height).imageSmoothingEnabled = false;
    stretched.clearRect(0, 0, width, height);
    stretched.drawImage(source, 0, 0, width, height);
    source = stretched.canvas;
  }
  context.save();
  context.imageSmoothingEnabled = continuous.includes(true);
  context.scale(1, -1);
  context.drawImage(source, plot.left, -plot.bottom, plot.width, plot.height);
  context.restore();
}

function resized(context, width, height) {
  const { canvas } = context;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return context;
}

/** Hatch the cells that no rule covers. */
export function drawHatching(context, plot, grid, colour) {
  const { gaps } = planesOf(grid);
  if (!gaps.includes(1)) return;
  const [cellWidth, cellHeight] = [plot.width / grid.width, plot.height / grid.height];
  context.save();
  context.beginPath();
  for (let row = 0; row < grid.height; row += 1) {
    const cells = gaps.subarray(row * grid.width, (row + 1) * grid.width);
    for (let start = cells.indexOf(1); start >= 0;) {
      const covered = cells.indexOf(0, start);
      const end = covered < 0 ? grid.width : covered;
      const top = plot.bottom - (row + 1) * cellHeight;
      context.rect(plot.left + start * cellWidth, top, (end - start) * cellWidth, cellHeight);
      start = cells.indexOf(1, end);
    }
  }
  context.clip();
  context.beginPath();
  for (let x = plot.left - plot.height; x < plot.right; x += 7) {
    context.moveTo(x, plot.bottom);
    context.lineTo(x + plot.height, plot.top);
  }
  context.strokeStyle = colour;
  context.lineWidth = 1;
  context.stroke();
  context.restore();
}
