// Phones hide scroll bars. Mark each table, tree or listing that is wider than the page, so site.css can
// say that there is more.
const observer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const hidesSome = target.scrollWidth > target.clientWidth + 1;
    requestAnimationFrame(() => target.classList.toggle("scrolls", hidesSome));
  }
});
for (const box of document.querySelectorAll('.wide, pre, [style*="overflow-x:auto"]')) {
  observer.observe(box);
}
