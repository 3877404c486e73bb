import { api, onSignedOut } from "./core/api.js";
import { startRouter } from "./core/router.js";
import { resumeSession } from "./core/session.js";
import { applyTheme } from "./core/theme.js";
import { learnVendors } from "./core/wording.js";
import { failed } from "./widgets/states.js";
import { signInPage } from "./pages/sign_in.js";
import { ROUTES } from "./routes.js";
import { shell } from "./shell.js";

async function start() {
  if (!(await resumeSession())) {
    document.body.replaceChildren(signInPage());
    return;
  }
  onSignedOut(() => location.reload());
  learnVendors(await api.get("/provider-types"));
  const { frame, main } = shell();
  document.body.replaceChildren(frame);
  startRouter(ROUTES, main);
}

applyTheme();
start().catch((error) => document.body.replaceChildren(failed(error, () => location.reload())));
