import { api } from "../../core/api.js";
import { dateAndTime } from "../../core/format.js";
import { confirmDanger } from "../../widgets/dialogs.js";

/** Put something back as it was in the quicksave `hash`, or with the version "previous" in the one before it. */
export function rollBack(place, { type, value, title }, { hash, version, at }) {
  confirmDanger({
    title: `Roll back ${title}?`,
    intro: `On ${place.label}, the present files are replaced by those of ${
      dateAndTime(at)
    }. The database is not rolled back.`,
    submit: "Roll back",
    onSubmit: () => api.post(`/quicksaves/${hash}/rollback`, { type, value, version }, place.scope),
    after: place.watch(`Rolling back ${title}`),
  });
}
