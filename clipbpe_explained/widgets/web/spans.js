// Pointing at anything lights up everything that came from the same span of the typed text.
// An element takes part by having the class "cb-spanned" and a `span` property.

export function linkSpans(root) {
  function light(target) {
    const [start, end] = target?.closest(".cb-spanned")?.span ?? [0, 0];
    for (const element of root.querySelectorAll(".cb-spanned")) {
      element.classList.toggle("cb-lit", element.span[0] < end && start < element.span[1]);
    }
  }
  root.addEventListener("pointerover", (event) => light(event.target));
  root.addEventListener("focusin", (event) => light(event.target));
  root.addEventListener("pointerleave", () => light(root.querySelector(":focus-visible")));
  root.addEventListener("focusout", () => light(null));
}
