// Finding and making elements. Text is only ever set as text, so that no name can become markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const button = (id) => /** @type {HTMLButtonElement} */ (byId(id));
/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const select = (id) => /** @type {HTMLSelectElement} */ (byId(id));
/** @param {string} id */
export const image = (id) => /** @type {HTMLImageElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * Leaves equal text alone, so that a screen reader does not say it again.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * One child for each item. A child that stays is left in place, so that it keeps the focus and its picture.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => HTMLElement} create
 * @param {(child: HTMLElement, item: Item) => void} update
 */
export function showList(parent, items, keyOf, create, update = () => {}) {
  const wanted = new Map(items.map((item) => [String(keyOf(item)), item]));
  const kept = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
    if (wanted.has(child.dataset.key ?? "")) kept.set(child.dataset.key, child);
    else child.remove();
  }
  [...wanted].forEach(([key, item], at) => {
    const child = kept.get(key) ?? create(item);
    child.dataset.key = key;
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
    update(child, item);
  });
}

/**
 * @param {HTMLSelectElement} list
 * @param {[string | number, string][]} options Each one's value and title.
 */
export function showOptions(list, options) {
  showList(
    list,
    options,
    ([value]) => value,
    ([value]) => new Option("", String(value)),
    (option, [, title]) => write(option, title),
  );
}

/**
 * A picture with a box to tick.
 * @param {string} src
 * @param {string} name
 * @param {Partial<HTMLInputElement>} box
 */
export function tile(src, name, box) {
  const tick = make("input", { type: "checkbox", ariaLabel: name, ...box });
  return make("li", {}, make("label", {}, make("img", { loading: "lazy", src, alt: "" }), tick, make("span")));
}

/** @param {HTMLElement} parent */
export const boxesIn = (parent) => [...parent.querySelectorAll("input")];
/** @param {HTMLElement} parent */
export const tickedIn = (parent) => boxesIn(parent).flatMap((box) => (box.checked ? [box.value] : []));
