import { api, events } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number, words } from "../core/format.js";
import { reload } from "../core/router.js";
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

  function paneOf(environmentId) {
    if (!panes.has(environmentId)) {
      panes.set(environmentId, pane(labelOf(environmentId)));
      list.append(panes.get(environmentId).element);
    }
    return panes.get(environmentId);
  }

  /** The stream tells of a target's end only when all have ended, so the share that is done is asked for. */
  async function showShareDone() {
    const job = (await api.get("/running").catch(() => [])).find((each) => each.token === token);
    if (!isFollowing || signal.aborted) return;
    if (job?.percentage) fill(progress, meter(job.percentage, 100, "Progress"), `${job.percentage}%`);
    setTimeout(showShareDone, POLL_MS);
  }

  function finish({ status: state, results }) {
    const failures = results.filter((result) => !result.ok).length;
    for (const result of results) paneOf(result.environment_id).finish(result);
    if (state === "cancelled") fill(status, badge("Cancelled", "warn"));
    else fill(status, failures ? badge("Failed", "bad") : badge("Finished", "good"));
    fill(progress, results.length > 1 && `${count(results.length, "environment")}, ${number(failures)} failed`);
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
    setTimeout(showShareDone, POLL_MS);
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

function pane(label) {
  const output = h("pre.output", { tabIndex: 0 });
  const summary = h("summary", h("strong.clip", label));
  const element = h("details.pane", { open: true }, summary, output);
  return {
    element,
    write(text) {
      output.append(text.replace(COLOUR_CODES, ""));
    },
    finish({ ok, exit_code: exitCode, error, report }) {
      summary.append(ok ? badge("OK", "good") : badge(exitCode ? `Exit ${exitCode}` : "Failed", "bad"));
      element.classList.toggle("ok", ok);
      if (error) element.append(h("p.notice.bad", error));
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
