import { h } from "../core/dom.js";

const SPARE_ROWS = 6;

/** A scrolling list of equally tall rows, of which only those in view exist. The keyboard moves between them. */
export function virtualList({ rowHeight, drawRow }) {
  const canvas = h("div.canvas");
  const element = h(
    "div.viewport",
    { role: "rowgroup", tabIndex: -1, onscroll: measure, onkeydown: moveFocus },
    canvas,
  );
  const drawn = new Map();
  let items = [];

  // Kept here, because reading them from the element would force a layout at each key of a search.
  let top = 0, height = 0;

  function measure() {
    [top, height] = [element.scrollTop, element.clientHeight];
    update();
  }

  function discard(isUnwanted) {
    for (const index of [...drawn.keys()].filter(isUnwanted)) {
      // Otherwise the focus would fall to the page, and the keys would no longer reach the list.
      if (drawn.get(index).contains(document.activeElement)) element.focus({ preventScroll: true });
      drawn.get(index).remove();
      drawn.delete(index);
    }
  }

  function update() {
    const first = Math.max(0, Math.floor(top / rowHeight) - SPARE_ROWS);
    const end = Math.min(items.length, first + Math.ceil(height / rowHeight) + 2 * SPARE_ROWS);
    discard((index) => index < first || index >= end);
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
    const page = Math.floor(height / rowHeight);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (!steps[event.key] || !items.length) return;
    event.preventDefault();
    const [from = Math.ceil(top / rowHeight)] = [...drawn].find(([, row]) => row.contains(event.target)) ?? [];
    const to = Math.max(0, Math.min(items.length - 1, from + steps[event.key]));
    element.scrollTop = Math.min(to * rowHeight, Math.max(element.scrollTop, (to + 1) * rowHeight - height));
    measure();
    drawn.get(to).querySelector(event.target.localName === "a" ? "a" : "input").focus({ preventScroll: true });
  }

  function show(newItems) {
    discard((index) => items[index] !== newItems[index]);
    items = newItems;
    canvas.style.height = `${items.length * rowHeight}px`;
    if (top) element.scrollTop = top = 0;
    update();
  }

  new ResizeObserver(measure).observe(element);
  function redraw() {
    discard((index) => !drawn.get(index).contains(document.activeElement));
    update();
  }

  return { element, show, redraw, rowsInView: () => [...drawn].map(([index, row]) => [items[index], row]) };
}
