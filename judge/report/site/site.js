// The one thing that scripts add: a box that narrows a long table to the rows that match.
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", ı: "i", þ: "th" };

// Without case, accents, hyphens and spaces.
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}_ .'’]/gu, "").replace(/./gu, (each) => LETTERS[each] ?? each);

function narrow() {
  for (const box of document.querySelectorAll(".filter")) {
    const input = box.querySelector("input");
    const wanted = input.value.split(/\s+/).map(folded).filter(Boolean);
    let [all, shown, matches] = [0, 0, true];
    for (const row of document.querySelectorAll(`#${input.dataset.table} tbody tr`)) {
      if (row.dataset.find) {  // a row of remarks goes with the entry above it
        matches = wanted.every((word) => folded(row.dataset.find).includes(word));
        [all, shown] = [all + 1, shown + matches];
      }
      row.hidden = !matches;
    }
    box.querySelector("output").value = wanted.length ? `${shown} of ${all}` : "";
    box.hidden = false;
  }
}

narrow();
addEventListener("input", narrow);
// After Back, a browser fills the box in again without an event, and some only after this one.
addEventListener("pageshow", () => setTimeout(narrow));
