// Builds the shared pieces once and hands them to each part of the page.

import { mountConnectionBanner } from "./controls/connection-banner.js";
import { mountReadout } from "./controls/readout.js";
import { mountRunButtons } from "./controls/run-buttons.js";
import { mountSettings } from "./controls/settings.js";
import { mountUndo } from "./controls/undo.js";
import { mountOpening } from "./files/opening.js";
import { mountSaving } from "./files/saving.js";
import { mountCurves } from "./panels/curves.js";
import { mountLoss } from "./panels/loss.js";
import { mountSurface } from "./panels/surface.js";
import { mountSwitches } from "./panels/switches.js";
import { mountTarget } from "./panels/target.js";
import { mountViewBar } from "./panels/view-bar.js";
import { mountBaselines } from "./review/baselines.js";
import { mountFit } from "./review/fit.js";
import { mountSizes } from "./review/sizes.js";
import { createAttention } from "./rules/attention.js";
import { mountExplanation } from "./rules/explanation.js";
import { mountRules } from "./rules/list.js";
import { mountTerms } from "./rules/terms.js";
import { mountWriter } from "./rules/writer.js";
import { Connection } from "./session/connection.js";
import { createMemory } from "./session/memory.js";
import { openSession } from "./session/opening.js";
import { createState } from "./session/state.js";
import { mountMenus } from "./ui/menus.js";
import { Notices } from "./ui/notices.js";
import { createPalette } from "./ui/theme.js";

const PARTS = [
  mountConnectionBanner,
  mountRunButtons,
  mountSettings,
  mountReadout,
  mountUndo,
  mountTarget,
  mountSurface,
  mountViewBar,
  mountCurves,
  mountSwitches,
  mountLoss,
  mountRules,
  mountTerms,
  mountWriter,
  mountExplanation,
  mountFit,
  mountBaselines,
  mountSizes,
  mountOpening,
  mountSaving,
  mountMenus,
];

const palette = createPalette();
const [declarations] = await Promise.all([
  fetch("/declarations").then((response) => response.json()),
  document.fonts.load('12px "Inter Variable"'), // a canvas is not redrawn when its font arrives
]);
const state = createState();
const notices = new Notices();
const server = new Connection(state, notices);
const memory = createMemory(state);
const attention = createAttention(state, server);

/** @type {import("./types.js").App} */
const app = { declarations, state, server, memory, attention, notices, palette };
for (const mount of PARTS) mount(app);
openSession(app);
