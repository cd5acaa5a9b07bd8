// Keep the URL fragment through sign-in: it names a card or entry, and the server never sees it.
document.querySelector("[name=next]").value += location.hash;
