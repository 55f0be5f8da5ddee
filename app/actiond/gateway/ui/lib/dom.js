// Builds elements. A string is always text, never markup.

const LIVE_PROPERTIES = new Set(["value", "checked", "selected", "indeterminate"]);

export const h = (tag, props, ...children) => fill(document.createElement(tag), props, children);

export const svg = (tag, props, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);

export function replace(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

/** Like `replace`, but leaves alone the children that would not change, with their focus and selection. */
export function update(node, ...children) {
  const wanted = replace(document.createDocumentFragment(), children).childNodes;
  const hadFocus = node.contains(document.activeElement);
  if (wanted.length !== node.childNodes.length) replace(node, [...wanted]);
  [...wanted].forEach((child, index) => {
    if (!child.isEqualNode(node.childNodes[index])) node.childNodes[index].replaceWith(child);
  });
  if (hadFocus && !node.contains(document.activeElement)) node.querySelector("a, button")?.focus({ preventScroll: true });
  return node;
}

function fill(node, props, children) {
  node.append(...present(children));
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const each of Object.entries(value)) node.style.setProperty(...each);
    else if (LIVE_PROPERTIES.has(name)) node[name] = value;
    else if (name.startsWith("aria-")) node.setAttribute(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
