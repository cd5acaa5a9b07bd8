// A browser sends its cookie to every port of a host, so the cookie alone opens nothing. With it goes a key from
// localStorage, which ports do not share. A browser cannot add that key when it opens an address, so it is first given
// only this script, which asks for the same address again with the key.
(() => {
  const KEY_HEADER = "X-Sessionsite-Key";
  const { home } = document.currentScript.dataset;
  const storageName = `sessionsite-key:${home}`;
  const storedKey = () => localStorage.getItem(storageName) ?? "";
  const isDownload = (address) => /\.(csv|md)$/.test(new URL(address).pathname);
  const isOurs = (address) => new URL(address, location).origin === location.origin;

  // The page is written into this document, so its requests, and htmx's, use the `fetch` and `socketProtocols` below.
  const plainFetch = window.fetch;
  window.fetch = (resource, options) => {
    const request = new Request(resource, options);
    if (isOurs(request.url)) request.headers.set(KEY_HEADER, storedKey());
    return plainFetch(request);
  };
  // A socket can have no header but its list of protocols.
  window.socketProtocols = () => ["sessionsite", `key.${storedKey()}`];

  // Synchronous, so that the parser waits. Scripts, fragments and scroll positions then work as on any page.
  function requestPage(key) {
    const request = new XMLHttpRequest();
    request.open("GET", location.href, false);
    request.setRequestHeader(KEY_HEADER, key);
    // Days are the reader's own.
    request.setRequestHeader("X-Sessionsite-Zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
    request.send();
    return request;
  }

  // Sign-in redirects here with the key in the URL fragment. Test the key before storing it: any link could hold one.
  function requestPageAfterSignIn(fragment) {
    history.replaceState(null, "", location.pathname + location.search);
    const request = requestPage(fragment.get("key"));
    // A failure other than 401 proves nothing about the key, so it must not replace one that works.
    if (request.status === 401 || (request.status >= 400 && storedKey())) return requestPage(storedKey());
    localStorage.setItem(storageName, fragment.get("key"));
    // Prefix our own origin, so that `next` cannot redirect to another site.
    if (fragment.has("next"))
      addEventListener("load", () => location.replace(location.origin + home + fragment.get("next")));
    return request;
  }

  function showText(text) {
    document.write("<title>Sessionsite</title><pre></pre>");
    const block = document.querySelector("pre");
    block.style.whiteSpace = "pre-wrap";
    block.style.overflowWrap = "anywhere";
    block.textContent = text;
  }

  function showPage() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const request = fragment.has("key") ? requestPageAfterSignIn(fragment) : requestPage(storedKey());
    // The request may have been redirected.
    history.replaceState(history.state, "", request.responseURL + location.hash);
    if (request.getResponseHeader("Content-Type")?.startsWith("text/html")) document.write(request.responseText);
    else showText(request.responseText);
  }

  async function download(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`The download was refused with ${response.status}.`);
    const link = document.createElement("a");
    link.download = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
    link.href = URL.createObjectURL(await response.blob());
    link.click();
  }

  // A download does not leave the page. If it fails, opening its address shows why.
  document.addEventListener("submit", (event) => {
    const { submitter } = event;
    if (!submitter?.hasAttribute("formaction") || !isDownload(submitter.formAction)) return;
    event.preventDefault();
    const address = `${submitter.formAction}?${new URLSearchParams(new FormData(event.target))}`;
    download(address).catch(() => location.assign(address));
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[download]");
    if (!link || !isDownload(link.href)) return;
    event.preventDefault();
    download(link.href).catch(() => location.assign(link.href));
  });

  function showPageOrProblem() {
    try {
      showPage();
    } catch (error) {
      if (error.name !== "NetworkError") throw error;
      showText("Sessionsite did not answer. Check that it runs, then reload this page.");
    }
  }

  if (isDownload(location.href)) download(location.href).then(() => location.replace(home), showPageOrProblem);
  else showPageOrProblem();
})();
