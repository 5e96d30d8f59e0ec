// What a colour means: a value of the target, a class, or a term's place from low to high.

import { interpolateViridis, rgb, schemeObservable10 } from "../vendor/d3.js";

/** Dark purple at 0 to yellow at 1. */
export const valueColour = interpolateViridis;

export const channels = (colour) => {
  const { r, g, b } = rgb(colour);
  return [r, g, b];
};

/** The channels of `valueColour` for each byte of a grid. */
export const VALUE_CHANNELS = Array.from({ length: 256 }, (_, byte) =>
  channels(valueColour(byte / 255)),
);

/** Past ten classes the hues come round again, darker and then lighter. */
export function classColour(index) {
  const hues = schemeObservable10;
  const shade = [0, 1.3, -0.8][Math.floor(index / hues.length) % 3];
  return rgb(hues[index % hues.length])
    .darker(shade)
    .formatHex();
}

/** The channels of `classColour` for each byte of a grid. */
export const CLASS_CHANNELS = Array.from({ length: 256 }, (_, byte) => channels(classColour(byte)));

/**
 * The colour of a value of the output on show, or of a class's index.
 * @param {import("../panels/types.js").Data} data
 * @param {number} output
 * @returns {(value: number) => string}
 */
export function outcomeColours(data, output) {
  if (data.classes) return classColour;
  const { low, high } = data.outputs[output];
  return (value) => valueColour((value - low) / (high - low || 1));
}

/** The palette's name for a term's colour: cool for the lowest of `count`, warm for the highest. */
export const termColourName = (place, count) =>
  `term-${count > 1 ? Math.round((6 * place) / (count - 1)) : 3}`;
