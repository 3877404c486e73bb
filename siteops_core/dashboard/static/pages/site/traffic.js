import { api } from "../../core/api.js";
import { duration, number } from "../../core/format.js";
import { may } from "../../core/session.js";
import { button } from "../../widgets/buttons.js";
import { lineChart } from "../../widgets/chart.js";
import { formDialog } from "../../widgets/dialogs.js";
import { card, columns, figures, toolbar } from "../../widgets/layout.js";
import { choosePeriod, lastDays } from "../../widgets/periods.js";
import { empty, later } from "../../widgets/states.js";
import { table } from "../../widgets/table.js";

const PERIODS = [
  { key: "week", label: "7 days", days: 7, grouping: "day" },
  { key: "month", label: "30 days", days: 30, grouping: "day" },
  { key: "year", label: "12 months", days: 365, grouping: "month" },
];

export default async function trafficTab(place, { query }) {
  if (!place.environment.fathom_analytics?.length) {
    const add = may("admin") && button("Add tracker", () => addTracker(place), { kind: "primary" });
    return card(
      null,
      empty("Traffic is not tracked", "It comes from the analytics provider, once the site has a tracker.", add),
    );
  }
  const [period, choices] = choosePeriod(PERIODS, query, "month");
  const days = lastDays(period.days);
  const range = { environment: place.scope.environment, from_at: days[0], to_at: days.at(-1) };
  const { summary, items } = await api.get(`${place.sitePath}/stats`, { ...range, grouping: period.grouping });
  const series = (name, field) => ({ name, values: items.map((item) => item[field]) });
  const top = (kind, label, field) =>
    later(async () => {
      const shown = [{ label, cell: (row) => row[field] || "None" }, {
        label: "Pageviews",
        cell: (row) => number(row.pageviews),
        kind: "number",
      }];
      return table(shown, await api.get(`${place.sitePath}/stats/${kind}`, { ...range, limit: 10 }));
    });
  const chart = () =>
    lineChart({
      labels: items.map((item) => item.date),
      series: [series("Pageviews", "pageviews"), series("Visits", "visits")],
    });
  return [
    toolbar(choices),
    figures({
      "Visits": number(summary.visits),
      "Pageviews": number(summary.pageviews),
      "Time on site": duration(summary.avg_duration),
      // The provider may give a share or a percentage.
      "Bounce rate": `${Math.round(summary.bounce_rate > 1 ? summary.bounce_rate : summary.bounce_rate * 100)}%`,
    }),
    card(null, items.length ? chart() : empty("No visits in this period")),
    columns(
      card("Top pages", top("top-pages", "Page", "pathname")),
      card("Top referrers", top("top-referrers", "Site", "referrer_hostname")),
    ),
  ];
}

function addTracker(place) {
  formDialog({
    title: `Track ${place.label}`,
    intro: "The tracker is put on all of its pages.",
    fields: [{ name: "code", label: "The site's id at the analytics provider", required: true }],
    submit: "Add tracker",
    onSubmit: ({ code }) =>
      api.put(`${place.sitePath}/fathom`, {
        environment: place.scope.environment,
        value: { fathom: [{ code, domain: place.site.name }] },
      }),
  });
}
