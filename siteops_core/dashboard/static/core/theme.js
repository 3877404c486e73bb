const THEMES = ["system", "dark", "light"];

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? THEMES[0];
}

export function nextTheme() {
  const theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length];
  localStorage.setItem("theme", theme);
  applyTheme();
  return theme;
}
