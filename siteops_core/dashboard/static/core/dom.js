const SAFE_ADDRESS = /^(https?:\/\/|#|\.\/|blob:|data:image\/)/i;

/**
 * An element, as in `h("a.button", {href}, "Open")`. The properties may be left out.
 * Strings always become text, arrays are flattened, and null, undefined and false are skipped.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const { className, style, ...properties } = rest[0]?.constructor === Object ? rest.shift() : {};
  const names = [...classes, className].filter(Boolean);
  if (names.length) element.className = names.join(" ");
  element.append(...nodes(rest));
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(properties)) {
    const isUnsafe = (name === "href" || name === "src") && !SAFE_ADDRESS.test(value);
    if (value === undefined || isUnsafe) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...nodes(children));
  return element;
}

/** Replace an element's children, by the rules of `h`. */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);
}
