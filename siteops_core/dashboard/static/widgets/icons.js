import { svg } from "../core/dom.js";

const RING = "M2 8a6 6 0 1 0 12 0A6 6 0 0 0 2 8";

/** Strokes on a grid of 16. */
const PATHS = {
  alert: "M8 2.5 14 13H2zM8 6.5v3M8 11.2v.1",
  bolt: "M9 2 3.5 9H8l-1 5 5.5-7H8z",
  briefcase: "M2 5h12v8H2zM6 5V3h4v2M2 9h12",
  card: "M2 4h12v8.5H2zM2 7h12M4.5 10h2",
  check: "m3.5 8.5 3 3 6-7",
  clock: `${RING}M8 5v3l2 1.5`,
  close: "m4 4 8 8M12 4l-8 8",
  contrast: `${RING}M8 2v12M8 5h5M8 8h6M8 11h5`,
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  download: "M8 2.5v8m-3-3 3 3 3-3M3 13.5h10",
  external: "M9.5 2.5h4v4M13.5 2.5 8 8M11.5 9.5v4h-9v-9h4",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  folder: "M2 3.5h4L7.5 5H14v8H2z",
  globe: `${RING}M2 8h12M8 2c-3 3-3 9 0 12M8 2c3 3 3 9 0 12`,
  grid: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  home: "M2.5 7 8 2.5 13.5 7v6.5h-4v-4h-3v4h-4z",
  key: "M2 11a3 3 0 1 0 6 0 3 3 0 0 0-6 0M7.2 8.8 13.5 2.5M11.5 4.5l2 2",
  leave: "M6.5 2.5H3v11h3.5M7 8h7m-2.5-2.5L14 8l-2.5 2.5",
  magnifier: "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 0 0-9 0M10.3 10.3l3.2 3.2",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  more: "M3 7.5v1h1v-1zM7.5 7.5v1h1v-1zM12 7.5v1h1v-1z",
  pencil: "m2.5 13.5 1-3.5L11 2.5 13.5 5 6 12.5z",
  person: "M5.5 5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 0 0-5 0M3 13.5c.5-4.5 9.5-4.5 10 0",
  play: `${RING}M6.8 5.8 10.2 8l-3.4 2.2z`,
  plug: "M6 2v3M10 2v3M4 5h8v2a4 4 0 0 1-8 0zM8 11v3",
  plus: "M8 3v10M3 8h10",
  shield: "M8 2 13 4v4c0 3-2.5 5-5 6-2.5-1-5-3-5-6V4z",
  sliders: "M2.5 5h11M2.5 11h11M10.5 3v4M5.5 9v4",
  terminal: "m3 4 4 4-4 4M8.5 12.5H13",
  trash: "M2.5 4h11M6 4V2.5h4V4M4 4l.5 9.5h7L12 4",
  waves: "M3 13.5v-3M8 13.5v-7M13 13.5v-11",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
