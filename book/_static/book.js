// What the pages add where scripts run. Each page can be read without any of it.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties = {}, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  /** Let a table's cells wrap where that reads well: in long text, before an interval, and after a long name's dots and commas. */
  function wrapCells(table) {
    for (const name of all("code .pre", table).filter((name) => name.textContent.length > 20)) {
      const parts = name.textContent.match(/[^./(,]*[./(,]+|.+/g);
      name.replaceWith(...parts.flatMap((part) => [make("span", { className: "pre" }, part), make("wbr")]).slice(0, -1));
    }
    for (const cell of all("tbody :is(th, td)", table)) {
      const text = cell.textContent.trim();
      const [, value, interval] = text.match(/^(\S*\d\S*) (\(.{1,30}\)\S*)$/) ?? [];
      if (interval && !cell.children.length) {
        cell.replaceChildren(`${value} `, make("span", { className: "reg-whole" }, interval));
      } else if (text.length > 45) cell.classList.add("reg-long");
      else if (text.length > 22) cell.classList.add("reg-medium");
      else if (!/\p{Letter}{3}/u.test(text)) cell.classList.add("reg-whole");
    }
  }

  /** Say that a table scrolls. Its row names stay in sight, if every column fits beside them. */
  function scrollingTable(table) {
    const box = table.parentElement;
    const first = table.tBodies[0]?.rows[0];
    if (!first) return;
    const hint = make("p", { className: "reg-hint", hidden: true });
    box.before(hint);
    wrapCells(table);
    new ResizeObserver(() => requestAnimationFrame(layOut)).observe(box);

    function layOut() {
      const wide = box.scrollWidth > box.clientWidth + 1;
      const long = box.scrollHeight > box.clientHeight + 1;
      const ways = [wide && "sideways →", long && "down ↓"].filter(Boolean);
      hint.textContent = `This table scrolls ${ways.join(" and ")}`;
      hint.hidden = !ways.length;
      box.tabIndex = ways.length ? 0 : -1;
      box.style.setProperty("--reg-visible", `${box.clientWidth}px`);
      all(".reg-pinned", table).forEach((cell) => cell.classList.remove("reg-pinned"));
      if (!wide) return;

      const start = first.getBoundingClientRect().left;
      const end = (all("th", first).at(-1) ?? first.cells[0]).getBoundingClientRect().right;
      const places = all("th, td", table).map((cell) => [cell, cell.getBoundingClientRect()]);
      const others = places.filter(([cell, place]) => cell.colSpan === 1 && place.left > end - 1);
      const widest = Math.max(...others.map(([, place]) => place.width));
      if (end - start + widest > box.clientWidth) return;
      for (const [cell, place] of places.filter(([, place]) => place.right < end + 1)) {
        cell.classList.add("reg-pinned");
        cell.style.setProperty("--reg-left", `${place.left - start}px`);
      }
    }
  }

  /** On a narrow screen, a figure can be shown at a size at which its labels can be read. */
  function enlargeableFigure(image) {
    const picture = image.closest("a") ?? image;
    const button = make("button", { type: "button", className: "reg-button reg-enlarge" });
    const box = make("div", { className: "reg-figure" });
    const show = (large) => {
      box.classList.toggle("reg-large", large);
      box.tabIndex = large ? 0 : -1;
      button.textContent = large ? "Scroll sideways, or fit the figure again" : "Enlarge the figure";
    };
    const toggle = (event) => {
      if (!button.offsetParent) return; // a wide screen: the link opens the picture
      event.preventDefault();
      show(!box.classList.contains("reg-large"));
    };
    picture.replaceWith(box, button);
    box.append(picture);
    [button, picture].forEach((element) => element.addEventListener("click", toggle));
    show(false);
  }

  /** Open the slots of a passage. Each has its options in `data-options`. */
  function game(passage) {
    const slots = all("[data-options]", passage).map((span, at) => {
      const options = JSON.parse(span.dataset.options);
      const choices = options.map((option) => new Option(option.words, option.form));
      const select = make("select", {}, new Option(`${at + 1}: choose`, ""), ...choices);
      select.setAttribute("aria-label", `Slot ${at + 1}: how to refer to ${span.dataset.referent}`);
      span.replaceWith(select);
      const likeliest = options.reduce((a, b) => (b.probability > a.probability ? b : a));
      return { select, options, likeliest, written: span.dataset.form };
    });
    const label = "Compare with the author and the system";
    const button = make("button", { type: "button", className: "reg-button" }, label);
    const score = make("p", { role: "status" });
    const answers = make("div", { className: "reg-answers" });
    passage.after(make("div", { className: "reg-play" }, button, score, answers));

    function row({ select, options, written }, at) {
      const words = (form) => options.find((option) => option.form === form).words;
      const chances = options.map(({ words, probability }) => {
        const bar = make("span", { className: "reg-bar" });
        bar.style.width = `${3 * probability}em`;
        const percent = probability < 0.005 ? "<1" : probability >= 0.995 ? ">99" : Math.round(100 * probability);
        return make("div", {}, `${words} ${percent}%`, bar);
      });
      const yours = words(select.value) + (select.value === written ? " ✓" : "");
      const cells = [[yours], [words(written)], chances].map((parts) => make("td", {}, ...parts));
      return make("tr", {}, make("th", { scope: "row" }, `${at + 1}`), ...cells);
    }

    passage.addEventListener("change", () => [score, answers].forEach((old) => old.replaceChildren()));
    button.addEventListener("click", () => {
      const open = slots.filter((slot) => !slot.select.value);
      if (open.length) {
        score.textContent = `Choose at every slot first: ${open.length} to go.`;
        answers.replaceChildren();
        return open[0].select.focus();
      }
      const yours = slots.filter((slot) => slot.select.value === slot.written).length;
      const its = slots.filter((slot) => slot.likeliest.form === slot.written).length;
      score.textContent =
        `You chose as the author did at ${yours} of ${slots.length} slots, and the system at ` +
        `${its}. Another choice need not be a wrong one.`;
      const titles = ["Slot", "You", "The author", "The system"];
      const head = make("tr", {}, ...titles.map((title) => make("th", { scope: "col" }, title)));
      const caption = make("caption", {}, passage.dataset.system);
      const parts = [caption, make("thead", {}, head), make("tbody", {}, ...slots.map(row))];
      answers.replaceChildren(make("div", { className: "reg-table" }, make("table", {}, ...parts)));
    });
  }

  const bare = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").normalize().toLowerCase();
  const HEADINGS = "h1, h2, h3, h4, dt";

  /** The words of an element that begin with any of the `starts`, as the element spells them. */
  function wordsIn(element, starts) {
    const words = element.textContent.match(/[\p{Letter}\p{Number}_]+/gu) ?? [];
    return words.filter((word) => starts.some((start) => bare(word).startsWith(start)));
  }

  /** The passages that have such words, the best first. Among equals, prose comes before code. */
  function passagesWith(starts, article) {
    const passages = [HEADINGS, "p, caption", "th, td, summary, pre"].flatMap((kind) => all(kind, article));
    const likely = passages.filter((passage) => starts.some((start) => bare(passage.textContent).includes(start)));
    const count = (passage) => starts.filter((start) => wordsIn(passage, [start]).length).length;
    const counted = likely.map((passage) => [passage, count(passage)]).filter(([, count]) => count);
    return counted.sort((a, b) => b[1] - a[1]).map(([passage]) => passage);
  }

  function highlight(element, starts) {
    for (const word of new Set(wordsIn(element, starts))) _highlightText(element, word.toLowerCase(), "highlighted");
  }

  /** Show the passage that a search hit has promised. The address has its words in `find`. */
  function goToWord() {
    const address = new URL(location);
    const starts = address.searchParams.get("find")?.split(" ");
    if (!starts) return;
    address.searchParams.delete("find");
    history.replaceState(history.state, "", address);
    const [passage] = passagesWith(starts, document.querySelector("article"));
    if (!passage) return;
    for (const fold of all("article details")) fold.open ||= fold.contains(passage);
    addEventListener("load", () => {
      highlight(passage, starts);
      (passage.querySelector(".highlighted") ?? passage).scrollIntoView({ block: "center", behavior: "instant" });
    });
  }

  /** Make Sphinx's search ignore accents, and let each hit name, quote and lead to its passage. */
  function passageSearch() {
    const stem = (word) => new Stemmer().stemWord(word);

    Search.query = async (typed) => {
      for (const terms of [Search._index.terms, Search._index.titleterms]) {
        for (const term of Object.keys(terms).filter((term) => bare(term) !== term.toLowerCase())) {
          const plain = stem(bare(term));
          terms[plain] = [...new Set([terms[plain] ?? [], terms[term]].flat())];
        }
      }
      const parsed = Search._parseQuery(bare(typed));
      // Each word as it was typed, and its stem. The stem of "study" is "studi".
      const starts = [...new Set([...parsed[3]].flatMap((word) => [word, stem(word), stem(word).replace(/i$/, "y")]))];
      const results = Search._performSearch(...parsed).reverse();
      const hits = await Promise.all(results.map((result) => hit(result, starts)));
      hits.sort((a, b) => b.weight - a.weight);
      const distinct = hits.filter((hit, at) => hits.findIndex((other) => other.place === hit.place) === at);
      Search.output.append(...distinct.map(({ item }) => item));
      _finishSearch(distinct.length);
    };

    async function hit([name, title, anchor], starts) {
      const file = `${name}.html`;
      const link = make("a", { innerHTML: title });
      const item = make("li", {}, link);
      // A site that is opened from the disk cannot read its other pages, so its hits have no quotation.
      const html = location.protocol === "file:" ? "" : await fetch(file).then((reply) => reply.text(), () => "");
      const page = new DOMParser().parseFromString(html, "text/html");
      all(".headerlink, .section-number", page).forEach((mark) => mark.remove());
      const passages = passagesWith(starts, page.querySelector("article") ?? page);
      const target = page.getElementById(anchor.slice(1));
      const passage = target ? (target.querySelector(HEADINGS) ?? target) : passages[0];

      const term = passage?.closest("dt") ?? passage?.closest("dd")?.previousElementSibling;
      const section = term ?? passage?.closest("section section[id]");
      const part = (term ?? section?.querySelector(HEADINGS))?.textContent ?? termAt(anchor);
      if (part && !title.includes(" > ")) link.append(` > ${part}`);
      const hash = anchor || (section?.id ? `#${section.id}` : "");
      link.href = anchor ? file + anchor : `${file}?${new URLSearchParams({ find: starts.join(" ") })}${hash}`;
      if (passage) item.append(quotation(passage, starts));
      // Headings and terms come first, and then the pages that say most outside their code.
      const prose = passages.filter((passage) => !passage.matches("pre"));
      const weight = anchor || passage?.matches(HEADINGS) ? Number.MAX_SAFE_INTEGER : prose.length;
      return { item, weight, place: file + hash };
    }

    function termAt(anchor) {
      const entries = Object.entries(Search._index.indexentries);
      return entries.find(([, places]) => places.some(([, id]) => `#${id}` === anchor))?.[0];
    }

    function quotation(passage, starts) {
      const below = passage.matches("dt") ? passage.nextElementSibling : passage.parentElement.querySelector("p");
      const quoted = (passage.matches(HEADINGS) && below) || passage;
      const word = wordsIn(quoted, starts)[0] ?? "";
      const line = quoted.matches("pre") && quoted.textContent.split("\n").find((line) => line.includes(word));
      const text = (line || quoted.textContent).replace(/\s+/g, " ").trim();
      const start = text.lastIndexOf(" ", Math.max(text.indexOf(word) - 100, 0)) + 1;
      const end = (text + " ").indexOf(" ", Math.min(start + 240, text.length));
      const shown = `${start ? "… " : ""}${text.slice(start, end)}${end < text.length ? " …" : ""}`;
      const context = make("p", { className: "context" }, shown);
      highlight(context, starts);
      return context;
    }
  }

  goToWord();
  all(":is(.cell_output .text_html div, .pst-scrollable-table-container) > table").forEach(scrollingTable);
  all("article .cell_output img:not(.reg-narrow)").forEach(enlargeableFigure);
  all(".reg-game").forEach(game);
  // On a phone the lists of contents are drawers, which a link within the page would leave open.
  document.addEventListener("click", (event) => event.target.closest("dialog[open] a[href]")?.closest("dialog").close());
  if (typeof Search !== "undefined") passageSearch();
})();
