// Starts the page.

if (canReview) loadDecisions();
startTable();
startControls();
showDecisions();
window.addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details")) section.open = true;
});
