import { api } from "../../core/api.js";

/** The fields of an SSH login, empty or as an environment has them. */
export function connectionFields(
  { address, port = 22, username, password, home_directory: folder, php_path: php } = {},
) {
  return [
    { name: "address", label: "SSH host", value: address, required: true, half: true },
    { name: "port", label: "Port", type: "number", min: 1, max: 65535, value: port, required: true, half: true },
    { name: "username", label: "SSH user", value: username, required: true, half: true },
    {
      name: "password",
      label: "Password, if no key",
      type: "password",
      autocomplete: "new-password",
      value: password,
      half: true,
    },
    {
      name: "home_directory",
      label: "WordPress folder",
      value: folder,
      placeholder: "public_html",
      hint: "Absolute, or from the login's own folder.",
    },
    {
      name: "php_path",
      label: "PHP program",
      value: php,
      placeholder: "Found automatically",
      hint: "Only if the site needs another than the login's own, such as /usr/bin/php8.3.",
    },
  ];
}

export const UNCHECKED = {
  name: "unchecked",
  label: "Save it without checking",
  type: "checkbox",
  hint: "For a folder that has no WordPress yet, or a server that is down.",
};

/** Throws, naming the step that failed, unless the login in a form's values works. Returns the values to store. */
export async function checkedConnection({ unchecked, ...values }, context) {
  if (!unchecked) await api.post("/connection-checks", { ...values, ...context });
  return values;
}
