import { api, events } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number, words } from "../core/format.js";
import { reload } from "../core/router.js";
import { inPlainWords } from "../core/wording.js";
import { smallButton } from "./buttons.js";
import { changeReport } from "./change_report.js";
import { dialog } from "./dialogs.js";
import { badge, meter } from "./layout.js";
import { failed } from "./states.js";

const POLL_MS = 1500;
const COLOUR_CODES = new RegExp(`${String.fromCharCode(27)}\\[[0-9;]*[A-Za-z]`, "g");

/** A job's output as it comes, in one pane for each environment. `labelOf` names an environment by its id. */
export function jobConsole(token, { labelOf, signal }) {
  const status = h("span", { role: "status" });
  const progress = h("span.row.muted");
  const controls = h("div.row");
  const list = h("div.panes");
  const panes = new Map();
  let isFollowing = false;

  function paneOf(environmentId = null) {
    if (!panes.has(environmentId)) {
      panes.set(environmentId, pane(labelOf(environmentId)));
      list.append(panes.get(environmentId).element);
    }
    return panes.get(environmentId);
  }

  /** The stream tells of a target's end only when all have ended, so each one's state is asked for. */
  async function showTasks() {
    const tasks = await api.get(`/my-jobs/${token}/tasks`).catch(() => []);
    if (!isFollowing || signal.aborted) return;
    for (const task of tasks) paneOf(task.environment_id).mark(task);
    const tally = (state) => tasks.filter((task) => task.state === state).length;
    const counts = ["done", "running", "waiting"].map((state) => `${number(tally(state))} ${state}`).join(", ");
    if (tasks.length > 1) fill(progress, meter(tally("done"), tasks.length, "Progress"), counts);
    setTimeout(showTasks, POLL_MS + 3 * tasks.length);
  }

  function finish({ status: state, results }) {
    const failures = results.filter((result) => !result.ok && !isCancelled(result)).length;
    const stopped = results.filter(isCancelled).length;
    for (const result of results) paneOf(result.environment_id).finish(result);
    if (state === "cancelled") fill(status, badge("Cancelled", "warn"));
    else fill(status, failures ? badge("Failed", "bad") : badge("Finished", "good"));
    fill(
      progress,
      results.length > 1 &&
        `${count(results.length, "environment")}, ${number(failures)} failed${
          stopped ? `, ${number(stopped)} cancelled` : ""
        }`,
    );
    const onchange = (event) => list.classList.toggle("only-failures", event.target.checked);
    const isMixed = failures > 0 && failures < results.length;
    fill(controls, isMixed && h("label.row", h("input", { type: "checkbox", onchange }), "Only failures"));
  }

  async function follow() {
    // The stream always starts from the beginning.
    panes.clear();
    fill(list);
    fill(status, badge("Running", "info"));
    fill(controls, smallButton("Cancel job", () => api.delete(`/my-jobs/${token}`)));
    isFollowing = true;
    showTasks();
    try {
      let last;
      for await (last of events(`/my-jobs/${token}/stream`, signal)) {
        if (last.output) paneOf(last.environment_id).write(last.output);
        if (last.progress) fill(progress, words(last.progress.phase ?? last.progress.step ?? ""));
      }
      if (!last?.results) throw new Error("The connection was lost. The job goes on.");
      finish(last);
    } catch (error) {
      fill(status, badge("Not connected"));
      fill(controls);
      list.prepend(failed(error, follow));
    }
    isFollowing = false;
  }

  follow();
  return h("div.stack", h("div.toolbar", h("div.row", status, progress), controls), list);
}

const isCancelled = ({ error }) => error === "Cancelled.";

function stateBadge({ state = "done", ...result }) {
  if (state !== "done") return badge(words(state), state === "running" && "info");
  if (isCancelled(result)) return badge("Cancelled", "warn");
  return result.ok ? badge("OK", "good") : badge(result.exit_code ? `Exit ${result.exit_code}` : "Failed", "bad");
}

function pane(label) {
  const state = h("span");
  const output = h("pre.output", { tabIndex: 0 });
  const summary = h("summary", h("strong.clip", label), state);
  const element = h("details.pane", { open: true }, summary, output);
  return {
    element,
    write(text) {
      output.append(text.replace(COLOUR_CODES, ""));
    },
    mark(task) {
      if (state.textContent !== stateBadge(task).textContent) fill(state, stateBadge(task));
    },
    finish(result) {
      const { ok, error, report } = result;
      fill(state, stateBadge(result));
      element.classList.toggle("ok", ok || isCancelled(result));
      if (error && !isCancelled(result)) element.append(h("p.notice.bad", inPlainWords(error)));
      if (report?.tables) element.append(changeReport(report));
    },
  };
}

/** Follow a job on one environment in a dialog. Closing it leaves the job running, and draws the page again. */
export function watchJob(title, label, { token }, afterClosing = reload) {
  const watching = new AbortController();
  const content = jobConsole(token, { labelOf: () => label, signal: watching.signal });
  dialog(title, content, { wide: true }).addEventListener("close", () => {
    watching.abort();
    afterClosing();
  });
  // Otherwise the focus would start on the button that cancels.
  document.querySelector("dialog[open]:last-of-type > header button").focus();
}
