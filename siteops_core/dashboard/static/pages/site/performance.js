import { api } from "../../core/api.js";
import { dateAndTime, NOTHING, number } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { button } from "../../widgets/buttons.js";
import { lineChart } from "../../widgets/chart.js";
import { card, columns, figures, toolbar } from "../../widgets/layout.js";
import { choosePeriod } from "../../widgets/periods.js";
import { empty } from "../../widgets/states.js";

const PERIODS = [
  { key: "hour", label: "1 hour", hours: 1 },
  { key: "day", label: "24 hours", hours: 24 },
  { key: "week", label: "7 days", hours: 168 },
];
const seconds = (value) => value === null ? NOTHING : `${number(value)} s`;

export default async function performanceTab(place, { query }) {
  const path = `${place.path}/performance-monitor`;
  const [period, choices] = choosePeriod(PERIODS, query, "day");
  const samples = await api.get(path, { hours: period.hours }).catch((error) => {
    if (error.code !== "no_data") throw error;
    return {};
  });
  const isOn = Boolean(place.environment.details.performance_monitor_enabled);
  const turn = () => api.post(path, { enabled: !isOn }).then(reload);
  const controls = toolbar(
    choices,
    button(isOn ? "Stop sampling" : "Start sampling", turn, { kind: !isOn && "primary" }),
  );
  if (!samples.total_samples) {
    const advice =
      "While sampling is on, response time, load, database connections and PHP workers are read every 30 seconds.";
    return [controls, card(null, empty("No samples in this period", advice))];
  }
  const labels = samples.labels.map(dateAndTime);
  const chart = (title, field, format) => {
    const series = [{ name: "Average", values: samples[`${field}_avg`] }, {
      name: "Peak",
      values: samples[`${field}_max`],
    }];
    const isKnown = series[0].values.some((value) => value !== null);
    return card(title, isKnown ? lineChart({ labels, series, format }) : empty("The server does not tell this"));
  };
  return [
    controls,
    figures({
      "Average response": seconds(samples.avg_response),
      "Timeouts": number(samples.total_timeouts),
      "Peak load": number(samples.peak_load),
      "Peak PHP workers": number(samples.peak_workers) + (samples.max_workers ? ` of ${samples.max_workers}` : ""),
    }),
    columns(chart("Response time", "response", seconds), chart("Server load", "load")),
    columns(chart("Database connections", "db"), chart("PHP workers", "workers")),
  ];
}
