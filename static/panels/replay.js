// The loss chart as a slider over the run: every panel goes back to the chosen step.

import { arrowSteps, onPressAndDrag } from "../drawing/gestures.js";
import { byId } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { effect } from "../vendor/signals.js";

const KEY_STEPS_ACROSS = 50;

/**
 * @param {import("../types.js").App} app
 * @param {HTMLCanvasElement} canvas
 * @param {Record<"plot" | "lastStep", import("../types.js").Signal<any>>} chart
 */
export function mountReplay({ state, server }, canvas, { plot, lastStep }) {
  const send = server.sendLatest("replay");
  const backButton = byId("end-replay");
  /** The server shows the nearest step that it kept, so keys count from the one asked for. */
  let asked = null;
  const resumeButton = byId("resume-replay");

  function goTo(step) {
    if (!lastStep.value) return;
    asked = step < lastStep.value ? clamp(Math.round(step), 0, lastStep.value) : null;
    send({ step: asked });
  }

  onPressAndDrag(canvas, ([x]) => goTo(plot.value.x.scale.invert(x)));
  canvas.addEventListener("keydown", (event) => {
    const steps = arrowSteps(event);
    const stride = Math.ceil(lastStep.value / KEY_STEPS_ACROSS);
    const jump = { Home: 0, End: Infinity }[event.key];
    if (steps) goTo((asked ?? state.status.value.step) + (steps[0] + steps[1]) * stride);
    if (jump === undefined) return;
    event.preventDefault();
    goTo(jump);
  });
  document.addEventListener(
    "keydown",
    (event) => {
      if (event.key === "Escape" && (asked !== null || state.replaying.value)) goTo(Infinity);
    },
    { capture: true },
  );
  resumeButton.addEventListener("click", async () => {
    if (await server.send("keep_replayed")) canvas.focus();
  });
  backButton.addEventListener("click", () => {
    goTo(Infinity);
    canvas.focus();
  });

  effect(() => {
    if (!state.replaying.value) asked = null;
    backButton.hidden = resumeButton.hidden = !state.replaying.value;
  });
  effect(() => {
    if (state.training.value) return;
    canvas.ariaValueMax = lastStep.value;
    canvas.ariaValueNow = String(state.status.value?.step ?? 0);
  });
}
