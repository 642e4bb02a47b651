"use strict";
const FIRST_PAGE = 20;
const table = document.getElementById("set-table");
const search = document.getElementById("search");
const more = document.getElementById("more");
const headings = [...table.tHead.rows[0].cells];

// Names join their words with spaces, hyphens or underscores, and a search should not care which.
const plain = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ").trim();

const sets = [...table.tBodies].map((body, rank) => {
  const cells = [...body.rows[0].cells].map((cell) => cell.textContent.trim());
  const drivers = body.querySelector(".drivers")?.textContent ?? "";
  return { body, rank, cells, text: plain(`${cells[0]} ${cells.at(-1)} ${drivers}`) };
});
let limit = FIRST_PAGE;

function show() {
  const words = plain(search.value).split(" ");
  const matches = sets.filter((set) => words.every((word) => set.text.includes(word)));
  const shown = new Set(matches.slice(0, limit));
  for (const set of sets) set.body.hidden = !shown.has(set);
  more.hidden = matches.length <= limit;
  document.getElementById("count").textContent = matches.length
    ? `Showing ${shown.size.toLocaleString("en")} of ${matches.length.toLocaleString("en")}`
    : "No set matches";
}

function sortBy(heading) {
  const current = heading.getAttribute("aria-sort");
  const reversed = { ascending: "descending", descending: "ascending" }[current];
  const order = reversed ?? heading.dataset.first ?? "ascending";
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);

  const column = heading.cellIndex;
  const number = (text) => Number(text.replace("<", ""));
  const compare = heading.classList.contains("text")
    ? new Intl.Collator("en", { numeric: true }).compare
    : (a, b) => number(a) - number(b);
  const sign = order === "ascending" ? 1 : -1;
  sets.sort((a, b) => sign * compare(a.cells[column], b.cells[column]) || a.rank - b.rank);
  table.append(...sets.map((set) => set.body));
  show();
}

function setOpen(button, open) {
  button.setAttribute("aria-expanded", open);
  button.closest("tbody").querySelector(".detail").hidden = !open;
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
for (const button of table.querySelectorAll("tbody button")) {
  setOpen(button, false);
  button.addEventListener("click", () => setOpen(button, button.getAttribute("aria-expanded") === "false"));
}
search.addEventListener("input", () => {
  limit = FIRST_PAGE;
  show();
});
more.addEventListener("click", () => {
  limit *= 5;
  show();
});
document.getElementById("controls").hidden = false;
show();
