// Builds the shared pieces once and hands them to each part of the page.

import * as controls from "./controls/index.js";
import * as panels from "./panels/index.js";
import { createAttention } from "./rules/attention.js";
import * as rules from "./rules/index.js";
import { Connection } from "./session/connection.js";
import { createMemory } from "./session/memory.js";
import { openSession } from "./session/opening.js";
import { Recent } from "./session/recent.js";
import { createState } from "./session/state.js";
import { Notices } from "./ui/notices.js";
import { createPalette } from "./ui/theme.js";

const palette = createPalette();
const [declarations] = await Promise.all([
  fetch("/declarations").then((response) => response.json()),
  document.fonts.load('12px "Inter Variable"'), // a canvas is not redrawn when its font arrives
]);
const state = createState();
const notices = new Notices();
const server = new Connection(state, notices);
const recent = new Recent();
const memory = createMemory(state, recent);
const attention = createAttention(state, server);

/** @type {import("./types.js").App} */
const app = { declarations, state, server, memory, recent, attention, notices, palette };
for (const mount of [...controls.PARTS, ...panels.PARTS, ...rules.PARTS]) mount(app);
openSession(app);
