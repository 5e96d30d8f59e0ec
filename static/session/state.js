// The server's latest word on each section of a frame, as signals that the page draws from.

import * as controls from "../controls/index.js";
import * as panels from "../panels/index.js";
import * as rules from "../rules/index.js";
import { batch, computed, signal } from "../vendor/signals.js";
import { lastKnown } from "./steady.js";

/** Text that changes on every frame cannot be read, so in training it changes this often. */
const TEXT_INTERVAL_MS = 200;

export function createState() {
  const sections = {
    ...controls.createSections(),
    ...panels.createSections(),
    ...rules.createSections(),
  };
  const training = computed(() => sections.status.value?.state === "Training");
  const settled = computed(() => Boolean(sections.status.value?.settled));
  const readableBook = signal(sections.book.peek());
  const readableStatus = signal(sections.status.peek());
  let readableAt = 0;

  function apply(frame) {
    batch(() => {
      for (const [name, value] of Object.entries(frame)) {
        if (name === "book" && value) spellOut(value);
        sections[name].value = name === "history" ? joined(sections.history.peek(), value) : value;
      }
      const isNews = frame.data || readableStatus.peek()?.state !== "Training";
      if (isNews || !training.value || performance.now() - readableAt > TEXT_INTERVAL_MS) {
        readableBook.value = sections.book.value;
        readableStatus.value = sections.status.value;
        readableAt = performance.now();
      }
    });
  }

  return {
    ...sections,
    apply,
    readableBook,
    readableStatus,
    training,
    hasRows: computed(() => sections.data.value?.counts.training > 0),
    /** Nothing has been learned, written or loaded yet. */
    untouched: computed(() => sections.work.value?.untouched ?? true),
    /** The book is a Mamdani or Sugeno system, which somebody wrote and nothing discovered. */
    isSystem: computed(() => ["mamdani", "sugeno"].includes(sections.book.value?.form)),
    /** The book has classical outputs: it is a system, or a learned book of lines. */
    isClassical: computed(() => sections.book.value?.outputs.length > 0),
    settled,
    lastReview: lastKnown({ settled, data: sections.data }, sections.review),
    scoreName: computed(() => {
      const rows = readableStatus.value?.scored_on === "all rows" ? "All-rows" : "Held-out";
      return `${rows} ${sections.data.value?.metric ?? "R²"}`;
    }),
    replaying: computed(() => Boolean(sections.status.value?.replaying)),
  };
}

/** Rules arrive with only the places of their conditions and words among the book's `parts`. */
function spellOut({ rules: on, off, base, parts }) {
  for (const rule of [...on, ...off, base]) {
    for (const key of ["conditions", "said"]) rule[key] = rule[key].map((place) => parts[place]);
  }
}

/** The loss history arrives in pieces: keep the first `start` triples and append the rest. */
function joined(earlier, piece) {
  if (!piece) return null;
  const kept = earlier?.points.slice(0, piece.start) ?? [];
  return { ...piece, points: kept.concat(piece.points) };
}
