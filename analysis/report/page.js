// Search, filters and links into the list of tests. The page reads well without them.
"use strict";
(() => {
  const filters = document.getElementById("filters");
  if (!filters) return;
  const [search, status, suite, outcome, shown] =
    ["search", "status", "suite", "outcome", "shown"].map((id) => document.getElementById(id));
  const tests = [...document.querySelectorAll(".test")].map((element) => ({
    element,
    text: `${element.firstElementChild.textContent} ${element.querySelector(".about").textContent}`.toLowerCase(),
    tags: element.dataset.tags.split(" "),
  }));

  function apply() {
    const words = search.value.toLowerCase().split(/\s+/);
    const tags = [status.value, suite.value, outcome.value].filter(Boolean);
    let count = 0;
    for (const test of tests) {
      const matches = tags.every((tag) => test.tags.includes(tag)) && words.every((word) => test.text.includes(word));
      if (test.element.hidden === matches) test.element.hidden = !matches;
      if (matches) count += 1;
    }
    shown.textContent = `${count.toLocaleString("en")} of ${tests.length.toLocaleString("en")} tests`;
  }

  function build(test) {
    const unbuilt = test.querySelector("noscript");
    if (unbuilt) unbuilt.outerHTML = unbuilt.textContent;
  }

  // By its id, or by its name as people type it: with its slash, and perhaps percent-encoded.
  function find(hash) {
    let id = hash.slice(1);
    try {
      id = decodeURIComponent(id);
    } catch {
      return undefined;
    }
    return tests.find(({element}) => element.id === id)?.element ??
      tests.find(({element}) => `test-${element.querySelector(".name").textContent.trim()}` === id)?.element;
  }

  function reveal(hash) {
    const test = find(hash);
    if (!test) return undefined;
    if (test.hidden) {
      for (const control of [search, status, suite, outcome]) control.value = "";
      apply();
    }
    build(test);
    test.open = true;
    return test;
  }

  // An entry of the history that has been shown before goes back to where the reader left it.
  function arrive() {
    const test = reveal(location.hash);
    if (!history.state) test?.scrollIntoView();
    history.replaceState("shown", "");
  }

  filters.addEventListener("input", () => {
    apply();
    if (filters.parentElement.getBoundingClientRect().top < 0) filters.parentElement.scrollIntoView();
  });
  document.addEventListener("toggle", (event) => build(event.target), true);
  document.addEventListener("click", (event) => {
    // Following the same link twice must open its test twice. The browser scrolls, once it has noted the old place.
    const link = event.target.closest("a[href^='#']");
    if (link) reveal(link.hash);
    const row = event.target.closest(".test > summary")?.parentElement;
    if (row && !row.open) history.replaceState("shown", "", `#${row.id}`);
  });
  window.addEventListener("hashchange", arrive);
  // A browser fills the controls in again after the script has run, and sends no "input".
  window.addEventListener("pageshow", () => setTimeout(apply));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  filters.hidden = false;
  apply();
  arrive();
})();
