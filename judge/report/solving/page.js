// Links and the style sheet open and close the panels. This adds what they cannot do: the keys,
// and taking the reader back to the place that they left.
"use strict";

const pageTitle = document.title;
const links = [...document.links];
const chart = document.querySelector(".chart");
const squares = chart.querySelectorAll("a");
const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let opener = null;
let tabStop = squares[0];

function openPanel() {
  return document.getElementById(location.hash.slice(1))?.closest("section");
}

// A browser restores the scrolling of the page on Back, but not that of a panel, nor the focus.
function rememberPlace(link) {
  history.replaceState({ link: links.indexOf(link), scrollTop: openPanel()?.scrollTop }, "");
}

function markSquares(panel) {
  for (const square of squares) {
    if (square.hash === `#${panel?.id}`) square.setAttribute("aria-current", "true");
    else square.removeAttribute("aria-current");
  }
}

function arrive() {
  const panel = openPanel();
  const place = history.state;
  const link = links[place?.link];
  document.title = panel ? `${panel.querySelector("h2").textContent} · ${pageTitle}` : pageTitle;
  markSquares(panel);
  if (!panel) {
    (link ?? opener)?.focus({ preventScroll: true });
    return;
  }
  const target = document.getElementById(location.hash.slice(1));
  const leftByLink = panel.contains(link ?? null) && !link.matches(".close");
  (leftByLink ? link : target).focus({ preventScroll: true });
  if (place?.scrollTop !== undefined) panel.scrollTop = place.scrollTop;
  else if (target === panel) panel.scrollTop = 0;
  else target.scrollIntoView();
}

function nextSquare(square, key) {
  let row = square.closest("tr").rowIndex;
  let column = square.closest("td").cellIndex;
  const inRow = chart.rows[row].querySelectorAll("a");
  if (key === "Home") return inRow[0];
  if (key === "End") return inRow[inRow.length - 1];
  if (!(key in moves)) return null;
  for (;;) {
    row += moves[key][0];
    column += moves[key][1];
    const cell = chart.rows[row]?.cells[column];
    if (!cell) return square;
    if (cell.firstElementChild) return cell.firstElementChild;
  }
}

function hasModifier(event) {
  return event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || hasModifier(event)) return;
  if (!link.closest("section")) opener = link;
  if (link.hash !== location.hash) rememberPlace(link);
});

document.addEventListener("keydown", (event) => {
  if (hasModifier(event)) return;
  if (event.key === "Escape") {
    openPanel()?.querySelector(".close").click();
  } else if (event.target.matches(".chart a")) {
    const square = nextSquare(event.target, event.key);
    if (square) {
      event.preventDefault();
      square.focus();
    }
  }
});

// The chart is one stop for Tab, in place of 650.
for (const square of squares) square.tabIndex = square === tabStop ? 0 : -1;
chart.addEventListener("focusin", (event) => {
  tabStop.tabIndex = -1;
  tabStop = event.target;
  tabStop.tabIndex = 0;
});

document.getElementById("keys").hidden = !matchMedia("(any-pointer: fine)").matches;
addEventListener("hashchange", arrive);
addEventListener("load", arrive);
