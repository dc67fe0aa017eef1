// From here on the style hides each object until it is shown, so a long list is never laid out.
document.documentElement.classList.add("scripted");

const OBJECTS_AT_ONCE = 500;

/**
 * Whether an element is about a target. One that names no targets is about any.
 * @param {HTMLElement} element
 * @param {string} target its position, or empty for any
 */
function isOn(element, target) {
  const ranges = element.dataset.targets;
  if (target === "" || !ranges) return true;
  return ranges.split(" ").some((range) => {
    const [first, last = first] = range.split("-");
    return Number(first) <= Number(target) && Number(target) <= Number(last);
  });
}

/**
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function one(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
  return [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

document.addEventListener("DOMContentLoaded", () => {
  const form = one("#filters", HTMLFormElement);
  const target = one("[name=cluster]", HTMLSelectElement);
  const action = one("[name=deed]", HTMLSelectElement);
  const kind = one("[name=kind]", HTMLSelectElement);
  const search = one("[name=words]", HTMLInputElement);
  const unfold = one("#unfold", HTMLButtonElement);
  const more = one("#more", HTMLButtonElement);
  const cards = all(document, ".card");
  /** @type {Map<HTMLElement, string>} */
  const texts = new Map();
  let limit = OBJECTS_AT_ONCE;

  /**
   * What a search looks through: all that the card shows for the chosen target.
   * @param {HTMLElement} card
   */
  function textOf(card) {
    let text = texts.get(card);
    if (text === undefined) {
      const shown = all(card, ":scope > *").filter((part) => isOn(part, target.value));
      text = shown.map((part) => part.textContent).join("\n").toLowerCase();
      texts.set(card, text);
    }
    return text;
  }

  /**
   * Hides what is for other targets, and the parts without the words if another part has them.
   * @param {HTMLElement} card
   * @param {string[]} words
   */
  function filterWithin(card, words) {
    for (const part of all(card, "[data-targets]")) part.hidden = !isOn(part, target.value);
    if (words.length === 0) return;
    const heading = card.firstElementChild?.textContent;
    const parts = all(card, ":scope > div:not([hidden])");
    const others = parts.filter((part) => {
      const text = `${heading}\n${part.textContent}`.toLowerCase();
      return !words.every((word) => text.includes(word));
    });
    if (others.length < parts.length) for (const part of others) part.hidden = true;
  }

  function applyFilters() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const linked = document.getElementById(location.hash.slice(1));
    let found = 0;
    for (const card of cards) {
      const matches =
        (action.value === "" || (card.dataset.actions ?? "").split(" ").includes(action.value)) &&
        (kind.value === "" || card.dataset.kind === kind.value) &&
        isOn(card, target.value) &&
        words.every((word) => textOf(card).includes(word));
      if (matches) found += 1;
      const isShown = matches && (found <= limit || card === linked);
      card.classList.toggle("shown", isShown);
      if (isShown) filterWithin(card, words);
    }
    more.hidden = found <= limit;
    const count = `${found} found`;
    one("#found", HTMLOutputElement).value = more.hidden ? count : `${count}; the first ${limit} are shown`;
  }

  function filtersChanged() {
    limit = OBJECTS_AT_ONCE;
    unfold.textContent = "Unfold all";
    applyFilters();
  }

  function targetChanged() {
    texts.clear();
    filtersChanged();
  }

  /** Opens the object that the address names, whatever the filters were. */
  function followLink() {
    const card = document.getElementById(location.hash.slice(1));
    if (!(card instanceof HTMLDetailsElement)) return;
    applyFilters();
    if (!card.classList.contains("shown")) {
      if (!isOn(card, target.value)) target.value = "";
      action.value = kind.value = search.value = "";
      targetChanged();
    }
    card.open = true;
    card.scrollIntoView();
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", (event) => (event.target === target ? targetChanged() : filtersChanged()));
  one("#targets", HTMLTableElement).addEventListener("click", (event) => {
    if (!(event.target instanceof HTMLButtonElement)) return;
    target.value = event.target.value;
    targetChanged();
    one("#objects", HTMLElement).scrollIntoView();
  });
  unfold.addEventListener("click", () => {
    const opens = unfold.textContent === "Unfold all";
    for (const card of all(document, ".card.shown")) card.toggleAttribute("open", opens);
    unfold.textContent = opens ? "Fold all" : "Unfold all";
  });
  more.addEventListener("click", () => {
    limit += OBJECTS_AT_ONCE;
    applyFilters();
  });
  // A second click on one link changes no address, but the filters may have hidden its object since.
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (link?.hash === location.hash) followLink();
  });
  window.addEventListener("hashchange", followLink);
  applyFilters();
  followLink();
});
