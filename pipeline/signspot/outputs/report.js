const [query, summary, tip] = ["query", "status", "tip"].map((id) => document.getElementById(id));
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const outlineOf = (span) => span.closest("section").querySelector("svg").children[span.dataset.word];

function mark(spans, name) {
  for (const element of all(`.${name}`)) element.classList.remove(name);
  for (const span of spans) for (const element of [span, outlineOf(span)]) element.classList.add(name);
}

function spanAt(element) {
  if (!element.matches("polygon")) return element.closest("span[data-word]");
  const index = [...element.parentNode.children].indexOf(element);
  return element.closest("section").querySelector(`span[data-word="${index}"]`);
}

function point(event) {
  const span = spanAt(event.target);
  mark(span ? [span] : [], "pointed");
  tip.hidden = !span;
  if (!span) return;
  tip.textContent = `${span.textContent}  ${Math.round(100 * span.dataset.confidence)}%`;
  tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20), 0)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
}

// A match starts where a word does, and ignores accents, case, spaces and punctuation.
function matches(section, wanted) {
  const tokens = all("span[data-key]", section).flatMap((span) =>
    span.dataset.key.split(" ").filter(Boolean).map((key) => ({ key, span })),
  );
  return tokens.flatMap((_, first) => {
    let [letters, end] = ["", first];
    while (end < tokens.length && letters.length < wanted.length) letters += tokens[end++].key;
    return letters.startsWith(wanted) ? tokens.slice(first, end).map(({ span }) => span) : [];
  });
}

function search() {
  const wanted = query.value.toLowerCase().replace(/[đð]/g, "d").normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "");
  const hits = all("section").flatMap((section) => {
    const found = wanted ? matches(section, wanted) : [];
    section.hidden = Boolean(wanted) && !found.length;
    return found;
  });
  mark(hits, "hit");
  const total = all(".page").length;
  const pictures = `${total} picture${total === 1 ? "" : "s"}`;
  summary.textContent = wanted ? `Found in ${all(".page:not([hidden])").length} of ${pictures}` : pictures;
}

document.addEventListener("pointerover", point);
document.addEventListener("DOMContentLoaded", search);
query.addEventListener("input", search);
