// Gives the page's address, and its HTML as it is shown: with shadow roots, slots and frames of its own origin in place.
// The HTML is null if it is longer than the limit. A list that draws only the rows near the screen is scrolled through, for
// `ms` at most. If rows are still missing then, the third value has the number that were read and about how many there are.
//
// What the computed style hides or strikes out is written as an inline style, and nothing is removed for it. The HTML
// reader then decides what a click would reveal, as it does for a plain fetch.
async (limit, ms) => {
  const HIDDEN = "display:none", OUT_OF_SIGHT = "position:absolute;left:-9999px", ILLEGIBLE = "font-size:0";
  const MIN_OPACITY = 0.05, MIN_FONT_PX = 3, MIN_COLOUR_DISTANCE = 16, MIN_DISPLACEMENT_PX = 100, MAX_SHRUNK_PX = 16, MIN_ROWS = 5;
  // The browser has weighed these against the style sheets, so the reader must not judge by them again.
  const WEIGHED = /^(?:display|visibility|opacity|color|background|position|clip|overflow|transform|text-(?:indent|decoration))/;
  // A formula's source is hidden beside its drawing, and the reader needs it.
  const UNJUDGED = new Set(["head", "script", "template", "select", "svg", "math"]);
  const MEDIA = "img, picture, video, canvas, svg, iframe";

  const inert = document.implementation.createHTMLDocument();
  const memo = (compute, known = new Map()) => (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
  const styleOf = memo((element) => getComputedStyle(element));
  const px = (length) => Math.abs(parseFloat(length)) || 0;
  const overlap = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;
  const isOutOfFlow = (style) => style.position === "absolute" || style.position === "fixed";
  const isScroller = (style) => /auto|scroll/.test(style.overflowY);
  const hasDescendant = (element, test) => [...element.querySelectorAll("*")].some((each) => test(styleOf(each)));

  function contentBox(node) {
    const range = node.ownerDocument.createRange();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  }

  // Boxes that cannot be seen.

  // The area that scrolling an element, or else the window, can bring into view.
  function scrollArea(element, box = { left: 0, top: 0, right: innerWidth }) {
    const top = box.top - element.scrollTop, isPage = element === element.ownerDocument.scrollingElement;
    const sideways = Math.max(element.scrollWidth - element.clientWidth, 0);
    const left = isPage || !sideways ? box.left - Math.abs(element.scrollLeft) : box.left - sideways;
    return { left, top, right: box.right + (isPage ? 2 * innerWidth : sideways), bottom: top + element.scrollHeight };
  }

  // Only a box that has itself been moved away counts, so the slides beside a carousel's present one do not.
  function isOffScreen(element, style, box, area) {
    if (!area) return false;
    const isFixed = style.position === "fixed" && !element.offsetParent;
    const reach = isFixed ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight } : area;
    if (overlap(box, reach) && box.left >= reach.left && px(style.textIndent) < MIN_DISPLACEMENT_PX) return false;
    const { m41, m42 } = style.transform === "none" ? {} : new DOMMatrix(style.transform);
    const offsets = style.position === "static" ? [] : [style.left, style.top];
    const shifts = [...offsets, style.marginLeft, style.marginTop, style.textIndent, style.translate, m41, m42];
    if (!shifts.some((shift) => px(shift) >= MIN_DISPLACEMENT_PX)) return false;
    const content = contentBox(element);
    return content.width > 0 && !overlap(content, reach);
  }

  function isClippedAway(style) {
    const [top, right, bottom, left] = isOutOfFlow(style) ? (style.clip.match(/-?[\d.]+(?=px)/g) ?? []) : [];
    const noArea = /^(?:inset\((?:[5-9]\d|100)%\)|inset\([^)]*\b100%|circle\(0(?:px|%)|polygon\((?:0(?:px|%)[ ,]*)+\))/;
    return (left !== undefined && (right - left <= 1 || bottom - top <= 1)) || noArea.test(style.clipPath);
  }

  // The size must be declared, since a box may also be flat because its image was not loaded.
  function isCollapsed(element, style) {
    if (style.overflow === "visible" || element.matches("html, body") || style.display === "inline") return false;
    const isTiny = (name) => /^(?:0|1|0\.\d+)px$/.test(element.computedStyleMap().get(name));
    const isFlat = element.clientHeight <= 1 && ["height", "max-height"].some(isTiny);
    const isThin = element.clientWidth <= 1 && ["width", "max-width"].some(isTiny);
    const escapes = (inner) => inner.position === "fixed" || (isOutOfFlow(inner) && style.position === "static");
    return (isFlat || isThin) && !hasDescendant(element, escapes);
  }

  // The style that says how an element and all in it is hidden, or "".
  function hiding(element, style, display, around) {
    if (display === "none") return HIDDEN;
    const isVisible = (each) => each.visibility === "visible";
    if (!isVisible(style) && !around.isInvisible && !hasDescendant(element, isVisible)) return HIDDEN;
    if (display === "contents") return "";
    if (style.opacity < MIN_OPACITY || style.filter.includes("opacity(0)")) {
      const fadesIn = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
      const awaitsScrolling = fadesIn && element.getBoundingClientRect().bottom > innerHeight;
      return awaitsScrolling ? "opacity:0;transition:opacity 1s" : "opacity:0";
    }
    // Most elements are plain runs of text, for which layout need not be asked.
    if (display === "inline" && style.position === "static" && style.clipPath === "none") return "";
    if (style.contentVisibility === "hidden" && element.hidden !== "until-found") return HIDDEN;
    const box = element.getBoundingClientRect(), isSmall = Math.min(box.width, box.height) < MAX_SHRUNK_PX;
    const isScaled = isSmall && (style.transform !== "none" || style.scale !== "none");
    if (isScaled && Math.min(box.width / element.offsetWidth, box.height / element.offsetHeight) < 0.1) return HIDDEN;
    const isCut = isSmall && isCollapsed(element, style);
    if (isCut && !isOutOfFlow(style)) return HIDDEN; // as an accordion's closed panel is
    if (isCut || isClippedAway(style)) return element.firstElementChild?.matches("math") ? "" : OUT_OF_SIGHT;
    return isOffScreen(element, style, box, around.area) ? OUT_OF_SIGHT : "";
  }

  // Text that cannot be read. A colour is [red, green, blue, alpha].

  const rgba = memo((colour) => {
    if (colour.startsWith("rgb")) return [...colour.match(/[\d.]+/g).map(Number), 1];
    const canvas = new OffscreenCanvas(1, 1).getContext("2d"); // it converts oklch() and the like
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((value, at) => (at === 3 ? value / 255 : value));
  });
  const blend = (top, below) => [0, 1, 2].map((at) => top[at] * top[3] + below[at] * (1 - top[3]));
  const isAlike = (colour, below) => blend(colour, below).every((v, at) => Math.abs(v - below[at]) < MIN_COLOUR_DISTANCE);

  // The colour behind an element's content, or null if an image makes it unknown.
  function backdrop(style, behind) {
    const colour = rgba(style.backgroundColor);
    if (style.backgroundImage !== "none" || (colour[3] && style.backgroundClip === "text")) return null;
    return colour[3] === 1 ? colour : behind && (colour[3] ? blend(colour, behind) : behind);
  }

  const paints = (style) => style.backgroundImage !== "none" || rgba(style.backgroundColor)[3] > 0;
  const layers = memo((page) =>
    [...page.querySelectorAll("body *")]
      .filter((each) => each.matches(MEDIA) || paints(styleOf(each)))
      .map((each) => [each, each.getBoundingClientRect()]),
  );

  // Whether something other than its ancestors' backgrounds may lie behind a text, as a banner's photo does.
  function liesOnLayer(text, element, colour) {
    const differs = (style) => style.backgroundImage !== "none" || !isAlike(rgba(style.backgroundColor), colour);
    for (let each = element; each; each = each.parentElement) {
      const drawn = ["::before", "::after"].map((pseudo) => getComputedStyle(each, pseudo));
      if (drawn.some((style) => style.content !== "none" && isOutOfFlow(style) && differs(style))) return true;
      if (rgba(styleOf(each).backgroundColor)[3] === 1) break;
      // An image that was not loaded may have no size, so a caption over it is known by its place in the tree.
      const isCaption = isOutOfFlow(styleOf(each)) && each.offsetParent && !each.offsetParent.matches("body");
      if (isCaption && each.offsetParent.querySelector(MEDIA)) return true;
    }
    const box = contentBox(text);
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    const isBehind = ([layer, at]) =>
      overlap(at, { left: x, right: x, top: y, bottom: y }) &&
      !layer.contains(element) &&
      (layer.matches(MEDIA) || differs(styleOf(layer)));
    return layers(text.ownerDocument).some(isBehind);
  }

  function isIllegible(text, { element, style, behind, isInvisible }) {
    if (parseFloat(style.fontSize) < MIN_FONT_PX || (style.visibility !== "visible" && !isInvisible)) return true;
    const colour = rgba(style.webkitTextFillColor);
    if (!(behind ? isAlike(colour, behind) : colour[3] < MIN_OPACITY)) return false;
    if (style.textShadow !== "none" || px(style.webkitTextStrokeWidth) || style.mixBlendMode !== "normal") return false;
    if (colour[3] >= MIN_OPACITY) return !liesOnLayer(text, element, colour);
    while (element && styleOf(element).backgroundClip !== "text") element = element.parentElement;
    return !element; // otherwise a background shows through the letters
  }

  // A virtual list draws the rows near the screen, and leaves room for the others.

  // A sidebar also has room to spare, but only because it is stretched.
  const reservesRoom = memo((element) => {
    const isSized = ({ style }) => style?.length && px(style.height) + px(style.minHeight) + px(style.paddingBottom) > innerHeight;
    const scrolls = isScroller(styleOf(element)) && element.scrollHeight > element.clientHeight;
    return scrolls || element.localName === "body" || [element, ...element.children].some(isSized);
  });

  const lengthOf = memo((element) => element.innerText?.length);

  const rowsOf = (list) => [...list.children].filter((row) => row.textContent.trim() && row.offsetHeight);

  // The element that leaves the room, how many rows are drawn and about how many there are; or null for any other element.
  function virtualRows(list) {
    if (list.childElementCount < MIN_ROWS) return null;
    const holders = [list];
    while (holders.length < 4 && holders.at(-1).parentElement) holders.push(holders.at(-1).parentElement);
    if (!holders.some(reservesRoom)) return null;
    const rows = rowsOf(list);
    if (rows.length < MIN_ROWS || rows.some((row) => row.tagName !== rows[0].tagName)) return null;
    const boxes = rows.map((row) => row.getBoundingClientRect());
    const top = boxes.reduce((y, box) => Math.min(y, box.top), Infinity);
    const span = boxes.reduce((y, box) => Math.max(y, box.bottom), top) - top;
    const holder = holders.find((each) => reservesRoom(each) && each.scrollHeight - span > Math.max(span / 2, innerHeight));
    if (!holder || lengthOf(holder) > 1.2 * lengthOf(list)) return null;
    if (holder.querySelectorAll(MEDIA).length > list.querySelectorAll(MEDIA).length) return null;
    return { holder, drawn: rows.length, total: Math.round((rows.length * holder.scrollHeight) / span) };
  }

  // The most time for all lists, the wait for the next rows, and that wait where the list seems to end.
  const MAX_SCROLL_MS = 10000, MAX_STEP_MS = 1500, END_MS = 300;
  const stopAt = performance.now() + Math.min(ms, MAX_SCROLL_MS);
  const isPlaceholder = (row) => row.matches("[aria-busy=true]") || /^\s*(?:loading|加载中)[\s.…]*$/i.test(row.textContent);

  function scrollerOf(element) {
    const scrolls = isScroller(styleOf(element)) && element.scrollHeight > element.clientHeight;
    if (element.matches("html")) return element.ownerDocument.scrollingElement;
    return scrolls ? element : scrollerOf(element.parentElement ?? element.getRootNode().host);
  }

  // Copies of a virtual list's rows, and whether they are all. Each step must show the last row of the step before, so
  // that none is skipped: a list that guesses the heights of its rows moves them once it has measured them.
  async function scrollThrough(list, holder, around) {
    const scroller = scrollerOf(list), isPage = scroller === list.ownerDocument.scrollingElement;
    const offsetOf = (element) => element.getBoundingClientRect().top + scroller.scrollTop - (isPage ? 0 : scroller.getBoundingClientRect().top);
    const scrollTo = (top) => scroller.scrollTo({ top, behavior: "instant" });
    const pause = (ms) => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, ms)));
    const copies = [], seen = new Set();
    let last = null, size = 0, since = performance.now();
    if (scroller.scrollTop) {
      scrollTo(0);
      await pause(END_MS);
    }
    for (; performance.now() < stopAt && size < limit / 2; await pause(0)) {
      const rows = rowsOf(list)
        .filter((row) => !last || styleOf(row).position !== "sticky")
        .map((row) => ({ row, text: row.textContent, top: offsetOf(row) }))
        .sort((a, b) => a.top - b.top);
      const distance = (each) => Math.abs(each.top - last.top);
      const [anchor] = rows.filter((each) => each.text === last?.text).sort((a, b) => distance(a) - distance(b));
      const added = anchor || !last ? rows.slice(rows.indexOf(anchor) + 1) : [];
      if (added.length && !added.some(({ row }) => isPlaceholder(row))) {
        const area = scrollArea(scroller, isPage ? undefined : scroller.getBoundingClientRect());
        for (const { row, text } of added) {
          copies.push(copy(row, { ...around, area }));
          size += copies.at(-1).outerHTML.length;
          seen.add(text);
        }
        [last, since] = [added.at(-1), performance.now()];
        scrollTo(last.top);
        continue;
      }
      if (last && rows.length && !anchor) {
        scrollTo(scroller.scrollTop + ((seen.has(rows.at(-1).text) ? 1 : -1) * scroller.clientHeight) / 2);
        await pause(END_MS / 3);
      } else if (anchor && !added.length) {
        scrollTo(anchor.top);
      }
      const bottom = offsetOf(holder) - holder.scrollTop + holder.scrollHeight;
      const isAtEnd = anchor && !added.length && bottom - anchor.top - anchor.row.offsetHeight < scroller.clientHeight;
      if (performance.now() - since > (isAtEnd ? END_MS : MAX_STEP_MS)) return [copies, isAtEnd];
    }
    return [copies, false];
  }

  // The copy. `around` is what a node's parent passes down to it, or null where styles are not judged.

  const virtualLists = [];

  function shownChildren(node) {
    const assigned = node.assignedNodes?.() ?? [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  // Write the verdict on an element into its copy, and give what it passes down.
  function judge(element, made, around) {
    const style = styleOf(element), display = style.display, hidden = hiding(element, style, display, around);
    const struck = style.textDecorationLine.includes("line-through") && "text-decoration:line-through";
    if (hidden || struck || element.hasAttribute("style")) {
      const isKept = (name) => !WEIGHED.test(name) && (name !== "font-size" || px(style.fontSize) >= MIN_FONT_PX);
      const kept = [...(element.style ?? [])].filter(isKept).map((name) => `${name}:${element.style.getPropertyValue(name)}`);
      made.setAttribute("style", [...kept, struck, hidden].filter(Boolean).join(";"));
    }
    if (element.hidden === true && display !== "none") made.removeAttribute("hidden");
    const scrolls = display !== "inline" && isScroller(style) && element.localName !== "html";
    const area = scrolls ? scrollArea(element, element.getBoundingClientRect()) : around.area;
    return {
      element,
      style,
      behind: backdrop(style, around.behind),
      // Inside a hidden box, only what would stay hidden once the box is shown is marked.
      area: hidden || !around.area ? null : area,
      isInvisible: (around.isInvisible || !!hidden) && style.visibility !== "visible",
    };
  }

  function opened(page, behind) {
    for (const animation of page.getAnimations()) { // text that is fading in counts as shown
      if (animation.playbackRate && isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
    return { behind, area: page.scrollingElement && scrollArea(page.scrollingElement), isInvisible: false };
  }

  function copy(node, around) {
    const frame = node.contentDocument?.body;
    const made = frame ? inert.createElement("div") : inert.importNode(node, false);
    if (node.nodeType === Node.TEXT_NODE && around && node.data.trim() && isIllegible(node, around)) {
      const span = inert.createElement("span");
      span.setAttribute("style", ILLEGIBLE);
      span.append(made);
      return span;
    }
    if (node.nodeType !== Node.ELEMENT_NODE) return made;
    let inside = around && !UNJUDGED.has(node.localName) ? judge(node, made, around) : null;
    const virtual = inside?.area && virtualRows(node);
    if (virtual) virtualLists.push({ list: node, made, inside, ...virtual });
    if (frame && inside) {
      const page = frame.ownerDocument, behind = backdrop(styleOf(page.documentElement), inside.behind);
      inside = judge(frame, made.appendChild(inert.createElement("div")), opened(page, behind));
    }
    const parent = made.firstChild ?? made;
    for (const child of shownChildren(frame ?? node)) {
      if (!["NOSCRIPT", "STYLE"].includes(child.nodeName)) parent.append(copy(child, inside));
    }
    if (node.ownerDocument !== document) { // a frame's links are relative to its own address
      for (const name of ["href", "src"]) {
        if (typeof node[name] === "string" && node[name]) made.setAttribute(name, node[name]);
      }
    }
    return made;
  }

  const scheme = `${styleOf(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme]")?.content}`;
  const canvas = /dark/.test(scheme) && !/light/.test(scheme) ? [18, 18, 18] : [255, 255, 255];
  const root = copy(document.documentElement, opened(document, canvas));
  root.setAttribute("data-rendered", "");
  let partialList = null;
  for (const { list, made, inside, holder, drawn, total } of [...virtualLists]) { // not those within the rows
    // The page may have replaced it while another list was scrolled.
    const [rows, isAll] = list.isConnected ? await scrollThrough(list, holder, inside) : [[], false];
    if (rows.length > drawn) made.replaceChildren(...rows);
    if (!isAll) partialList ??= [Math.max(rows.length, drawn), Math.max(total, rows.length)];
  }
  const html = `<!doctype html>${root.outerHTML}`.toWellFormed();
  return [location.href, html.length > limit ? null : html, partialList];
}
