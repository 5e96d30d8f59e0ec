// Dragging and arrow keys, the two ways to move something on a chart.

/**
 * Where a pointer is, in the CSS pixels of `element`.
 * @param {PointerEvent} event
 * @param {Element} element
 */
export function positionIn(event, element) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/**
 * From a pointerdown, call `move` with each position in `element` until the pointer lifts.
 * @param {PointerEvent} down
 * @param {Element} element
 * @param {(position: number[]) => void} move
 */
export function followDrag(down, element, move) {
  const handle = down.currentTarget;
  const drag = new AbortController();
  const options = { signal: drag.signal };
  handle.setPointerCapture(down.pointerId);
  handle.addEventListener("pointermove", (event) => move(positionIn(event, element)), options);
  handle.addEventListener("lostpointercapture", () => drag.abort(), options);
}

/**
 * Call `move` where `element` is pressed and wherever it is dragged from there.
 * @param {HTMLElement} element
 * @param {(position: number[]) => void} move
 */
export function onPressAndDrag(element, move) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    followDrag(event, element, move);
    // A finger may be about to scroll the page, so its press counts only as a tap or a drag.
    if (event.pointerType !== "touch") move(positionIn(event, element));
  });
  element.addEventListener("pointerup", (event) => {
    if (event.pointerType === "touch") move(positionIn(event, element));
  });
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/**
 * The steps right and up that a key asks for, five with Shift, or null for any other key.
 * @param {KeyboardEvent} event
 */
export function arrowSteps(event) {
  const direction = ARROWS[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return null;
  event.preventDefault();
  return direction.map((step) => step * (event.shiftKey ? 5 : 1));
}
