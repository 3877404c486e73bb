// @ts-check
// Runs in the sandboxed page `/preview`, whose policy lets nothing in the markup run or load.
addEventListener("message", ({ source, data }) => {
  if (source === parent) document.documentElement.innerHTML = data;
}, { once: true });
addEventListener("click", (event) => event.preventDefault());
