// A link names its card or entry in the fragment, which no server sees.
document.querySelector("[name=next]").value += location.hash;
