// A canvas that follows its box and the screen's density, and is redrawn when its signals change.

import { effect, signal } from "../vendor/signals.js";

export const font = (size = 11, weight = 400) =>
  `${weight} ${size}px "Inter Variable", system-ui, sans-serif`;

const density = signal(devicePixelRatio);
(function watchDensity() {
  density.value = devicePixelRatio;
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", watchDensity, { once: true });
})();

/** @typedef {{width: number, height: number}} Size in CSS pixels */

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {import("../types.js").Signal<Size | null>} null while the canvas is hidden
 */
export function sizeOf(canvas) {
  const size = signal(null);
  new ResizeObserver(([{ contentRect: box }]) => {
    size.value = box.width && box.height ? { width: box.width, height: box.height } : null;
  }).observe(canvas);
  return size;
}

/**
 * Keep `canvas` drawn by `draw`, which works in CSS pixels on a cleared canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {import("../types.js").Signal<Size | null>} size
 * @param {(context: CanvasRenderingContext2D) => void} draw
 */
export function keepDrawn(canvas, size, draw) {
  const context = canvas.getContext("2d");
  effect(() => {
    if (!size.value) return;
    const { width, height } = size.value;
    const [across, down] = [width, height].map((side) => Math.round(side * density.value));
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    context.reset();
    context.scale(across / width, down / height);
    context.lineJoin = "bevel";
    draw(context);
  });
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
let rulerFont = "";

export function textWidth(text, textFont = font()) {
  if (rulerFont !== textFont) ruler.font = rulerFont = textFont;
  return ruler.measureText(text).width;
}

/** `text`, without its middle if it is wider than `room`. Long names often differ at the end. */
export function fitted(text, room, textFont = font()) {
  const width = textWidth(text, textFont);
  if (width <= room) return text;
  const letters = [...text];
  const cut = (length) => {
    const tail = Math.floor(length / 3);
    return letters.toSpliced(length - tail, letters.length - length, "…").join("");
  };
  let length = Math.ceil((letters.length * room) / width);
  while (length > 1 && textWidth(cut(length), textFont) > room) length -= 1;
  return cut(length);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y The middle of the line.
 * @param {{colour: string, align?: CanvasTextAlign, font?: string}} style
 */
export function label(context, text, x, y, style) {
  context.font = style.font ?? font();
  context.fillStyle = style.colour;
  context.textAlign = style.align ?? "center";
  context.textBaseline = "middle";
  context.fillText(text, x, y);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} points
 * @param {{colour: string, width?: number, dash?: number[]}} style
 */
export function line(context, points, { colour, width = 1, dash = [] }) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dash);
  context.stroke();
  context.setLineDash([]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {{fill?: string, stroke?: string, width?: number}} style
 */
export function dot(context, x, y, radius, { fill, stroke, width = 1 }) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.stroke();
  }
}

/** The middle of the pixel at `position`, where a hairline is sharp. */
export const crisp = (position) => Math.floor(position) + 0.5;
