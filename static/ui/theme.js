// Light or dark: the system's choice until the user makes one. Canvases get the colours from here.

import { effect, signal } from "../vendor/signals.js";
import { byId } from "./view.js";

const KEY = "fuzzyweb-theme";
const TERM_COLOURS = Array.from({ length: 7 }, (_, place) => `term-${place}`);
const COLOURS = ["card", "ink", "muted", "line", "edge", "wash", "accent", "held-out"];

/** @returns {import("../types.js").Signal<Record<string, string>>} the stylesheet's colours */
export function createPalette() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const current = () => localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");
  const theme = signal(current());
  const palette = signal({});
  const button = byId("theme");

  system.addEventListener("change", () => (theme.value = current()));
  button.addEventListener("click", () => {
    theme.value = theme.value === "dark" ? "light" : "dark";
    localStorage.setItem(KEY, theme.value);
  });
  effect(() => {
    document.documentElement.dataset.theme = theme.value;
    button.ariaPressed = String(theme.value === "dark");
    const names = [...COLOURS, ...TERM_COLOURS];
    palette.value = Object.fromEntries(names.map((name) => [name, resolved(name)]));
  });
  return palette;
}

/** A custom property reads back as "light-dark(…)". Used as a colour, it is one or the other. */
function resolved(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
