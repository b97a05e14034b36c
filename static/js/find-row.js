/** A field with `data-filters` hides the rows of that table body which lack what is typed. */

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filters) return;
  const wanted = target.value.trim().toLowerCase();
  for (const row of document.getElementById(target.dataset.filters).rows) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
});
