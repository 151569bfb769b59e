// The one thing that scripts add: a box that narrows a long table to the rows that match.
for (const box of document.querySelectorAll(".filter")) {
  const input = box.querySelector("input");
  const count = box.querySelector("output");
  const rows = [...document.querySelectorAll(`#${input.dataset.table} tbody tr`)];
  const entries = rows.filter((row) => row.querySelector(".who"));
  let name = "";  // a row of remarks goes with the entry above it
  const names = rows.map((row) => (name = row.querySelector(".who")?.textContent.toLowerCase() ?? name));
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    rows.forEach((row, index) => (row.hidden = !names[index].includes(wanted)));
    count.value = wanted ? `${entries.filter((row) => !row.hidden).length} of ${entries.length}` : "";
  });
  box.hidden = false;
}
