// The one thing that scripts add: a box that narrows a long table to the rows that match.
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", ı: "i", þ: "th" };

// Without case, accents, hyphens and spaces.
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}_ .'’]/gu, "").replace(/./gu, (each) => LETTERS[each] ?? each);

for (const box of document.querySelectorAll(".filter")) {
  const input = box.querySelector("input");
  const count = box.querySelector("output");
  const rows = [...document.querySelectorAll(`#${input.dataset.table} tbody tr`)];
  const entries = rows.filter((row) => row.dataset.find);
  let name = "";  // a row of remarks goes with the entry above it
  const names = rows.map((row) => (name = row.dataset.find ? folded(row.dataset.find) : name));
  const narrow = () => {
    const wanted = input.value.split(/\s+/).map(folded).filter(Boolean);
    rows.forEach((row, index) => (row.hidden = !wanted.every((word) => names[index].includes(word))));
    count.value = wanted.length ? `${entries.filter((row) => !row.hidden).length} of ${entries.length}` : "";
  };
  input.addEventListener("input", narrow);
  // After Back, a browser fills the box in again without an event, and some only after this one.
  addEventListener("pageshow", () => setTimeout(narrow));
  box.hidden = false;
}
