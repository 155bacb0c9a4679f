// The pieces that screens are built from. Text only ever becomes text nodes, so nobody's words can be markup.

// h("p.hint", { id: "a" }, "text", node, [more]). A child that is empty, false or missing is left out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (name.startsWith("on")) node[name] = value;
    else if (value) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function icon(name) {
  const copy = document.getElementById("icons").content.getElementById(name).cloneNode(true);
  copy.removeAttribute("id");
  copy.setAttribute("aria-hidden", "true");
  return copy;
}

// The campaign's own picture, or else an icon.
export function picture(src, iconName) {
  const onerror = ({ target }) => target.replaceWith(icon(iconName));
  return h(".picture", src ? h("img", { src, alt: " ", loading: "lazy", onerror }) : icon(iconName));
}

export const empty = (iconName, ...words) => h(".card.empty", icon(iconName), words);

// Screens are drawn afresh, so a control is found again by its id.
export const focusOn = (id) =>
  (document.querySelector(`[id="${CSS.escape(id)}"]:not(:disabled)`) ?? document.querySelector("main")).focus({
    preventScroll: true,
  });
