// Where a grid does not fit, start at its newest releases.

for (const box of document.querySelectorAll(".scroll")) box.scrollLeft = box.scrollWidth;
