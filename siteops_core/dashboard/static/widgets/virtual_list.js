import { h } from "../core/dom.js";

const SPARE_ROWS = 6;

/** A scrolling list of equally tall rows, of which only those in view exist. Arrow keys move between them. */
export function virtualList({ rowHeight, drawRow }) {
  const canvas = h("div.canvas", { role: "rowgroup" });
  const element = h("div.viewport", { role: "presentation", onscroll: update, onkeydown: moveFocus }, canvas);
  const drawn = new Map();
  let items = [];

  function update() {
    const first = Math.max(0, Math.floor(element.scrollTop / rowHeight) - SPARE_ROWS);
    const end = Math.min(items.length, first + Math.ceil(element.clientHeight / rowHeight) + 2 * SPARE_ROWS);
    for (const [index, row] of drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      drawn.delete(index);
    }
    // Backwards, so that each new row can go before its successor and the tab order stays right.
    for (let index = end - 1; index >= first; index--) {
      if (drawn.has(index)) continue;
      const row = drawRow(items[index], index);
      row.ariaRowIndex = index + 2;
      Object.assign(row.style, { top: `${index * rowHeight}px`, height: `${rowHeight}px` });
      canvas.insertBefore(row, drawn.get(index + 1) ?? null);
      drawn.set(index, row);
    }
  }

  function moveFocus(event) {
    const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const row = event.target.closest("[role=row]");
    const next = sibling && row?.[sibling];
    if (!next) return;
    event.preventDefault();
    next.querySelector(event.target.localName).focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
    update();
  }

  function show(newItems) {
    items = newItems;
    drawn.clear();
    canvas.replaceChildren();
    canvas.style.height = `${items.length * rowHeight}px`;
    element.scrollTop = 0;
    update();
  }

  new ResizeObserver(update).observe(element);
  return { element, show, rowsInView: () => [...drawn].map(([index, row]) => [items[index], row]) };
}
