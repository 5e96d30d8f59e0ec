// Dragging and arrow keys, the two ways to move something on a chart.
// The stylesheet lets a finger scroll the page from anywhere in a `.stage`.

/** A finger that stays within this many pixels of where it landed has not moved. */
const TAP_RADIUS = 8;

/**
 * Where a pointer is, in the CSS pixels of `element`.
 * @param {MouseEvent} event
 * @param {Element} element
 */
export function positionIn(event, element) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/**
 * From a pointerdown, call `move` with each position in `element`, and `end` after the last.
 *
 * A finger may be about to scroll the page. So it counts only once it has set off sideways, after
 * which it may go anywhere, or has lifted where it landed. A vertical swipe calls nothing.
 * @param {PointerEvent} down
 * @param {Element} element
 * @param {(position: number[]) => void} move
 * @param {() => void} [end]
 */
export function followDrag(down, element, move, end) {
  if (down.button !== 0 || !down.isPrimary) return;
  const handle = /** @type {HTMLElement} */ (down.currentTarget);
  const start = positionIn(down, element);
  const drag = new AbortController();
  const options = { signal: drag.signal };
  let counts = false;

  function begin() {
    counts = true;
    move(start);
  }

  /** @param {PointerEvent} event */
  function moved(event) {
    if (event.pointerId !== down.pointerId) return;
    if (!counts) {
      const [across, along] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (Math.hypot(across, along) < TAP_RADIUS) return;
      if (Math.abs(along) >= Math.abs(across)) return drag.abort();
      begin();
    }
    move(positionIn(event, element));
  }

  /** @param {PointerEvent} event */
  function ended(event) {
    if (event.pointerId !== down.pointerId) return;
    if (event.type === "pointerup" && !counts) begin();
    drag.abort();
    if (counts) end?.();
  }

  handle.setPointerCapture(down.pointerId);
  // On the document, since a frame may replace the handle in mid-drag.
  document.addEventListener("pointermove", moved, options);
  document.addEventListener("pointerup", ended, options);
  document.addEventListener("pointercancel", ended, options);
  if (down.pointerType === "mouse") begin();
}

/**
 * Follow every press, tap and drag on `element`, as `followDrag` does.
 * @param {HTMLElement} element
 * @param {(position: number[]) => void} move
 * @param {() => void} [end]
 */
export function onPressAndDrag(element, move, end) {
  element.addEventListener("pointerdown", (event) => followDrag(event, element, move, end));
}

/**
 * Call `point` with the mouse's position over `element`, and with null when it leaves.
 * @param {HTMLElement} element
 * @param {(position: number[] | null) => void} point
 */
export function onHover(element, point) {
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") point(positionIn(event, element));
  });
  element.addEventListener("pointerleave", () => point(null));
}

/** @type {Record<string, number[]>} */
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
