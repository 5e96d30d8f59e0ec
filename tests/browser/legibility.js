// Runs in the page before its own scripts, and finds text that a person could not read.

/** What each canvas has had written on it since it was last cleared. */
const written = new Map();

const { fillText, reset } = CanvasRenderingContext2D.prototype;
Object.assign(CanvasRenderingContext2D.prototype, {
  reset() {
    written.set(this.canvas, []);
    reset.call(this);
  },
  fillText(text, x, y) {
    const ink = this.measureText(text);
    const [from, to] = [
      [x - ink.actualBoundingBoxLeft, y - ink.actualBoundingBoxAscent],
      [x + ink.actualBoundingBoxRight, y + ink.actualBoundingBoxDescent],
    ].map(([across, down]) => this.getTransform().transformPoint({ x: across, y: down }));
    const [[left, right], [top, bottom]] = ["x", "y"].map((side) =>
      [from[side], to[side]].map((place) => place / devicePixelRatio).sort((a, b) => a - b),
    );
    written.get(this.canvas).push({ text: String(text), left, right, top, bottom });
    fillText.call(this, text, x, y);
  },
});

const nameOf = (element) =>
  `${element.closest("[id]")?.id} ${element.localName} "${element.textContent.trim().slice(0, 30)}"`;

const labelsIn = (stage) =>
  [...stage.querySelectorAll("canvas")].flatMap((c) => written.get(c) ?? []);

window.chartLabels = (selector) => labelsIn(document.querySelector(selector).closest(".stage"));

function chartFaults(stage) {
  const labels = labelsIn(stage);
  const chart = stage.id || stage.querySelector("[id]")?.id;
  const { clientWidth: width, clientHeight: height } = stage;
  return labels.flatMap((a, i) => {
    const isCut = a.left < -1 || a.top < -1 || a.right > width + 1 || a.bottom > height + 1;
    const touching = labels
      .slice(i + 1)
      .filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
    return [
      ...(isCut ? [`${chart}: "${a.text}" leaves the canvas`] : []),
      ...touching.map((b) => `${chart}: "${a.text}" touches "${b.text}"`),
    ];
  });
}

function isSelectCut(select) {
  const style = getComputedStyle(select);
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const room = select.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  return ruler.measureText(select.selectedOptions[0]?.text ?? "").width > room + 1;
}

function elementFaults(element) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const faults = [];
  let frame = element.parentElement;
  const scrolls = (e) => /auto|scroll/.test(getComputedStyle(e).overflowX);
  while (frame && !scrolls(frame) && !frame.matches(".card, .name")) frame = frame.parentElement;
  const floats = style.position === "fixed" || element.closest(":popover-open");
  const limit = frame && !floats ? frame.getBoundingClientRect() : { left: 0, right: innerWidth };
  const mayLeave = frame && !floats && frame.matches(".scroller, .name, pre");
  if (!mayLeave && (box.left < limit.left - 1 || box.right > limit.right + 1)) {
    faults.push(`${nameOf(element)} sticks out`);
  }
  // A user's name may be shortened, if it is whole in the tooltip.
  const clips = !scrolls(element) && (style.overflowX !== "visible" || style.contain !== "none");
  const isCut = element.matches("#controls select")
    ? element.value !== "table" && isSelectCut(element)
    : (clips || element.matches("button")) && element.scrollWidth > element.clientWidth + 1;
  if (isCut && !element.title && !element.matches("select:not(#controls *)")) {
    faults.push(`${nameOf(element)} is cut off`);
  }
  return faults;
}

window.legibilityFaults = () => {
  const shown = [...document.body.querySelectorAll("*")].filter(
    (e) => e.checkVisibility() && !e.closest(".unseen, .skip, svg *, option"),
  );
  const { scrollWidth, clientWidth } = document.documentElement;
  return [
    ...(scrollWidth > clientWidth ? [`The page is ${scrollWidth} px wide`] : []),
    ...shown.flatMap(elementFaults),
    ...shown.filter((e) => e.matches(".stage")).flatMap(chartFaults),
  ];
};
