// Train, Pause, Step and Reset.

import { command } from "../ui/view.js";

/** @param {import("../types.js").App} app */
export function mountRunButtons({ state, server }) {
  const ready = () => server.online.value && Boolean(state.status.value);
  const canTrain = () => ready() && state.status.value.can_train;
  const enabled = {
    train: () => canTrain() && !state.training.value,
    pause: () => ready() && state.training.value,
    step: canTrain,
    reset: ready,
  };
  for (const [event, when] of Object.entries(enabled)) {
    command(`${event}-button`, when, () => server.send(event));
  }
}
