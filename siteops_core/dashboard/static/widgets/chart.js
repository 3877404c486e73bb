import { fill, h, svg } from "../core/dom.js";
import { number } from "../core/format.js";

/**
 * Lines over `labels`, for each `{name, values}` of `series`. A null value is a gap. The legend shows the values under
 * the pointer, which the arrow keys move too.
 */
export function lineChart({ labels, series, format = number }) {
  const top = roundUp(Math.max(0, ...series.flatMap(({ values }) => values)));
  const xOf = (index) => labels.length > 1 ? (100 * index) / (labels.length - 1) : 50;
  const yOf = (value) => 100 - (100 * value) / top;
  const lines = series.map(({ values }, index) => line(values, xOf, yOf, index));
  const cursor = h("i.cursor", { hidden: true });
  const legend = h("figcaption.row", { ariaLive: "polite" });
  const ariaLabel = `Chart of ${series.map(({ name }) => name).join(" and ")}`;
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines);
  const plot = h("div.plot", { tabIndex: 0, role: "img", ariaLabel }, drawing, cursor);
  let pointed = null;

  function point(index) {
    pointed = index === null ? null : Math.max(0, Math.min(labels.length - 1, index));
    cursor.hidden = pointed === null;
    cursor.style.left = `${xOf(pointed)}%`;
    const valueIn = (values) => (values[pointed] ?? null) !== null && h("strong", format(values[pointed]));
    const keys = series.map(({ name, values }, each) => h(`span.key.series-${each}`, name, valueIn(values)));
    fill(legend, keys, h("span.muted", labels[pointed]));
  }

  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    point(Math.round(((clientX - left) / width) * (labels.length - 1)));
  };
  plot.onpointerleave = plot.onblur = () => point(null);
  plot.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) point((pointed ?? labels.length) + step);
  };
  point(null);

  const across = [...new Set([0, Math.floor(labels.length / 2), labels.length - 1])].map((index) => labels[index]);
  const axis = (className, texts) => h("div", { className }, texts.map((text) => h("span", text)));
  return h("figure.chart", legend, axis("y-axis", [top, top / 2, 0].map(format)), plot, axis("x-axis", across));
}

function line(values, xOf, yOf, index) {
  const runs = [[]];
  values.forEach((value, at) => value === null ? runs.push([]) : runs.at(-1).push([xOf(at), yOf(value)]));
  const drawn = runs.filter((run) => run.length);
  // The closing "h0" makes a lone point show as a dot.
  const stroke = drawn.map((run) => `M${run.join("L")}h0`).join("");
  const area = drawn.map((run) => `M${run[0][0]},100L${run.join("L")}V100z`).join("");
  const paths = [index === 0 && svg("path", { class: "area", d: area }), svg("path", { class: "line", d: stroke })];
  return svg("g", { class: `series-${index}` }, paths);
}

function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value || 1));
  return magnitude * [1, 2, 3, 4, 6, 8, 10].find((step) => step * magnitude >= value);
}
