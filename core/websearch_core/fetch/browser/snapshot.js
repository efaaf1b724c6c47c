// Gives the page's address, and its HTML as it is shown: with shadow roots, slots and frames of its own origin in place.
// The HTML is null if it is longer than the limit.
(limit) => {
  const inert = document.implementation.createHTMLDocument();

  function shownChildren(node) {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  function copy(node) {
    const frame = node.contentDocument?.body;
    const made = frame ? inert.createElement("div") : inert.importNode(node, false);
    for (const child of shownChildren(frame ?? node)) {
      if (!["NOSCRIPT", "STYLE"].includes(child.nodeName)) made.append(copy(child));
    }
    if (node.ownerDocument !== document) { // a frame's links are relative to its own address
      for (const name of ["href", "src"]) {
        if (typeof node[name] === "string" && node[name]) made.setAttribute(name, node[name]);
      }
    }
    return made;
  }

  const html = `<!doctype html>${copy(document.documentElement).outerHTML}`.toWellFormed();
  return [location.href, html.length > limit ? null : html];
}
