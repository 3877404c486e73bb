import { api } from "../../core/api.js";
import { ago } from "../../core/format.js";
import { reload } from "../../core/router.js";
import { smallButton } from "../../widgets/buttons.js";
import { badge, card, titled } from "../../widgets/layout.js";
import { actionsColumn, table } from "../../widgets/table.js";

export async function loginsCard() {
  const { sessions } = await api.get("/sessions");
  const end = (choice) => api.delete("/sessions", choice).then(reload);
  const place = (login) => [login.ip, login.region, login.country_name].filter(Boolean).join(", ");
  const columns = [
    { label: "Browser", cell: (login) => titled(`${login.ua_browser} on ${login.ua_os}`, place(login)) },
    { label: "Signed in", cell: (login) => ago(login.login_at), kind: "muted" },
    actionsColumn((login) =>
      login.is_current ? badge("This one", "info") : smallButton("End", () => end({ hash: login.hash }))
    ),
  ];
  const endOthers = sessions.length > 1 && smallButton("End all others", () => end({ all_others: true }));
  return card("Logins", table(columns, sessions), endOthers);
}
