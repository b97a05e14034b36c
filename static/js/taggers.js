/** A field of the training form shows only for the taggers that its `data-for` names. */

const form = document.getElementById("train");

function showFields() {
  for (const field of form.querySelectorAll("[data-for]")) {
    field.hidden = !field.dataset.for.split(" ").includes(form.elements.tagger.value);
  }
}

form.elements.tagger.addEventListener("change", showFields);
addEventListener("pageshow", showFields); // going back restores the choice without a change
showFields();
