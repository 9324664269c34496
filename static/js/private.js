// Leaves a page that Back takes from the browser's memory, if this device has since forgotten.

const forgotAt = () => document.cookie.match(/(?:^|; )forgotten=(\d+)/)?.[1];
const atLoad = forgotAt();

addEventListener("pageshow", () => {
  if (forgotAt() === atLoad) return;
  document.body.replaceChildren();
  location.replace(location.pathname);
});
