// Filters and pages each table that macros.html marks as searchable. Without scripts all rows show.
const PAGE = 20;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").toLowerCase();

for (const table of document.querySelectorAll("[data-searchable]")) {
  const [box, count, more] = ["input", "output", "button"].map((tag) => table.parentNode.querySelector(tag));
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) => fold(row.textContent));
  let limit = PAGE;

  const show = () => {
    const words = box.value.split(/\s+/).map(fold);
    let found = 0;
    rows.forEach((row, i) => {
      row.hidden = !words.every((word) => texts[i].includes(word)) || ++found > limit;
    });
    const [shown, matching] = [Math.min(limit, found), found].map((n) => n.toLocaleString("en"));
    count.textContent = found ? `Showing ${shown} of ${matching}` : "Nothing matches";
    more.hidden = found <= limit;
  };
  box.addEventListener("input", () => { limit = PAGE; show(); });
  more.addEventListener("click", () => { limit *= 5; show(); });
  box.hidden = false;
  show();
  table.classList.add("paged");
}
