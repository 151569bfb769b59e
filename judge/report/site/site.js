// The one thing that scripts add: a box that narrows a long table to the rows that match.
for (const box of document.querySelectorAll(".filter")) {
  const input = box.querySelector("input");
  const count = box.querySelector("output");
  const rows = [...document.querySelectorAll(`#${input.dataset.table} tbody tr`)];
  const names = rows.map((row) => row.querySelector(".who").textContent.toLowerCase());
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    rows.forEach((row, index) => (row.hidden = !names[index].includes(wanted)));
    count.value = wanted ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
  });
  box.hidden = false;
}
