// The server's grids as pictures: values, class regions, uncovered cells and a rule's region.

import { VALUE_CHANNELS, channels, classColour } from "./colours.js";

/** Class borders are found between cells, on a grid this many times finer. */
const CLASS_DETAIL = 4;

const scratch = new OffscreenCanvas(1, 1).getContext("2d");

/**
 * @param {import("../types.js").Grid} grid
 * @returns {{levels: Uint8Array, classes: Uint8Array, gaps: Uint8Array}}
 */
export function planesOf({ width, height, cells }) {
  const plane = (i) => new Uint8Array(cells, i * width * height, width * height);
  return { levels: plane(0), classes: plane(1), gaps: plane(2) };
}

/** A grid of the target's values. With `hollow`, its gaps are left clear. */
export function valueImage(grid, { hollow = false } = {}) {
  const { levels, gaps } = planesOf(grid);
  const image = new ImageData(grid.width, grid.height);
  levels.forEach((level, i) => {
    image.data.set(VALUE_CHANNELS[level], 4 * i);
    image.data[4 * i + 3] = hollow && gaps[i] ? 0 : 255;
  });
  return image;
}

const classOpacity = (level) => 30 + 130 * (level / 255) ** 2;

/** A grid of classes, cell by cell: the likelier the class, the stronger its tint. */
export function classCellImage(grid) {
  const { levels, classes, gaps } = planesOf(grid);
  const image = new ImageData(grid.width, grid.height);
  levels.forEach((level, i) => {
    if (gaps[i]) return;
    image.data.set([...channels(classColour(classes[i])), classOpacity(level)], 4 * i);
  });
  return image;
}

/**
 * A grid of classes as regions. Each pixel goes to the class of the surest nearby cell, by its
 * lead over an even chance, so that borders are curves and not staircases.
 * @param {import("../types.js").Grid} grid
 * @param {boolean[]} continuous Whether x, and whether y, runs over numbers.
 */
export function classRegionImage(grid, continuous) {
  const { levels, classes } = planesOf(grid);
  const tints = Array.from({ length: Math.max(...classes) + 1 }, (_, i) =>
    channels(classColour(i)),
  );
  const columns = neighbours(grid.width, continuous[0]);
  const rows = neighbours(grid.height, continuous[1]);
  const image = new ImageData(columns.length, rows.length);
  const votes = new Float32Array(tints.length);
  let offset = 0;
  for (const row of rows) {
    for (const column of columns) {
      let winner = 0;
      let level = 0;
      votes.fill(0);
      for (let corner = 0; corner < 4; corner += 1) {
        const i = row.cells[corner >> 1] * grid.width + column.cells[corner & 1];
        const weight = row.weights[corner >> 1] * column.weights[corner & 1];
        level += weight * levels[i];
        votes[classes[i]] += weight * Math.max(levels[i] - 127, 2);
        if (votes[classes[i]] > votes[winner]) winner = classes[i];
      }
      for (const channel of tints[winner]) image.data[offset++] = channel;
      image.data[offset++] = classOpacity(level);
    }
  }
  return image;
}

/** For each fine pixel along an axis, the two cells that it lies between and their weights. */
function neighbours(cellCount, continuous) {
  const detail = continuous ? CLASS_DETAIL : 1;
  return Array.from({ length: cellCount * detail }, (_, pixel) => {
    const position = Math.max(0, (pixel + 0.5) / detail - 0.5);
    const [cell, past] = [Math.floor(position), position % 1];
    return { cells: [cell, Math.min(cell + 1, cellCount - 1)], weights: [1 - past, past] };
  });
}

/** A veil in `colour` that is clear where a rule fires and nearly opaque where it does not. */
export function veilImage({ width, height, cells }, colour) {
  const image = new ImageData(width, height);
  const tint = channels(colour);
  new Uint8Array(cells).forEach((strength, i) => {
    image.data.set(tint, 4 * i);
    image.data[4 * i + 3] = 0.88 * (255 - strength);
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
  const { canvas } = scratch;
  if (canvas.width !== image.width || canvas.height !== image.height) {
    Object.assign(canvas, { width: image.width, height: image.height });
  }
  scratch.putImageData(image, 0, 0);
  context.save();
  context.translate(plot.left, plot.bottom);
  context.scale(plot.width / image.width, -plot.height / image.height);
  context.imageSmoothingEnabled = continuous.includes(true);
  // Smoothing works along both axes or neither, so each category is drawn as a strip of its own.
  const [across, up] = [continuous[0] ? image.width : 1, continuous[1] ? image.height : 1];
  if (context.imageSmoothingEnabled) {
    for (let x = 0; x < image.width; x += across) {
      for (let y = 0; y < image.height; y += up) {
        context.drawImage(canvas, x, y, across, up, x, y, across, up);
      }
    }
  } else {
    context.drawImage(canvas, 0, 0);
  }
  context.restore();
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
