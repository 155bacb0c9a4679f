// Text only ever becomes text nodes, so nothing that a user wrote can be markup.

// h("a.button.primary", {href, onclick}, "text", node, [more]). A child that is null, false or "" is left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  if (classes.length) made.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
  return fill(made, ...rest);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}
